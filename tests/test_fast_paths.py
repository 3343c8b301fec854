"""The inputs that the benchmark times stay on their quick paths.

A fault in one would not show in any score, because a slower path takes over after an error.
"""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from forms import arguments

from rank_scorer import Run, bias, difference
from rank_scorer._input import counting, indexes, outcomes, rows

RUNS = [(1, 3, "a"), (1, 3, "a"), (2, 10, "b")] * 100


def forbid(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail(f"{name} was called"))


@pytest.mark.parametrize(
    "form", ["tuples", "two lists", "two arrays", "pandas", "polars", "Runs", "dicts", "csv rows"]
)
def test_equal_runs_are_grouped_before_they_are_checked(form, monkeypatch):
    checked, check = [], outcomes.check_runs
    monkeypatch.setattr(outcomes, "check_runs", lambda *a: checked.append(a[0]) or check(*a))
    positional, labels = arguments(form, RUNS)
    assert bias(*positional, scenario_groups=labels) == 5
    assert [len(chunk.columns[0]) for chunk in checked] == [2]


@pytest.mark.parametrize(
    ("make", "labels"), [(np.array, [7, 7, 1]), (pd.Series, "aab"), (pl.Series, "aab")]
)
def test_arrays_are_counted_by_their_library(make, labels, monkeypatch):
    forbid(monkeypatch, counting, "_count_lists")
    true, selected, _ = map(make, zip(*RUNS, strict=True))
    assert bias(true, selected, scenario_groups=make([*labels] * 100)) == 5


@pytest.mark.parametrize("make", [Run, dict, lambda **ranks: [*ranks.values()]])
def test_only_the_first_of_like_rows_is_read_with_care(make, monkeypatch):
    def runs():
        yield make(true_rank=1, selected_rank=2)
        forbid(monkeypatch, rows.RowReader, "_read")
        forbid(monkeypatch, rows.RowReader, "_read_mapping")
        yield make(true_rank=1, selected_rank=4)

    assert bias(runs()) == 2


def test_equal_indexes_under_other_names_have_no_key_cleaned(monkeypatch):
    forbid(monkeypatch, indexes, "clean_label")
    ranks = pd.Series([1, 2], pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["s", "i"]))
    assert bias(ranks, ranks.swaplevel()) == bias(ranks, ranks.rename_axis(["x", "y"])) == 0


@pytest.mark.parametrize("keys", [["i"], ["text"], ["i", "text"]])
def test_the_indexes_of_two_parts_of_a_frame_are_told_apart_by_one_key(keys, monkeypatch):
    cleaned = []
    monkeypatch.setattr(indexes, "clean_label", lambda key: cleaned.append(key) or key)
    frame = pd.DataFrame({"i": range(4), "text": [*"abcd"], "true_rank": 1, "selected_rank": 2})
    frame = frame.set_index(keys)
    for ours, theirs in [(frame[::2], frame[1::2]), (frame[1:], frame[:-1])]:
        assert difference(ours, theirs)["mae"].value == 0
    assert len(cleaned) == 2 * len(keys)
