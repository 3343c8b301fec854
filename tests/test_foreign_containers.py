"""Dask, xarray and DuckDB give the right value, or an error with the cure."""

import dask
import dask.array as da
import dask.dataframe as dd
import duckdb
import numpy as np
import oracle
import pandas as pd
import pytest
import xarray as xr
from forms import PLACES, floats, masked, table
from oracle import METRICS, exactly

from rank_scorer import RankSelectionScorer, Run, bias, score_runs

RUNS = [(0, 1, "a"), (2, None, "a"), (0, 0, "b"), (2, 5, "b"), (2, 2, "a")] * 4
TRUE, SELECTED, LABELS = map(list, zip(*RUNS, strict=True))
FRAME = pd.DataFrame(table(TRUE, SELECTED, LABELS))
GAPPED = dd.from_pandas(FRAME.set_axis(range(0, 40, 2)), npartitions=3)
PAIRS = np.ma.column_stack([TRUE, masked(SELECTED)])
# The positional arguments, then the labels.
FORMS = {
    "Dask frame": (GAPPED, "scenario"),
    "Dask series": (GAPPED["true_rank"], GAPPED["selected_rank"], GAPPED["scenario"]),
    "dict of Dask series": ({name: GAPPED[name] for name in FRAME}, "scenario"),
    "Dask masked array": (TRUE, da.from_array(masked(SELECTED), 3), da.from_array(LABELS)),
    "Dask masked pairs": (da.from_array(PAIRS, 3), LABELS),
    "Dask array of unknown length": (TRUE, GAPPED["selected_rank"].to_dask_array(), LABELS),
    "Dask delayed": (dask.delayed(TRUE), dask.delayed(SELECTED), LABELS),
    "xarray data set": (FRAME.to_xarray(), "scenario"),
    "xarray on Dask": (FRAME[["true_rank", "selected_rank"]].to_xarray().chunk(3), LABELS),
    "xarray beside text": (xr.DataArray(TRUE), xr.DataArray(floats(SELECTED)), LABELS),
    "xarray text": (TRUE, SELECTED, xr.DataArray(LABELS)),
    "xarray pairs": (xr.DataArray(PAIRS), LABELS),
    "xarray scalars": (list(xr.DataArray(TRUE)), list(xr.DataArray(floats(SELECTED))), LABELS),
}


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_matches_the_oracle(form):
    *positional, labels = FORMS[form]
    options = {"scenario_groups": labels, "on_failure": "penalize", "metrics": METRICS}
    expected = exactly(oracle.scores(RUNS, "penalize", grouped=True))
    assert exactly(score_runs(*positional, **options)) == expected
    assert exactly(RankSelectionScorer(**options).score(*positional)) == expected


@pytest.mark.usefixtures("chunking")
def test_a_dask_frame_with_dropped_rows_counts_each_run_once():
    assert bias(dd.from_pandas(FRAME, npartitions=2).dropna()) == 1


def test_a_lazy_scalar_is_one_rank():
    assert bias(da.ones(3).sum(), [4, 6]) == bias(xr.DataArray(3), [4, 6]) == 2


def test_an_array_of_unknown_length_is_no_rank():
    numbers = da.arange(4)
    unknown = numbers[numbers > 1]
    with pytest.raises(TypeError, match=r"^observations are a matrix"):
        RankSelectionScorer().score(1, [unknown])
    for call in (
        lambda: bias([(1, unknown)]),
        lambda: bias([unknown], [1]),
        lambda: Run(1, unknown),
    ):
        with pytest.raises(TypeError, match="is a whole column or table"):
            call()


@pytest.mark.parametrize("place", PLACES)
def test_a_query_is_told_to_collect(place):
    with duckdb.connect() as database:
        text = "select 1 as true_rank, 3 as selected_rank"
        for query in (database.sql(text), database.execute(text)):
            with pytest.raises(TypeError, match="so collect it first"):
                PLACES[place](query)


@pytest.mark.parametrize("place", PLACES)
def test_groups_are_pointed_to_compare(place):
    for grouped in (GAPPED.groupby("scenario"), FRAME.to_xarray().groupby("true_rank")):
        with pytest.raises(TypeError, match=r"compare\(by=\)"):
            PLACES[place](grouped)
