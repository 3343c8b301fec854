"""What users' programs and stored data rely on. A failure here means a broken promise."""

import hashlib
import inspect
import pickle
from pathlib import Path

import pandas as pd
import pytest
from oracle import EIGHT
from processes import run_python

import rank_scorer
from rank_scorer import RankSelectionScorer, Summary, SummaryTable, summarize

PICKLES = Path(__file__).parent / "pickles"
VERSIONS = sorted(path.stem for path in PICKLES.glob("*.pickle"))


def load(version):
    return pickle.loads((PICKLES / f"{version}.pickle").read_bytes())


def contents(stored):
    """Spell all that an object holds, a line at a time."""
    if not isinstance(stored, (Summary, SummaryTable)):
        yield repr(stored)
        return
    for key, value in stored.items():
        yield from (f"{key!r}: {line}" for line in contents(value))
    if isinstance(stored, Summary):
        yield from stored.notes
        yield from contents(stored.scenarios)


@pytest.mark.parametrize("version", VERSIONS)
def test_stored_pickles_open_whole(version):
    """Each text file is what its release read in the pickle. Add a pair for a new format."""
    lines = [line for stored in load(version) for line in contents(stored)]
    assert lines == (PICKLES / f"{version}.txt").read_text(encoding="utf-8").splitlines()


def test_objects_from_the_first_release_still_work():
    _, *runs, default, named, labelled, table, summary, scenarios, _ = load("0.1.0")
    assert default == RankSelectionScorer(on_undefined="warn")  # Its release's default.
    with pytest.warns(rank_scorer.UndefinedMetricWarning):
        assert default.score(3, 4)["mae"] == 1
    assert named == RankSelectionScorer(
        scenario_groups=["n", "p"], fields=["k", "j"], on_undefined="raise"
    )
    assert labelled.score(1, [1, 1, 4]) == {"bias": 1.5}
    fresh = summarize(runs[:3], scenario_groups="scenario", on_failure="penalize")
    for name, estimate in summary.items():
        assert repr(estimate.value) == repr(fresh[name].value)
    gap = summary["exact_rate"] - fresh["exact_rate"]
    assert (gap.value, gap.n, gap.low < 0 < gap.high) == (0, 6, True)
    assert str(table).splitlines()[2].startswith("| x      | 0.250 ±0.")
    assert str(scenarios).splitlines()[3].startswith("| b, None  | 0.000 ±0.793 |")
    assert str(summary).splitlines()[2].startswith("| exact_rate   | 0.250 |")


def test_a_stored_breakdown_still_prints_a_column_per_field():
    table, *_ = load("0.2.0")
    assert str(table).startswith("| method | n  |")
    assert str(table["a", 10].scenarios).startswith("| n  | p |")


def test_labels_that_are_refused_still_print_when_stored():
    scorer, table, _ = load("0.6.1")
    assert "scenario_groups=(0, 1, 2, 0)," in repr(scorer)
    assert str(table).splitlines()[4].startswith("| None, None | 0.500 ±")


def test_a_stored_table_whose_rows_differ_in_size_keeps_its_figures_and_note():
    table, *_ = load("0.8.0")
    assert [(row["exact_rate"].value, row["exact_rate"].n) for row in table.values()] == [
        (0.75, 8),
        (1, 6),
    ]
    assert "- For 'gavish': This row has fewer runs in scenario 'hard' " in str(table)


def test_a_stored_scorer_that_knows_no_names_of_levels_matches_them_by_position():
    (scorer,) = load("0.9.3")
    keys = pd.MultiIndex.from_product([["a", "b"], [0, 1]], names=["scenario", "seed"])
    selected = pd.Series([1, 1, 1, 4], keys)
    assert scorer.score(1, selected) == {"bias": 1.5}
    with pytest.raises(ValueError, match="same keys in different orders"):
        scorer.score(1, selected[::-1])


class ByScenario(RankSelectionScorer):
    scenario_groups = "scenario"


def test_a_stored_scorer_opens_although_its_class_cannot_be_built():
    stored = object.__new__(ByScenario)  # As unpickling makes it.
    vars(stored).update(vars(RankSelectionScorer()))
    assert repr(pickle.loads(pickle.dumps(stored))).startswith("ByScenario(scenario_groups=None,")


def test_only_a_pickle_that_holds_its_confidence_prints_it():
    for version in VERSIONS:
        for stored in load(version):
            if isinstance(stored, (Summary, SummaryTable)):
                assert ("confidence interval" in str(stored)) == (version >= "0.3.0")
    assert "the 90% confidence" in str(load("0.3.0")[0])


def test_the_identity_in_trade_study_checkpoints_is_unchanged():
    source = inspect.getsource(RankSelectionScorer)
    assert RankSelectionScorer.__module__ == "rank_scorer.scorer"
    assert hashlib.sha256(source.encode()).hexdigest() == (
        "8a153fe1b3a165836fa0c2096df33980d5666eda1aadeedf1363aaf9d52c6d6e"
    )


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_the_repr_in_checkpoint_keys_is_the_same_in_every_process(hash_seed):
    code = """from rank_scorer import RankSelectionScorer as Scorer
print(Scorer())
print(Scorer(scenario_groups=["n", "p"], on_failure="drop", fields=["k", "j"], metrics=["mae"]))
print(Scorer(scenario_groups=[object(), frozenset("abc"), "a", "a"], on_undefined="nan"))"""
    defaults = "on_failure='raise', fields=('true_rank', 'selected_rank'), metrics=None"
    assert run_python("-c", code, PYTHONHASHSEED=hash_seed).splitlines() == [
        f"RankSelectionScorer(scenario_groups=None, {defaults}, on_undefined='raise')",
        "RankSelectionScorer(scenario_groups=('n', 'p'), on_failure='drop', fields=('k', 'j'), "
        "metrics=('mae',), on_undefined='raise')",
        f"RankSelectionScorer(scenario_groups=(0, 1, 2, 2), {defaults}, on_undefined='nan')",
    ]


def test_public_names():
    functions = {"score_runs", "summarize", "compare", "difference", *EIGHT}
    classes = {"Run", "RankSelectionScorer", "UndefinedMetricWarning", "AmbiguousInputWarning"}
    classes |= {"Estimate", "Summary", "SummaryTable"}
    assert set(rank_scorer.__all__) == {*functions, *classes, "__version__"}
    found = {name for name in vars(rank_scorer) if not name.startswith("_")}
    assert found == {*functions, *classes, "metrics", "runs", "scorer", "summary"}
