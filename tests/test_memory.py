"""Memory does not grow with the length of a stream or the size of a rank."""

import gc
import sys
import tracemalloc
import weakref

import numpy as np
import pytest
from processes import run_python

from rank_scorer import bias, difference, summarize

pytestmark = pytest.mark.no_cover  # Tracing lines as well as memory would be slow.


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def value_and_mebibytes(expression):
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    code = f"""import pathlib, rank_scorer
print(rank_scorer.{expression})
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])"""
    value, kibibytes = run_python("-I", "-c", code).split()
    return value, int(kibibytes) / 1024


@pytest.mark.slow
def test_ten_million_runs_fit_a_64_mib_process():
    value, peak = value_and_mebibytes("bias((0, i % 1000) for i in range(10**7))")
    assert (value, peak < 64) == ("499.5", True)


@pytest.mark.slow
def test_a_million_runs_with_replicates_fit_a_350_mib_process():
    runs = "(dict(true_rank=i % 3, selected_rank=i % 7, s=i % 20, r=i // 20) for i in range(10**6))"
    value, peak = value_and_mebibytes(
        f"summarize({runs}, scenario_groups='s', replicate='r')['mae'].n"
    )
    assert (value, peak < 350) == ("1000000", True)


@pytest.mark.parametrize(
    "stream",
    [
        lambda n: bias(iter(range(n)), iter(range(n)), scenario_groups=(i % 3 for i in range(n))),
        lambda n: bias({"true_rank": 1, "selected_rank": i, i: 0} for i in range(n)),
        lambda n: difference(
            ((1, i % 50) for i in range(n)),
            ({"true_rank": 1, "selected_rank": i % 7} for i in range(n)),
            scenario_groups=(i % 3 for i in range(n)),
        ),
    ],
    ids=["columns", "rows with ever new keys", "pairs"],
)
def test_a_stream_takes_less_than_a_pointer_per_run(stream, small_chunks):
    stream(3000)  # This fills the interpreter's caches of classes and its free lists.
    runs = 60_000  # Enough to outweigh the package's own caches, whose size is fixed.
    assert peak_bytes(lambda: stream(runs)) < 8 * runs


def test_a_huge_rank_in_a_large_array_takes_no_huge_table():
    ranks = np.arange(10**6) % 8
    ranks[5] = 10**9
    assert peak_bytes(lambda: bias(ranks, ranks[::-1])) < 2 * ranks.nbytes


@pytest.mark.parametrize("call", [bias, summarize, lambda runs: difference(runs, runs)])
def test_a_call_does_not_keep_its_input_alive(call):
    runs = np.ones(3, [("true_rank", int), ("selected_rank", int)])
    reference = weakref.ref(runs)
    gc.disable()
    try:
        call(runs)
        del runs
        assert reference() is None
    finally:
        gc.enable()


def test_many_distinct_ranks_take_no_square_table():
    ranks = np.arange(5000)
    assert peak_bytes(lambda: bias(ranks, ranks)) < 1000 * len(ranks)
