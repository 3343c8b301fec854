"""Dask, xarray and DuckDB give the right value, or an error with the cure."""

from itertools import product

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

from rank_scorer import RankSelectionScorer, Run, bias, compare, difference, exact_rate, score_runs

RUNS = [(0, 1, "a"), (2, None, "a"), (0, 0, "b"), (2, 5, "b"), (2, 2, "a")] * 4
TRUE, SELECTED, LABELS = map(list, zip(*RUNS, strict=True))
FRAME = pd.DataFrame(table(TRUE, SELECTED, LABELS))
GAPPED = dd.from_pandas(FRAME.set_axis(range(0, 40, 2)), npartitions=3)
DATASET = FRAME.to_xarray()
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
    "xarray data set": (DATASET, "scenario"),
    "xarray on Dask": (FRAME[["true_rank", "selected_rank"]].to_xarray().chunk(3), LABELS),
    "xarray beside text": (xr.DataArray(TRUE), xr.DataArray(floats(SELECTED)), LABELS),
    "xarray text": (TRUE, SELECTED, xr.DataArray(LABELS)),
    "xarray with coordinates": (DATASET.true_rank, DATASET.selected_rank, DATASET.scenario),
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


COORDINATES = {
    "text": list("abcd"),
    "numbers": [10, 20, 30, 40],
    "repeated": [0, 0, 1, 1],
    "with NaN": [0.5, 1.5, 2.5, np.nan],
    "dates": pd.date_range("2020", periods=4),
}


@pytest.fixture(params=product(COORDINATES, [False, True]), ids=str)
def ranks(request):
    """Give a flat xarray array with a coordinate, in memory or backed by Dask."""
    keys, is_lazy = request.param
    array = xr.DataArray([0, 1, 2, 3], coords={"case": COORDINATES[keys]})
    return array.chunk(3) if is_lazy else array


def as_runs(ranks):
    return xr.Dataset({"true_rank": 0 * ranks, "selected_rank": ranks})


def score(*sides, **options):
    return RankSelectionScorer(metrics=["exact_rate"], **options).score(*sides)["exact_rate"]


# Each gives 1 if its two columns are paired rightly.
CALLS = {
    "two columns": exact_rate,
    "a dict": lambda a, b: exact_rate({"true_rank": a, "selected_rank": b}),
    "labels": lambda a, b: exact_rate(a.values, b, scenario_groups=a),
    "two sides": score,
    "the scorer's labels": lambda a, b: score(a.values, b, scenario_groups=a),
    "two data sets": lambda a, b: 1 - difference(as_runs(a), as_runs(b))["bias"].se,
    "labels of two batches": lambda a, b: (
        1 - difference([(0, k) for k in a.values], as_runs(b), replicate=a)["bias"].se
    ),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_an_xarray_column_that_was_sorted_along_its_dimension(call, ranks):
    backwards = ranks.sortby("case", ascending=False)
    with pytest.raises(ValueError, match="same keys in different orders"):
        call(ranks, backwards)
    assert call(ranks, ranks.copy()) == call(backwards, backwards.copy()) == 1


def test_the_cures_for_xarray_columns(ranks):
    relabelled = ranks.assign_coords(case=ranks.case.values[::-1])  # Its order is right.
    with pytest.raises(ValueError, match="Take both from one frame or Dataset"):
        exact_rate(ranks, relabelled)
    assert exact_rate(ranks, relabelled.reset_index("case", drop=True)) == 1
    assert exact_rate(ranks, relabelled.drop_indexes("case")) == 1


@pytest.mark.parametrize("ranks", [("text", False), ("dates", True)], indirect=True, ids=str)
@pytest.mark.filterwarnings("ignore:.*default value for join:FutureWarning")
def test_one_data_set_puts_its_columns_in_one_order(ranks):
    both = xr.Dataset({"true_rank": ranks, "selected_rank": ranks.sortby("case", ascending=False)})
    assert exact_rate(both) == exact_rate(both.true_rank, both.selected_rank) == 1


def test_xarray_columns_whose_coordinates_say_nothing(ranks):
    bare = xr.DataArray([0, 1, 2, 3], dims="case")
    not_the_dimension = bare.assign_coords(seed=("case", ranks.case.values[::-1]))
    for other in (bare, not_the_dimension, bare.assign_coords(case=list("wxyz"))):
        assert exact_rate(ranks, other) == exact_rate(other, ranks) == 1
    assert exact_rate(bare, pd.Series([0, 1, 2, 3], index=[3, 2, 1, 0])) == 1


def test_an_xarray_column_is_held_against_a_pandas_index(ranks):
    assert exact_rate(ranks, ranks.to_series()) == 1
    with pytest.raises(ValueError, match="same keys in different orders"):
        exact_rate(ranks, ranks.to_series().iloc[::-1])


def test_xarray_dimensions_that_were_stacked_in_another_order():
    grid = xr.DataArray([[0, 1], [2, 3]], coords={"scenario": [0, 1], "seed": [0, 1]})
    ours = grid.stack(case=["scenario", "seed"])
    theirs = grid.stack(case=["seed", "scenario"])
    with pytest.raises(ValueError, match="with reorder_levels"):
        exact_rate(ours, theirs)
    assert exact_rate(ours, ours.reorder_levels(case=["seed", "scenario"])) == 1


def test_an_xarray_coordinate_whose_index_is_not_pandas():
    index = xr.indexes.RangeIndex.arange(0, 1.5, 0.5, dim="case")
    ranks = xr.DataArray([0, 1, 2], xr.Coordinates.from_xindex(index))
    assert exact_rate(ranks, ranks.copy()) == 1
    with pytest.raises(ValueError, match="same keys in different orders"):
        exact_rate(ranks, ranks[::-1])


def test_a_data_set_is_no_column_whatever_its_attributes():
    assert bias(DATASET.assign_attrs(shape=(20,)), on_failure="drop") == 1


def test_an_xarray_column_of_runs():
    runs = xr.DataArray(np.array([Run(1, 1), Run(1, 3)]), coords={"case": ["a", "b"]})
    assert bias(runs) == 1
    with pytest.raises(ValueError, match=r"^the indexes of the runs and scenario_groups "):
        bias(runs, scenario_groups=runs.case[::-1])


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["2020-01-01", "2021-01-01"], "datetime64[ns]"),
        np.array([1, 2], "timedelta64[ns]"),
        np.array([1, 2], "int8"),
        np.array([0.1, 2], "float32"),
        np.array(["a", "b"]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_from_xarray_are_those_of_its_numpy_array(labels):
    def typed(labels):
        scorer = RankSelectionScorer(scenario_groups=labels)
        found = [*compare(1, [1, 2], by=labels), *scorer.scenario_groups]
        return [(type(label), label) for label in found]

    column = xr.DataArray(labels, coords={"case": labels})
    assert typed(column) == typed(column.case) == typed(column.chunk(1)) == typed(labels)
