"""Each trap is pointed out, and whoever follows the cure that is offered gets the right figure."""

import csv
import enum
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from forms import PLACES

from rank_scorer import (
    AmbiguousInputWarning,
    RankSelectionScorer,
    Run,
    compare,
    difference,
    exact_rate,
    failure_rate,
    mae,
    summarize,
)

GROUPED = {"scenario_groups": "scenario", "replicate": "seed"}
# The same ten seeds in two scenarios. Seeds 7 to 9 are hard, and more so in scenario "b".
STUDY = pd.DataFrame(product("ab", range(10)), columns=["scenario", "seed"]).assign(true_rank=2)
STUDY["selected_rank"] = 2 + (STUDY.seed >= 7) * STUDY.scenario.map({"a": 1, "b": 3})
EASY = STUDY[STUDY.seed < 7]


@pytest.mark.parametrize("groups", [None, "true_rank"], ids=["no scenarios", "too few scenarios"])
def test_a_seed_that_repeats_across_scenarios_is_told_to_name_them(groups):
    with pytest.raises(ValueError, match="name each factor of the data in scenario_groups"):
        difference(STUDY, EASY, replicate="seed", scenario_groups=groups)
    perfect = STUDY.assign(selected_rank=2)
    shared = difference(STUDY, perfect, **GROUPED)["exact_rate"]
    independent = difference(STUDY, perfect, replicate=["scenario", "seed"])["exact_rate"]
    assert shared.value == independent.value == -0.3
    assert shared.se > 1.4 * independent.se


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("option", GROUPED)
@pytest.mark.parametrize("as_rows", [False, True])
def test_a_column_of_one_batch_is_told_to_be_a_name(make, option, as_rows):
    runs = make(STUDY.to_dict("list"))
    backwards = STUDY[::-1].to_dict("records" if as_rows else "list")
    column = runs[GROUPED[option]]
    with pytest.raises(ValueError, match=f"^in runs: .* give {option}='{column.name}'"):
        difference(runs, backwards, **{**GROUPED, option: column})
    assert difference(runs, backwards, **GROUPED)["mae"].se == 0
    listed = {**GROUPED, "replicate": list(runs["seed"]), option: list(column)}
    assert difference(runs, STUDY, **listed)["mae"].se == 0


@pytest.mark.parametrize("make", [list, iter, np.array, pd.Series])
@pytest.mark.parametrize("replicate", ["seed", ["true_rank", "seed"]])
def test_labels_by_position_are_refused_beside_a_replicate_that_pairs_in_any_order(replicate, make):
    runs = STUDY.drop(columns="scenario")
    labels = list(STUDY.scenario)
    with pytest.raises(ValueError, match=r"^in runs: scenario_groups is a label per run") as caught:
        difference(runs, runs[::-1], scenario_groups=make(labels), replicate=replicate)
    assert (
        "make the labels a field of both, and give its name. Only if both are in one order, give "
        "replicate as a list"
    ) in str(caught.value)
    in_any_order = difference(STUDY, STUDY[::-1], scenario_groups="scenario", replicate=replicate)
    in_one = difference(runs, runs, scenario_groups=make(labels), replicate=list(runs.seed))
    for change in (in_any_order, in_one):
        assert [own["mae"].value for own in change.scenarios.values()] == [0, 0]
    assert summarize(runs, scenario_groups=make(labels), replicate=replicate)["mae"].value == 0.6


@pytest.mark.parametrize("make", [list, tuple, iter, np.array])
@pytest.mark.parametrize("groups", [None, "true_rank"])
def test_listed_seeds_go_by_position_and_so_need_frames_in_one_order(groups, make):
    runs = STUDY[STUDY.scenario == "b"]

    def change(baseline, replicate):
        return difference(runs, baseline, scenario_groups=groups, replicate=replicate)["mae"]

    with pytest.raises(ValueError, match=r"different orders.* replicate=, with the name of the f"):
        change(runs[::-1], make(runs.seed))
    same = change(runs, make(runs.seed))
    assert (same.value, same.se) == (0, 0)
    assert change(runs[::-1], "seed") == same
    reindexed = runs.set_axis(runs.index[::-1])  # Its rows are in the right order.
    with pytest.raises(ValueError, match=r"If the order is right, drop the indexes"):
        change(reindexed, make(runs.seed))
    assert change(reindexed.reset_index(drop=True), make(runs.seed)) == same


def test_a_column_is_refused_if_either_batch_has_its_field_at_all():
    runs, pairs = STUDY[:10], [(2, 2)] * 10
    twice = runs.rename(columns={"seed": "Seed", "scenario": "SEED"})
    for batches in [(runs, pairs), (pairs, runs), (twice, pairs)]:
        with pytest.raises(ValueError, match="with that field in both"):
            difference(*batches, replicate=runs.seed)


def test_labels_that_no_batch_lent_are_ordinary():
    runs, pairs = STUDY[:10], [(2, 2)] * 10
    named = enum.Enum("Field", {"SEED": "seed"}, type=str)
    assert difference(pairs, pairs, replicate=runs.seed)["mae"].n == 10
    assert difference(runs, runs, replicate=runs.seed.rename("other"))["mae"].n == 10
    assert difference(runs, runs, replicate=named.SEED)["mae"].n == 10
    assert difference(runs, runs, scenario_groups=runs.scenario)["mae"].n == 10
    assert summarize(runs, replicate=runs.seed)["mae"].n == 10


@pytest.mark.parametrize("call", [summarize, lambda runs, **o: difference(runs, runs, **o)])
def test_only_scenarios_of_one_run_are_told_to_pool(call):
    runs = [Run(min(i, 2), 1, scenario) for scenario in range(5) for i in range(10)]
    (note,) = call(runs, scenario_groups="scenario", metrics=["type_i_rate"]).notes
    assert "pool" not in note
    singles = runs[::10]
    grouped = call(singles, scenario_groups="scenario", metrics=["mae"])
    assert grouped.notes[0].endswith("so pool them: leave out scenario_groups.")
    pooled = call(singles, metrics=["mae"])
    assert (pooled["mae"].value, pooled.notes) == (grouped["mae"].value, ())


def test_pairs_that_need_their_scenarios_are_not_told_to_pool():
    runs = STUDY[STUDY.seed == 0]
    (note,) = difference(runs, runs, metrics=["mae"], **GROUPED).notes
    assert "pool" not in note


def test_nor_are_they_if_only_some_metrics_see_a_seed_twice():
    runs = STUDY[STUDY.seed == 0].assign(true_rank=[0, 2])
    notes = difference(runs, runs, metrics=["mae", "type_i_rate"], **GROUPED).notes
    assert [note.split()[4] for note in notes] == ["mae", "type_i_rate"]
    assert "pool" not in " ".join(notes)
    with pytest.raises(ValueError, match="repeats replicate 0"):
        difference(runs, runs, replicate="seed")


def test_a_set_is_not_told_to_be_made_a_list():
    runs = {(2, 2), (2, 3)}
    with pytest.raises(TypeError, match="in a list from the start"):
        mae(runs, scenario_groups=[1, 2])
    with pytest.raises(TypeError, match="in a list from the start"):
        difference(runs, runs)


def test_a_shifted_row_is_told_to_quote_before_it_is_told_to_name_a_column():
    header = "snr,true_rank,selected_rank"
    with pytest.raises(ValueError, match=r"Quote any cell .* Only if neither .* name every"):
        mae(csv.DictReader([header, "0,5,3,3"]))
    assert mae(csv.DictReader([header, '"0,5",3,3'])) == 0


def test_two_lines_that_ran_together_are_told_to_be_split():
    lines = ["true_rank,selected_rank", "3,33,3", "2,2"]
    cure = r"^run 0: .* If a lost line end has run two lines together, split them, .* Only if nei"
    with pytest.raises(ValueError, match=cure):
        mae(csv.DictReader(lines))
    with pytest.warns(AmbiguousInputWarning, match=cure):
        assert mae(csv.DictReader(lines, restkey="rest")) == 15
    assert mae(csv.DictReader([lines[0], "3,3", "3,3", lines[2]])) == 0


@pytest.mark.parametrize(
    "text", ["true_rank,selected_rank\n3,4\n", "n,true_rank,selected_rank\n9,3,4\n"]
)
@pytest.mark.parametrize(
    ("mode", "read"), [("r", iter), ("rb", iter), ("r", csv.reader), ("r", list)]
)
def test_a_file_or_its_plain_reader_is_told_to_be_a_dict_reader(mode, read, text, tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text(text, encoding="utf-8")
    score = RankSelectionScorer(metrics=["mae"]).score
    for call in (mae, score, lambda runs: difference([(3, 3)], runs)):
        with path.open(mode) as file, pytest.raises((TypeError, ValueError)) as caught:
            call(read(file))
        assert "csv.DictReader" in str(caught.value)
        assert "Pass columns" not in str(caught.value)
    with path.open() as file:
        assert mae(csv.DictReader(file)) == 1


INDEXED = {
    "by": ("Scenario", lambda runs: compare(runs, by="scenario")["b"]),
    "several names": ("seed", lambda runs: compare(runs, by=["scenario", "seed"])["b", 9]),
    "scenario_groups": ("scenario", lambda runs: summarize(runs, **GROUPED)),
    "replicate": ("seed", lambda runs: difference(STUDY, runs, **GROUPED)),
    "true rank": ("true_rank", summarize),
    "selected rank": ("selected_rank", summarize),
    "both ranks": (["true_rank", "selected_rank"], summarize),
    "two levels": (["seed", "scenario"], lambda runs: summarize(runs, **GROUPED)),
    "the scorer's second side": (
        "scenario",
        lambda runs: RankSelectionScorer(scenario_groups="scenario", metrics=["mae"]).score(
            {"true_rank": 2}, runs
        ),
    ),
}


@pytest.mark.parametrize(("levels", "call"), INDEXED.values(), ids=INDEXED)
def test_a_field_in_the_index_is_told_to_be_a_column(levels, call):
    named = STUDY.rename(columns={"scenario": "Scenario"}) if levels == "Scenario" else STUDY
    runs = named.set_index(levels)
    with pytest.raises(ValueError, match=r"\]\. It is in the index, .* with reset_index\(\)$"):
        call(runs)
    assert call(runs.reset_index()) == call(STUDY)


def test_labels_that_spell_levels_of_the_index_are_still_labels():
    runs = STUDY[:2].set_index(["scenario", "seed"]).rename_axis(["a", "a"])
    assert list(compare(runs, by=["a", "b"])) == ["a", "b"]


CONFIGS = [{"level": 0.05, "n": 9}, {"n": 9, "level": 0.05}, {"level": 0.1, "n": 9}]


@pytest.mark.parametrize("option", ["by", "scenario_groups", "replicate"])
@pytest.mark.parametrize(
    "labels",
    [CONFIGS, [(1, config) for config in CONFIGS], [[c] for c in CONFIGS], pa.array(CONFIGS)],
)
def test_a_dict_in_a_label_is_told_to_give_its_sorted_items(labels, option):
    with pytest.raises(
        TypeError, match=r"hashable \(.*\)\. In place of a dict d, use \S+$"
    ) as caught:
        compare(2, [2, 2, 5], **{"by": [1, 1, 1], option: labels})
    cure = str(caught.value).split()[-1]
    mended = [eval(cure, {"d": config}) for config in CONFIGS]
    table = compare(2, [2, 2, 5], by=mended, scenario_groups=mended)
    assert [row["mae"].value for row in table.values()] == [0, 3]


def test_a_dict_that_labels_a_whole_trial_is_told_to_be_text():
    scorer = RankSelectionScorer(scenario_groups="config", metrics=["mae"])
    with pytest.raises(TypeError, match=r"use its sorted items\(\) as text$"):
        scorer.score({"true_rank": 2, "config": CONFIGS[0]}, [2, 5])
    truth = {"true_rank": 2, "config": str(sorted(CONFIGS[0].items()))}
    assert scorer.score(truth, [2, 5]) == {"mae": 1.5}


@pytest.mark.parametrize("place", PLACES)
def test_a_parquet_file_is_told_to_be_read(place, tmp_path):
    STUDY.to_parquet(tmp_path / "runs")
    with pq.ParquetFile(tmp_path / "runs") as file:
        with pytest.raises(TypeError, match=r"collect it first, .* read\(\) or to_table\(\)$"):
            PLACES[place](file)
        assert mae(file.read()) == 0.6


def scored(truth, observations):
    scorer = RankSelectionScorer(on_failure="drop", metrics=["failure_rate"])
    return scorer.score(truth, observations)["failure_rate"]


FAILED = "A failed run takes None as its selected rank"
GOOD = {"true_rank": 3, "selected_rank": 3}
# Each takes the fields that a crashed run has beside its true rank. Then comes the failure rate.
CRASHES = {
    "a later row": (lambda **own: failure_rate([GOOD, {"true_rank": 3, **own}]), 0.5),
    "the first row": (lambda **own: failure_rate([{"true_rank": 3, **own}, GOOD]), 0.5),
    "an object": (lambda **own: failure_rate([SimpleNamespace(true_rank=3, **own)]), 1),
    "one record": (lambda **own: failure_rate({"true_rank": 3, **own}), 1),
    "observations": (lambda **own: scored(3, own), 1),
}
EMPTIES = [[], (), np.array([]), pd.Series([], dtype=float), pl.Series([]), pa.array([])]


@pytest.mark.parametrize(("score", "rate"), CRASHES.values(), ids=CRASHES)
def test_a_crashed_runs_record_is_told_to_give_none(score, rate):
    for own in [{}, {"error": "timeout"}, *({"selected_rank": empty} for empty in EMPTIES)]:
        with pytest.raises((TypeError, ValueError), match=FAILED) as caught:
            score(**own)
        assert "concatenate" not in str(caught.value)
    assert score(selected_rank=None) == rate


@pytest.mark.parametrize(
    "score",
    [
        lambda rank: failure_rate([(3, rank)]),
        lambda rank: failure_rate(3, rank),
        lambda rank: failure_rate([Run(3, rank)]),
        lambda rank: scored(3, rank),
        lambda rank: scored([3], [rank]),
    ],
)
def test_an_empty_selection_is_told_to_be_none(score):
    for empty in EMPTIES:
        with pytest.raises((TypeError, ValueError), match=FAILED):
            score(empty)
    assert score(None) == 1


@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize("above", ["Study of March", "March, 2nd; final", "sep=;", ";;", ""])
def test_a_line_above_the_header_is_told_to_be_skipped(above, delimiter):
    lines = [above, "method;true_rank;selected_rank", "horn;3;4"]
    with pytest.raises(ValueError, match=r"above the header, skip that line first"):
        compare(csv.DictReader(lines, delimiter=delimiter), by=["method", "true_rank"])
    assert mae(csv.DictReader(lines[1:], delimiter=";")) == 1


RECORD = [("true_rank", int), ("selected_rank", int)]
# In each shard, half the runs are right and half failed. Only a column needs a true rank beside it.
MASKED = {
    "columns": (np.ma.array([0, 0], mask=[0, 1]), [0]),
    "two pairs": (np.ma.array([(0, 0), (0, 0)], mask=[(0, 0), (0, 1)]), []),
    "four pairs": (np.ma.array([(0, 0), (0, 0)] * 2, mask=[(0, 0), (0, 1)] * 2), []),
    "records": (np.ma.array([(0, 0), (0, 0)], mask=[(0, 0), (0, 1)], dtype=RECORD), []),
}


@pytest.mark.parametrize(("shard", "true"), MASKED.values(), ids=MASKED)
def test_masked_shards_are_told_how_to_keep_their_failures(shard, true):
    shards = [shard, shard]
    with pytest.raises(TypeError, match=r", by np\.ma\.concatenate if they are masked$"):
        exact_rate(*true, shards, on_failure="penalize")
    assert exact_rate(*true, np.ma.concatenate(shards), on_failure="penalize") == 0.5
    assert exact_rate(*true, np.concatenate(shards), on_failure="penalize") == 1


@pytest.mark.parametrize("place", PLACES)
def test_an_arrow_stream_is_still_whole_when_it_is_told_to_read_all(place):
    stream = pa.Table.from_pydict(STUDY.to_dict("list")).to_reader(max_chunksize=4)
    with pytest.raises(TypeError, match=r"concatenate them first, with its method read_all\(\)$"):
        PLACES[place](stream)
    assert mae(stream.read_all()) == 0.6


@pytest.mark.parametrize(
    ("labels", "mend"),
    [
        ([0.1 + 0.2 - 0.3, 0.0, 0.5], lambda x: round(x, 9)),
        ([b"weak", "weak", "strong"], lambda x: x.decode() if isinstance(x, bytes) else x),
    ],
)
def test_labels_that_look_alike_are_told_how_to_be_one(labels, mend):
    with pytest.raises(ValueError, match="one type and spelling, and round"):
        mae(3, [3, 3, 6], scenario_groups=labels)
    assert mae(3, [3, 3, 6], scenario_groups=map(mend, labels)) == 1.5


def test_the_least_rounding_that_joins_two_labels_keeps_the_others_apart():
    runs = pd.DataFrame({"snr": [0.1 + 0.2, 0.3, 0, 0.001], "selected_rank": [3, 3, 3, 6]})

    def score(digits):
        return mae(3, runs.selected_rank, scenario_groups=runs.snr.round(digits))

    with pytest.raises(ValueError, match="no further than makes these two equal"):
        mae(3, runs.selected_rank, scenario_groups=runs.snr)
    assert (score(15), score(2)) == (1, 0.75)
