"""Time rank_scorer beside peers that do no validation: python3 noxfile.py -s bench."""

import csv
import math
import platform
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import polars as pl

from rank_scorer import RankSelectionScorer, Run, compare, difference, score_runs, summarize

ROUNDS = 11
MILLION = 10**6
NAMES = ["exact_rate", "mae", "over_rate", "under_rate", "type_i_rate", "power_rate"]


def single_loop(pairs):
    runs = absolute = over = under = null = alarms = 0
    for true, selected in pairs:
        runs += 1
        if selected > true:
            over += 1
            absolute += selected - true
        elif selected < true:
            under += 1
            absolute += true - selected
        if true == 0:
            null += 1
            if selected:
                alarms += 1
    rates = [count / runs for count in (runs - over - under, absolute, over, under)]
    return [*rates, alarms / null, 1 - under / (runs - null)]


# One loop with a list of counters per scenario. It is compiled for each way of reading a row, so
# that the peer pays for no call.
COUNTER_LOOP = """
def counter_loop(rows):
    scenarios = defaultdict(lambda: [0] * 6)
    for row in rows:
        true, selected, scenario = {cells}
        counters = scenarios[scenario]
        counters[0] += 1
        if selected > true:
            counters[1] += 1
            counters[3] += selected - true
        elif selected < true:
            counters[2] += 1
            counters[3] += true - selected
        if true == 0:
            counters[4] += 1
            if selected:
                counters[5] += 1
    return mean_rates(scenarios.values())
"""


def counter_loop(cells):
    namespace = {"defaultdict": defaultdict, "mean_rates": mean_rates}
    exec(COUNTER_LOOP.format(cells=cells), namespace)
    return namespace["counter_loop"]


def mean_rates(scenarios):
    rates = []
    for runs, over, under, absolute, null, alarms in scenarios:
        shares = [count / runs for count in (runs - over - under, absolute, over, under)]
        rates.append([*shares, alarms / null, 1 - under / (runs - null)])
    return list(map(statistics.fmean, zip(*rates, strict=True)))


def indicator_dicts(pairs):
    rows = [
        {
            "exact_rate": selected == true,
            "mae": abs(selected - true),
            "over_rate": selected > true,
            "under_rate": selected < true,
            "type_i_rate": selected > 0 if true == 0 else None,
            "power_rate": selected >= true if true > 0 else None,
        }
        for true, selected in pairs
    ]
    columns = ([row[name] for row in rows if row[name] is not None] for name in NAMES)
    return [sum(column) / len(column) for column in columns]


def vectorised(true, selected):
    error, null = selected - true, true == 0
    is_over = error > 0
    runs, nulls = len(error), np.count_nonzero(null)
    over, under = np.count_nonzero(is_over), np.count_nonzero(error < 0)
    rates = [count / runs for count in (runs - over - under, np.abs(error).sum(), over, under)]
    return [*rates, np.count_nonzero(is_over & null) / nulls, 1 - under / (runs - nulls)]


def pandas_scores(frame):
    error, null = frame["selected_rank"] - frame["true_rank"], frame["true_rank"] == 0
    indicators = [
        *(error == 0, error.abs(), error > 0, error < 0),
        (error > 0).astype(float).where(null),
        (error >= 0).astype(float).where(~null),
    ]
    return pd.DataFrame(dict(zip(NAMES, indicators, strict=True)))


def pandas_groupby(frame):
    return pandas_scores(frame).groupby(frame["scenario"], sort=False).mean().mean().tolist()


def pandas_clustered(frame):
    """Return the se of eight metrics: the larger of the plain one and the one clustered by seed."""
    error = frame["selected_rank"] - frame["true_rank"]
    scores = pandas_scores(frame).assign(bias=error, failure_rate=error.isna()).astype(float)
    cells = scores.groupby([frame["scenario"], frame["seed"]], sort=False)
    total, m = cells.sum(), cells.count()
    n = m.groupby("scenario").transform("sum")
    mean = total.groupby("scenario").transform("sum") / n
    u = ((total - m * mean) / np.sqrt(n * (n - m))).groupby("seed").sum()
    scenarios = scores.groupby(frame["scenario"], sort=False)
    plain = (scenarios.var() / scenarios.count()).sum()
    variance = np.maximum(plain, (u**2).sum())
    return (np.sqrt(variance) / (scenarios.count() > 0).sum()).tolist()


def polars_group_by(frame):
    error, null = pl.col("selected_rank") - pl.col("true_rank"), pl.col("true_rank") == 0
    indicators = [
        *(error == 0, error.abs(), error > 0, error < 0),
        pl.when(null).then(error > 0),
        pl.when(~null).then(error >= 0),
    ]
    means = [column.mean().alias(name) for name, column in zip(NAMES, indicators, strict=True)]
    return frame.group_by("scenario").agg(means).select(NAMES).mean().row(0)


def import_only(module):
    subprocess.run([sys.executable, "-c", f"import {module}"], check=True)


def make_columns(runs, scenarios):
    rng = np.random.default_rng(0)
    return {
        "true_rank": rng.integers(0, 8, runs),
        "selected_rank": rng.integers(0, 8, runs),
        "scenario": [f"scenario {i}" for i in rng.permutation(runs) % scenarios],
    }


def contests():
    """Yield (input, peer's name, our call, the peer's call)."""
    columns = make_columns(MILLION, 50)
    true, selected = columns["true_rank"], columns["selected_rank"]
    lists = true.tolist(), selected.tolist()
    pairs = list(zip(*lists, strict=True))
    few = pairs[: 10**5]
    struct = np.empty(MILLION, [("true_rank", "i8"), ("selected_rank", "i8")])
    struct["true_rank"], struct["selected_rank"] = true, selected
    frame, polars_frame = pd.DataFrame(columns), pl.DataFrame(columns)
    small = {name: np.array(column).tolist() for name, column in make_columns(100, 4).items()}
    grouped = partial(score_runs, scenario_groups="scenario")

    yield "10^6 pairs", "single loop", lambda: score_runs(pairs), lambda: single_loop(pairs)
    yield "10^5 pairs", "a dict per run", lambda: score_runs(few), lambda: indicator_dicts(few)
    yield (
        "two lists of 10^6",
        "single loop",
        lambda: score_runs(*lists),
        lambda: single_loop(zip(*lists, strict=True)),
    )
    yield (
        "two int64 arrays of 10^6",
        "vectorised NumPy",
        lambda: score_runs(true, selected),
        lambda: vectorised(true, selected),
    )
    yield (
        "structured array of 10^6",
        "vectorised NumPy",
        lambda: score_runs(struct),
        lambda: vectorised(struct["true_rank"], struct["selected_rank"]),
    )
    yield (
        "pandas, 10^6 in 50 text scenarios",
        "pandas groupby",
        lambda: grouped(frame),
        lambda: pandas_groupby(frame),
    )
    yield (
        "the same in polars",
        "polars group_by",
        lambda: grouped(polars_frame),
        lambda: polars_group_by(polars_frame),
    )
    yield (
        "100 runs in 4 scenarios",
        "a frame and groupby",
        lambda: grouped(small),
        lambda: pandas_groupby(pd.DataFrame(small)),
    )


def row_contests():
    """Yield the same for runs that come one at a time, in 50 text scenarios."""
    dicts = pd.DataFrame(make_columns(MILLION, 50)).to_dict("records")
    runs = [Run(**row) for row in dicts]
    lines = [",".join(dicts[0]), *(",".join(map(str, row.values())) for row in dicts)]
    grouped = partial(score_runs, scenario_groups="scenario")
    by_attribute = counter_loop("row.true_rank, row.selected_rank, row.scenario")
    by_key = counter_loop("row['true_rank'], row['selected_rank'], row['scenario']")
    parsing = counter_loop("int(row['true_rank']), int(row['selected_rank']), row['scenario']")

    yield "a list of 10^6 Runs", "counter loop", lambda: grouped(runs), lambda: by_attribute(runs)
    yield "a list of 10^6 dicts", "counter loop", lambda: grouped(dicts), lambda: by_key(dicts)
    yield (
        "csv.DictReader, 10^6 rows",
        "counter loop",
        lambda: grouped(csv.DictReader(lines)),
        lambda: parsing(csv.DictReader(lines)),
    )


def replicate_contests():
    """Yield the same for error bars, where 20 scenarios share 10,000 seeds."""
    rng = np.random.default_rng(0)
    scenario, seed = np.indices((20, 10_000)).reshape(2, -1)
    true = scenario % 4
    error = np.rint((rng.normal(size=10_000)[seed] + rng.normal(size=len(seed))) / 2).astype(int)
    ranks = {"true_rank": true, "selected_rank": np.maximum(true + error, 0)}
    frame = pd.DataFrame({"scenario": scenario, "seed": seed, **ranks})

    def standard_errors():
        summary = summarize(frame, scenario_groups="scenario", replicate="seed")
        return {name: estimate.se for name, estimate in summary.items()}

    yield (
        "200,000 runs with replicate",
        "pandas CR2",
        standard_errors,
        lambda: pandas_clustered(frame),
    )


def seconds(call, repeats=1):
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def race(name, peer_name, ours, peer):
    """Time the two in turn, swapping who goes first, and print the median ratio."""
    repeats = math.ceil(0.05 / seconds(peer))
    rounds = []
    for index in range(ROUNDS):
        order = (peer, ours) if index % 2 else (ours, peer)
        rounds.append({call: seconds(call, repeats) for call in order})
    ratio = statistics.median(times[peer] / times[ours] for times in rounds)
    ours_ms = statistics.median(times[ours] for times in rounds) * 1e3
    print(f"{name:35}{peer_name:22}{ours_ms:9.2f}{ratio:8.2f}", flush=True)


def report(name, call, repeats=1):
    median = statistics.median(seconds(call, repeats) for _ in range(3))
    print(f"{name:57}{median * 1e3:9.3f}", flush=True)


def stream(runs):
    return ((i % 8, i % 7) for i in range(runs))


def report_times():
    scorer = RankSelectionScorer(metrics=["exact_rate", "mae", "power_rate"])
    report("one single-run scorer.score", lambda: scorer.score(3, 4, {}), 10_000)
    report("difference, 10^6 pairs", lambda: difference(stream(MILLION), stream(MILLION)))
    for power in (6, 7):
        report(f"10^{power} runs from a generator", lambda n=10**power: score_runs(stream(n)))
    report("summarize, 100 scenarios of 100 runs", scenarios_of_100(100), 10)
    for function in (score_runs, summarize):
        for power in (4, 5):
            columns = make_columns(10 * 10**power, 10**power)
            call = partial(function, columns, scenario_groups="scenario")
            report(f"{function.__name__}, 10^{power} scenarios of 10 runs", call)


def report_indexes():
    """Time two methods taken from one frame, whose indexes must be checked for their order."""
    frame = pd.DataFrame(make_columns(MILLION, 1)).drop(columns="scenario")
    frame = frame.assign(n=frame.index % 5, p=frame.index % 2, snr=frame.index % 3 / 2)
    frame = pd.concat([frame.assign(method=method) for method in "ab"], ignore_index=True)
    parts = [frame[frame.method == method] for method in "ab"]
    reset = [part.reset_index(drop=True) for part in parts]
    call = partial(difference, scenario_groups=["n", "p", "snr"])
    name = "difference, 10^6 pairs of a frame"
    race(name, "after reset_index", partial(call, *parts), partial(call, *reset))


def growth(name, make_call, size):
    """Print the cost of ten times the size, as a multiple."""
    small, large = make_call(size), make_call(10 * size)
    ratio = statistics.median(seconds(large) / seconds(small, 10) for _ in range(5))
    print(f"{name}, from {size:,} to {10 * size:,}: {ratio:.1f} times the cost", flush=True)


def short_rows(count):
    """Give each method a run in each of ten scenarios, and the last one a run more."""
    methods, scenarios = np.indices((count, 10)).reshape(2, -1)
    labels = {"by": [*methods, count - 1], "scenario_groups": [*scenarios, 9]}
    selected = [1] * (10 * count + 1)
    return lambda: str(compare(1, selected, on_failure="drop", metrics=["mae"], **labels))


def disjoint_methods(count):
    labels = range(count)
    return lambda: str(compare(1, [1] * count, by=labels, scenario_groups=labels))


def long_label(length):
    return lambda: str(compare(1, [1], by=["x<b " * (length // 4)]))


def scenarios_of_100(count):
    """Give the scenarios unlike rates, since equal ones are computed only once."""
    rng = np.random.default_rng(0)
    true = rng.integers(0, 3, (count, 100))
    hits = rng.random(true.shape) < rng.random((count, 1))
    selected = np.where(hits, true, rng.integers(0, 6, true.shape))
    labels = np.repeat(np.arange(count), 100)
    return partial(summarize, true.ravel(), selected.ravel(), scenario_groups=labels)


def replicated(runs):
    columns = make_columns(runs, 1) | {"scenario": np.arange(runs) % 20}
    return partial(summarize, columns, scenario_groups="scenario", replicate=np.arange(runs) // 20)


def with_starts(pairs):
    seed, start, scenario = np.indices((pairs // 200, 10, 20)).reshape(3, -1)
    runs = make_columns(pairs, 1) | {"scenario": scenario, "seed": seed, "start": start}
    baseline = runs | {"selected_rank": runs["selected_rank"][::-1]}
    options = {"scenario_groups": "scenario", "replicate": "seed", "pair_by": "start"}
    return partial(difference, runs, baseline, **options)


def ragged(runs):
    """Vary the ranks widely, and give the replicates many different sizes."""
    rng = np.random.default_rng(0)
    seeds = np.sqrt(rng.integers(0, runs, runs)).astype(int)
    return partial(summarize, 1, rng.integers(0, runs, runs), replicate=seeds)


def fractional_scenarios(count):
    labels = np.random.default_rng(0).random(count)
    return partial(score_runs, 1, [1] * count, scenario_groups=labels, metrics=["mae"])


def report_growth():
    growth("summarize, scenarios of 100 runs", scenarios_of_100, 100)
    growth("score_runs, scenarios labelled by random fractions", fractional_scenarios, 10**4)
    growth("summarize with replicate, runs in 20 scenarios", replicated, 10**5)
    growth("the same in one scenario, with ragged replicates and many ranks", ragged, 5000)
    growth("difference with pair_by, pairs in 20 scenarios", with_starts, 10**5)
    growth("compare, methods with disjoint scenarios", disjoint_methods, 400)
    growth("compare, methods that are short of runs", short_rows, 400)
    growth("printing, characters in a label full of <", long_label, 10**4)


def report_memory():
    """Give the time and peak memory of a fresh process. ru_maxrss would count the parent's too."""
    seeded = (
        "{'true_rank': i % 4, 'selected_rank': i * i // 9 % 7, 's': i % 20, 'seed': i // 20}"
        " for i in range(10**6)"
    )
    started = seeded.replace("'seed': i // 20", "'seed': i // 200, 'start': i // 20 % 10")
    options = "scenario_groups='s', replicate='seed'"
    calls = {
        "streaming 10^7 distinct runs": "score_runs((i % 8, i) for i in range(10**7))",
        "summarize with replicate, 10^6 runs": f"summarize(({seeded}), {options})",
        "difference with replicate, 10^6 pairs": f"difference(({seeded}), ({seeded}), {options})",
        "also with pair_by": f"difference(({started}), ({started}), {options}, pair_by='start')",
    }
    for name, call in calls.items():
        code = f"import rank_scorer; rank_scorer.{call}; print(open('/proc/self/status').read())"
        start = time.perf_counter()
        status = subprocess.check_output([sys.executable, "-c", code], text=True)
        peak = int(status.split("VmHWM:")[1].split()[0]) / 1024
        print(f"{name}: {time.perf_counter() - start:.1f} s, peak {peak:.0f} MiB", flush=True)


def main():
    versions = (f"{module.__name__} {module.__version__}" for module in (np, pd, pl))
    print(f"Python {platform.python_version()}", *versions, platform.machine(), sep=", ")
    print(f"{'input':35}{'peer':22}{'our ms':>9}{'ratio':>8}")
    for name, peer_name, ours, peer in chain(contests(), row_contests(), replicate_contests()):
        np.testing.assert_allclose(list(ours().values()), peer(), rtol=1e-12, err_msg=name)
        race(name, peer_name, ours, peer)
    imports = partial(import_only, "rank_scorer"), partial(import_only, "numpy")
    race("a process that only imports", "importing NumPy", *imports)
    report_indexes()
    report_growth()
    report_times()
    if sys.platform == "linux":
        report_memory()


if __name__ == "__main__":
    main()
