"""What users' programs and stored data rely on. A failure here means a broken promise."""

import hashlib
import inspect
import pickle
from pathlib import Path

import pytest
from oracle import METRICS
from processes import run_python

import rank_scorer
from rank_scorer import RankSelectionScorer, Run, UndefinedMetricWarning, compare


def stored_objects():
    """Build what each file in pickles/ holds. Add a file for a new format, and change none."""
    runs = [Run(0, 0, "a"), Run(0, 1, "a"), Run(2, None, ("b", None)), Run(2, 3, ("b", None))]
    table = compare(runs, by=list("xxxy"), scenario_groups="scenario", on_failure="penalize")
    scorers = [
        RankSelectionScorer(),
        RankSelectionScorer(scenario_groups=["n", "p"], fields=["k", "j"], on_undefined="raise"),
        RankSelectionScorer(scenario_groups=[5, 5, 3], on_failure="drop", metrics=["bias"]),
    ]
    return [*runs, *scorers, table, table["x"], table["x"].scenarios, table["y"]["mae"]]


@pytest.mark.parametrize("version", ["0.1.0"])
def test_stored_pickles_open_whole(version):
    path = Path(__file__).parent / "pickles" / f"{version}.pickle"
    warning, *loaded = pickle.loads(path.read_bytes())
    assert (type(warning), warning.args) == (UndefinedMetricWarning, ("message",))
    for old, new in zip(loaded, stored_objects(), strict=True):
        assert (type(old), old, repr(old), str(old)) == (type(new), new, repr(new), str(new))
    assert loaded[6].score(1, [1, 1, 4]) == {"bias": 1.5}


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
        f"RankSelectionScorer(scenario_groups=None, {defaults}, on_undefined='warn')",
        "RankSelectionScorer(scenario_groups=('n', 'p'), on_failure='drop', fields=('k', 'j'), "
        "metrics=('mae',), on_undefined='warn')",
        f"RankSelectionScorer(scenario_groups=(0, 1, 2, 2), {defaults}, on_undefined='nan')",
    ]


def test_public_names():
    functions = {"score_runs", "summarize", "compare", *METRICS}
    classes = {"Run", "RankSelectionScorer", "UndefinedMetricWarning"}
    classes |= {"Estimate", "Summary", "SummaryTable"}
    assert set(rank_scorer.__all__) == {*functions, *classes, "__version__"}
    found = {name for name in vars(rank_scorer) if not name.startswith("_")}
    assert found == {*functions, *classes, "metrics", "runs", "scorer", "summary"}
