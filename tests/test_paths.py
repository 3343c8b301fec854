"""Good input stays on the fast paths.

A fault in one would not show in any score, because the run-by-run check takes over after an error.
"""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from forms import LABELLED, arguments

from rank_scorer import Run, _rows, _tally, bias

RUNS = [(1, 3, "a"), (1, 3, "a"), (2, 10, "b")]


@pytest.fixture
def forbid(monkeypatch):
    def forbid(owner, name):
        monkeypatch.setattr(owner, name, lambda *_: pytest.fail(f"{name} was called"))

    return forbid


@pytest.mark.parametrize("form", [*LABELLED, "tuples", "two lists", "two lists of text"])
def test_good_runs_are_not_checked_one_by_one(form, forbid):
    forbid(_tally, "_check_each")
    assert bias(*arguments(form, RUNS)[0]) == 4
    positional, labels = arguments(form, RUNS)
    assert bias(*positional, scenario_groups=labels) == 5
    for more in ([], [(1, None, "a")]):
        assert bias(*arguments(form, [(1, 300, "a"), *more])[0], on_failure="drop") == 299


@pytest.mark.parametrize(
    ("make", "labels"),
    [(make, [7, 7, 1]) for make in (np.array, pd.Series, pl.Series, pa.array)]
    + [(make, ["a", "a", "b"]) for make in (pd.Series, pl.Series)],
)
def test_arrays_are_counted_by_numpy(make, labels, forbid):
    forbid(_tally, "_check_each")
    forbid(_tally, "_count")
    assert bias(make([1, 1, 2]), make([3.0, 3.0, 10.0]), scenario_groups=make(labels)) == 5
    assert bias(make(range(200)), make(range(1, 201))) == 1  # Far more possible outcomes than runs.


def test_small_ranks_are_counted_as_packed_integers(monkeypatch, forbid):
    forbid(_rows.RowReader, "_read")
    forbid(_tally, "_check_each")
    keys = Counter()
    monkeypatch.setattr(_tally, "Counter", lambda items: keys.update(items) or keys)
    assert bias([(1, 1), [1, 1], (0, 255)]) == 85
    assert [type(key) for key in keys] == [int, int]


@pytest.mark.parametrize("make", [Run, dict])
def test_fields_are_found_once_for_rows_that_are_alike(make, forbid):
    def rows():
        yield make(true_rank=1, selected_rank=2)
        forbid(_rows, "Fields")
        yield make(true_rank=1, selected_rank=4)

    assert bias(rows()) == 2
