"""The usual copies of a label in a file do not become second scenarios, and fine grids are scored.

Some copies do pass for other labels, as the manual says. One test holds those.
"""

import csv
import json
import math
from io import StringIO
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rank_scorer import Run, bias, compare, difference


def by_csv(values):
    file = StringIO()
    csv.writer(file).writerows([0, value] for value in values)
    return second_cells(file.getvalue())


def by_savetxt(values):
    file = StringIO()
    np.savetxt(file, [[0, math.nan if x is None else x] for x in values], delimiter=",")
    return second_cells(file.getvalue())


def by_to_csv(values):
    return second_cells(pd.Series(values).to_csv(header=False))


def by_polars(values):
    frame = pl.DataFrame({"x": values}).with_row_index()
    return second_cells(frame.write_csv(include_header=False))


def second_cells(text):
    return [row[1] for row in csv.reader(text.splitlines())]


WRITERS = {
    "csv": by_csv,
    "to_csv": by_to_csv,
    "to_json": lambda values: json.loads(pd.Series(values).to_json(orient="records")),
    "read_json": lambda values: pd.read_json(StringIO(pd.DataFrame(values).to_json()))[0].tolist(),
    "polars": by_polars,
    "savetxt": by_savetxt,
    "%g": lambda values: [f"{math.nan if x is None else x:g}" for x in values],
    "R": lambda values: ["NA" if x is None else f"{x:.15g}" for x in values],
    "a float32 in pandas": lambda values: by_to_csv(np.array(values, np.float32)),
    "a float32 in polars": lambda values: by_polars(np.array(values, np.float32)),
}
RNG = Random(0)
LEVELS = [
    *np.arange(-10, 10, 0.2).tolist(),
    *np.logspace(-5, 3, 50).tolist(),
    *(RNG.uniform(0.01, 3) for _ in range(200)),
    None,
]
every_writer = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


def is_one_scenario_or_refused(label, copy):
    try:
        return bias(2, [2, 2, 5], scenario_groups=[label, label, copy]) == 1
    except ValueError as error:
        return "look alike" in str(error)


@every_writer
def test_a_study_that_is_topped_up_from_a_file(write):
    for level, copy in zip(LEVELS, write(LEVELS), strict=True):
        assert is_one_scenario_or_refused(("noise", level), ("noise", copy))
        assert level is None or is_one_scenario_or_refused(level, copy)


@pytest.mark.parametrize(
    ("level", "writer"),
    [(1e6 / 3, "%g"), (1e-7 / 3, "to_json"), (2**-9, "%g")],
    ids=["to a whole number", "to under five digits", "of a short fraction"],
)
def test_a_rounding_that_could_have_been_typed_is_a_second_scenario(level, writer):
    (copy,) = WRITERS[writer]([level])
    assert bias(2, [2, 2, 5], scenario_groups=[level, level, copy]) == 1.5


@every_writer
@pytest.mark.parametrize("other", WRITERS.values(), ids=WRITERS)
def test_two_writers_of_a_missing_part(write, other):
    copies = [("noise", own([None, 0.5])[0]) for own in (write, other)]
    assert is_one_scenario_or_refused(*copies)


@pytest.mark.parametrize(
    "levels",
    [
        np.linspace(0, 1, 1000),
        np.linspace(0.1, 0.101, 1000),
        np.linspace(100, 101, 1001),
        np.arange(999, 1000, 0.001),
        np.arange(-10, 10, 0.02),
        np.logspace(-12, 3, 1000),
        np.arange(1000) / 7,
        np.random.default_rng(0).random(1000),
    ],
    ids=range(8),
)
def test_a_thousand_fractions_are_scored_before_and_after_they_are_saved(levels):
    for labels in (levels, by_csv(levels.tolist()), WRITERS["R"](levels), by_savetxt(levels)):
        assert len(compare(1, [1] * len(levels), by=labels, metrics=["mae"])) == len(levels)


@pytest.mark.parametrize("replicate", [None, [7, 8]])
@pytest.mark.parametrize(
    ("level", "copy"), [(0.1 + 0.2, 0.3), (1 / 3, "0.333333"), (1 / 3, 0.33333334), (50, "50")]
)
def test_a_baseline_that_was_saved_is_told_to_round(level, copy, replicate):
    def change(ours, theirs):
        runs = [Run(2, 2, ours), Run(2, 4, ours)]
        baseline = [Run(2, 2, theirs)] * 2
        return difference(runs, baseline, scenario_groups="scenario", replicate=replicate)

    for ours, theirs in [(level, copy), (copy, level)]:
        with pytest.raises(ValueError, match="no further than makes these two equal") as caught:
            change(ours, theirs)
        assert f"{ours!r} of runs" in str(caught.value)
        assert f"{theirs!r} of baseline" in str(caught.value)
        assert "crash" not in str(caught.value)
    assert change(round(level, 4), round(float(copy), 4))["mae"].value == 1


@every_writer
def test_seeds_pair_with_their_copies(write):
    seeds = [0, 7, 100_000, 12_000_000]
    runs, baseline = (
        [{"true_rank": rank, "selected_rank": 2, "seed": seed} for rank, seed in enumerate(own)]
        for own in (seeds, write(seeds))
    )
    assert difference(runs, baseline[::-1], replicate="seed")["mae"].value == 0
