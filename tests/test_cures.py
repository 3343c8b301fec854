"""Each trap is pointed out, and whoever follows the cure that is offered gets the right figure."""

import csv
import enum
from itertools import product

import pandas as pd
import polars as pl
import pytest

from rank_scorer import (
    AmbiguousInputWarning,
    RankSelectionScorer,
    Run,
    compare,
    difference,
    mae,
    summarize,
)

GROUPED = {"scenario_groups": "scenario", "replicate": "seed"}
# The same ten seeds in two scenarios. Seeds 7 to 9 are hard, and more so in scenario "b".
STUDY = pd.DataFrame(product("ab", range(10)), columns=["scenario", "seed"]).assign(true_rank=2)
STUDY["selected_rank"] = 2 + (STUDY.seed >= 7) * STUDY.scenario.map({"a": 1, "b": 3})
EASY, HARD = STUDY[STUDY.seed < 7], STUDY[STUDY.seed >= 7]
CRASHED = HARD.assign(selected_rank=None)


@pytest.mark.parametrize("groups", [None, [1] * 20], ids=["no scenarios", "too few scenarios"])
def test_a_seed_that_repeats_is_told_when_more_fields_are_right(groups):
    cure = r"Give scenario_groups .* only if the runs had different random .* count as independent$"
    with pytest.raises(ValueError, match=cure):
        difference(STUDY, EASY, replicate="seed", scenario_groups=groups)
    perfect = STUDY.assign(selected_rank=2)
    shared = difference(STUDY, perfect, **GROUPED)["exact_rate"]
    independent = difference(STUDY, perfect, replicate=["scenario", "seed"])["exact_rate"]
    assert shared.value == independent.value == -0.3
    assert shared.se > 1.4 * independent.se


def test_a_run_with_no_partner_is_added_as_a_failure_if_it_crashed():
    with pytest.raises(ValueError, match=r"If the absent run crashed .* If it was never tried"):
        difference(EASY, STUDY, **GROUPED)
    gap = difference(pd.concat([EASY, CRASHED]), STUDY, on_failure="penalize", **GROUPED)
    assert (gap["exact_rate"].value, gap["power_rate"].value) == (0, -0.3)


def beside_the_study(*parts, **options):
    rows = pd.concat([STUDY.assign(method="whole"), pd.concat(parts).assign(method="lossy")])
    return compare(rows, by="method", on_failure="penalize", metrics=["exact_rate"], **options)


@pytest.mark.parametrize(
    ("groups", "where"), [(None, ""), ("scenario", " in scenarios 'a' and 'b'")]
)
def test_runs_that_were_never_written_are_counted(groups, where):
    table = beside_the_study(EASY, scenario_groups=groups, replicate="seed")
    assert table["whole"].notes == ()
    assert table["lossy"].notes == (
        f"This row's runs{where} are 6 fewer than the most that a row has. Runs that failed belong "
        "in the table, with no selected rank, while copies do not.",
    )
    table = beside_the_study(EASY, CRASHED, scenario_groups=groups, replicate="seed")
    assert (table["lossy"]["exact_rate"].value, table["lossy"].notes) == (0.7, ())
    assert beside_the_study(EASY, scenario_groups=groups)["lossy"].notes == ()


def test_copies_in_one_scenario_do_not_make_up_for_another():
    table = beside_the_study(STUDY[:17], STUDY[:3], **GROUPED)
    assert table["lossy"].notes[0].startswith("This row's runs in scenario 'b' are 3 fewer ")
    assert table["whole"].notes[0].startswith("This row's runs in scenario 'a' are 3 fewer ")


def test_a_scenario_that_was_never_written_gets_the_same_cure():
    (note,) = beside_the_study(STUDY[:10], **GROUPED)["lossy"].notes
    assert note.startswith("Runs are lacking in scenario 'b', ")
    assert "Runs that failed belong in the table" in note
    lossy = beside_the_study(STUDY[:10], STUDY[10:].assign(selected_rank=None), **GROUPED)["lossy"]
    assert (lossy["exact_rate"].value, lossy.notes) == (0.35, ())


def test_runs_are_counted_whatever_the_metrics_take():
    table = compare(
        [(0, 0), (0, 0), (2, 2), (0, 0), (0, 0)],
        by=list("aaabb"),
        replicate=[1, 2, 3, 1, 2],
        metrics=["type_i_rate"],
    )
    assert "are 1 fewer" in table["b"].notes[0]


def test_a_breakdown_is_not_held_to_the_size_of_other_scenarios():
    table = compare(STUDY[:15], by="scenario", metrics=["mae"], **GROUPED)
    assert table["a"].notes == table["b"].notes == ()


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("option", GROUPED)
@pytest.mark.parametrize("as_rows", [False, True])
def test_a_column_of_one_batch_is_told_to_be_a_name(make, option, as_rows):
    runs = make(STUDY.to_dict("list"))
    backwards = STUDY[::-1].to_dict("records" if as_rows else "list")
    column = runs[GROUPED[option]]
    with pytest.warns(AmbiguousInputWarning, match=f"give {option}='{column.name}'") as caught:
        gap = difference(runs, backwards, **{**GROUPED, option: column})
    assert [warning.filename for warning in caught] == [__file__]
    assert gap["mae"].se > 0  # They are mispaired, and that reading is kept.
    assert difference(runs, backwards, **GROUPED)["mae"].se == 0
    assert difference(runs, STUDY, **{**GROUPED, option: list(column)})["mae"].se == 0


def test_a_column_is_doubted_if_either_batch_has_its_field_at_all():
    runs, pairs = STUDY[:10], [(2, 2)] * 10
    twice = runs.rename(columns={"seed": "Seed", "scenario": "SEED"})
    for batches in [(runs, pairs), (pairs, runs), (twice, pairs)]:
        with pytest.warns(AmbiguousInputWarning, match="with that field in both"):
            assert difference(*batches, replicate=runs.seed)["mae"].n == 10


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


def test_a_set_is_not_told_to_be_made_a_list():
    runs = {(2, 2), (2, 3)}
    with pytest.raises(TypeError, match="in a list from the start"):
        mae(runs, scenario_groups=[1, 2])
    with pytest.raises(TypeError, match="in a list from the start"):
        difference(runs, runs)


def test_a_shifted_row_is_told_to_quote_before_it_is_told_to_name_a_column():
    header = "snr,true_rank,selected_rank"
    with pytest.raises(ValueError, match=r"Quote any cell .* Only if none does, name every"):
        mae(csv.DictReader([header, "0,5,3,3"]))
    assert mae(csv.DictReader([header, '"0,5",3,3'])) == 0


def test_a_failed_trial_is_given_metrics_that_count_its_failure():
    with pytest.raises(ValueError, match=r"If runs failed, choose on_failure='penalize'"):
        RankSelectionScorer(on_failure="drop", on_undefined="raise").score([0, 2], [None, None])
    wanted = {"exact_rate": 0, "type_i_rate": 1, "power_rate": 0, "failure_rate": 1}
    scorer = RankSelectionScorer(on_failure="penalize", metrics=list(wanted), on_undefined="raise")
    assert scorer.score([0, 2], [None, None]) == wanted
