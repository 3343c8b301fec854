"""Every input form, policy and weighting gives exactly the oracle's scores."""

import copy
from random import Random

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pytest
from forms import FORMS, arguments
from oracle import EIGHT, METRICS, POLICIES, exactly, random_runs, spelt

import rank_scorer
from rank_scorer import score_runs, summarize

pytestmark = pytest.mark.usefixtures("always_group")


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("grouped", [False, True], ids=["pooled", "grouped"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_matches_the_oracle(form, grouped):
    for seed in range(24):
        policy = POLICIES[seed % 3]
        runs = random_runs(f"{form} {seed}", failures=policy != "raise")
        positional, labels = arguments(form, runs)
        groups = labels if grouped else None
        actual = score_runs(*positional, scenario_groups=groups, on_failure=policy, metrics=METRICS)
        assert exactly(actual) == exactly(oracle.scores(runs, policy, grouped)), (policy, runs)


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_names_the_first_failed_run(form):
    runs = [(2, 1, "a")] * 16 + [(2, None, "b"), (2, 2, "a"), (0, None, "a")]
    with pytest.raises(ValueError, match=r"^run 16: there is no selected rank"):
        score_runs(*arguments(form, runs)[0])


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("form", [form for form in FORMS if form != "two arrays"])
def test_every_form_keeps_labels_in_order_of_first_appearance(form):
    labels = ["weak", "weak", "null", "weak", "z", "NA", "null", "z", "a"]
    positional, groups = arguments(form, [(9 - i, i % 2, x) for i, x in enumerate(labels)])
    scenarios = summarize(*positional, scenario_groups=groups).scenarios
    sizes = [(label, type(label), summary["mae"].n) for label, summary in scenarios.items()]
    assert sizes == [(label, str, labels.count(label)) for label in dict.fromkeys(labels)]


@pytest.mark.parametrize("name", EIGHT)
def test_each_function_matches_the_oracle_in_any_order(name):
    function = getattr(rank_scorer, name)
    for seed in range(60):
        policy, grouped = POLICIES[seed % 3], seed % 2
        runs = random_runs(seed, failures=policy != "raise")
        expected = repr(oracle.scores(runs, policy, grouped)[name])
        Random(seed).shuffle(runs)
        options = {} if name == "failure_rate" else {"on_failure": policy}
        true, selected, labels = zip(*runs, strict=True)
        options["scenario_groups"] = labels if grouped else None
        assert repr(function(true, selected, **options)) == expected
        table = {"k": true, "k_hat": selected}
        assert repr(function(table, fields=("k", "k_hat"), **options)) == expected


@pytest.mark.parametrize(
    "form", ["dicts", "dict of lists", "two lists", "two arrays", "masked array", "pandas"]
)
def test_input_is_not_changed(form):
    given = arguments(form, [(3, 2, " a "), (1, None, "b"), (2, 1, "b"), (0, 0, "b")])
    before = copy.deepcopy(given)
    score_runs(*given[0], scenario_groups=given[1], on_failure="drop")
    assert repr(given) == repr(before)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", "f2"])
def test_narrow_and_unsigned_arrays_do_not_wrap(dtype):
    runs = random_runs(dtype, failures=False, top=127) + [(127, 0, "a"), (0, 127, "a")] * 100
    true, selected, _ = zip(*runs, strict=True)
    actual = score_runs(np.array(true, dtype), np.array(selected, dtype), metrics=METRICS)
    assert exactly(actual) == exactly(oracle.scores(runs))


@pytest.mark.slow
@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame])
def test_arrays_and_lists_agree_across_chunks_of_the_real_size(make):
    rng = np.random.default_rng(0)
    highs = {"true_rank": 4, "selected_rank": 6, "n": 3, "p": 2}
    columns = {name: rng.integers(0, high, 2**20 + 3) for name, high in highs.items()}
    columns["selected_rank"][-1] = 10**9
    lists = {name: column.tolist() for name, column in columns.items()}
    expected = summarize(lists, scenario_groups=["n", "p"]).scenarios
    actual = summarize(make(columns), scenario_groups=["n", "p"]).scenarios
    assert spelt(actual) == spelt(expected)
    assert sum(summary["mae"].n for summary in actual.values()) == 2**20 + 3


@pytest.mark.parametrize("length", [600, 601])
@pytest.mark.parametrize("sizes", [(1, 1), (8, 8), (15, 17), (16, 16), (1, 256), (257, 1)])
def test_arrays_whose_outcomes_just_fit_a_byte_or_just_do_not(sizes, length):
    runs = [(i % sizes[0], i // 2 % sizes[1], "a") for i in range(length)]
    runs[-1] = (sizes[0] - 1, sizes[1] - 1, "a")
    actual = score_runs(np.array([run[:2] for run in runs]), metrics=METRICS)
    assert exactly(actual) == exactly(oracle.scores(runs))


@pytest.mark.parametrize("spell", [int, str])
@pytest.mark.parametrize("top", [255, 256])
@pytest.mark.parametrize("labels", [256, 257])
def test_lists_whose_cells_just_fit_a_byte_or_just_do_not(labels, top, spell):
    runs = [(i % 3, i % (top + 1), i % labels + 1000) for i in range(1200)]
    rows = [
        {"k": spell(true), "j": spell(selected), "s": s, "t": "a"} for true, selected, s in runs
    ]
    actual = score_runs(rows, fields=("k", "j"), scenario_groups=["t", "s"], metrics=METRICS)
    assert exactly(actual) == exactly(oracle.scores(runs, grouped=True))


@pytest.mark.parametrize("parts", [1, 3, 12])
def test_arrays_and_lists_agree_when_nearly_every_run_differs(parts):
    rng = np.random.default_rng(parts)
    names = [f"part {i}" for i in range(parts)]
    columns = {name: rng.integers(-50, 50, 200) for name in names}
    columns |= {name: rng.integers(0, 150, 200) for name in ("true_rank", "selected_rank")}
    lists = {name: column.tolist() for name, column in columns.items()}
    actual, expected = (summarize(c, scenario_groups=names).scenarios for c in (columns, lists))
    assert spelt(actual) == spelt(expected)
