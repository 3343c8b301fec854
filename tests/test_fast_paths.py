"""Good input stays on the fast paths.

A fault in one would not show in any score, because the run-by-run check takes over after an error.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from forms import LABELLED, arguments

from rank_scorer import Run, bias
from rank_scorer._input import counting, outcomes, rows

pytestmark = pytest.mark.usefixtures("always_group")

RUNS = [(1, 3, "a"), (1, 3, "a"), (2, 10, "b")]


@pytest.fixture
def forbid(monkeypatch):
    def forbid(owner, name):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail(f"{name} was called"))

    return forbid


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("form", [*LABELLED, "tuples", "two lists", "two lists of text"])
def test_good_runs_are_not_checked_one_by_one(form, forbid):
    forbid(outcomes, "check_in_order")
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
def test_arrays_are_counted_by_their_library(make, labels, forbid):
    forbid(outcomes, "check_in_order")
    forbid(counting, "_count_lists")
    assert bias(make([1, 1, 2]), make([3.0, 3.0, 10.0]), scenario_groups=make(labels)) == 5
    assert bias(make(range(200)), make(range(1, 201))) == 1  # Far more possible outcomes than runs.


@pytest.mark.parametrize("labels", [None, ["a", "b"] * 600])
@pytest.mark.parametrize("spell", [int, str])
def test_many_small_ranks_are_counted_as_packed_integers(spell, labels, monkeypatch, forbid):
    forbid(outcomes, "check_in_order")
    counted, counter = [], counting.Counter
    monkeypatch.setattr(counting, "Counter", lambda runs: counted.append(runs) or counter(runs))
    assert bias([(spell(1), spell(2)), (spell(0), spell(255))] * 600, scenario_groups=labels) == 128
    assert list(map(type, counted)) == [counting.array]


@pytest.mark.parametrize("make", [Run, dict, lambda **ranks: [*ranks.values()]])
def test_only_the_first_of_like_rows_is_read_with_care(make, forbid):
    def runs():
        yield make(true_rank=1, selected_rank=2)
        forbid(rows.RowReader, "_read")
        forbid(rows.RowReader, "_read_mapping")
        yield make(true_rank=1, selected_rank=4)

    assert bias(runs()) == 2


@pytest.mark.parametrize("make", [dict, SimpleNamespace])
def test_nearly_spelt_fields_are_found_once(make, forbid):
    def runs():
        yield make(True_Rank=1, Selected_Rank=2)
        forbid(rows, "Fields")
        yield make(True_Rank=1, Selected_Rank=4)

    assert bias(runs()) == 2
