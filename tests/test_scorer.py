"""RankSelectionScorer on whatever a simulator returns."""

import dataclasses
import inspect
import math
import pickle
import pydoc
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from forms import FORMS, arguments
from oracle import METRICS, POLICIES, exactly, random_runs

from rank_scorer import RankSelectionScorer, Run, bias

BIAS = RankSelectionScorer(metrics=["bias"])
SIDES = {
    "bare": lambda name, value: value,
    "array": lambda name, value: np.array(value),
    "mapping": lambda name, value: {"data": np.eye(2), name: value},
    "object": lambda name, value: SimpleNamespace(shape=(5, 4), **{name: value}),
    "named tuple": lambda name, value: namedtuple("Side", ["data", name])([[1, 2]], value),
    "pandas": lambda name, value: pd.DataFrame({name: np.atleast_1d(value)}),
    "polars": lambda name, value: pl.DataFrame({name: value}),
}


@pytest.mark.parametrize("left", SIDES)
@pytest.mark.parametrize("right", SIDES)
def test_truth_and_observations_mix_freely(left, right):
    for true, selected, expected in [(1, 3, 2), ([1, 2], [3, 5], 2.5)]:
        sides = SIDES[left]("true_rank", true), SIDES[right]("selected_rank", selected)
        assert BIAS.score(*sides, {"any": "config"}) == {"bias": expected}


@pytest.mark.parametrize("form", FORMS)
def test_a_batch_on_either_side_matches_the_oracle(form):
    for seed in range(6):
        policy = POLICIES[seed % 3]
        runs = random_runs(f"{form} {seed}", failures=policy != "raise")
        positional, groups = arguments(form, runs)
        sides = [None, *positional] if len(positional) == 1 and seed % 2 else positional
        options = {"on_failure": policy, "metrics": METRICS, "on_undefined": "nan"}
        actual = RankSelectionScorer(scenario_groups=groups, **options).score(*sides)
        assert exactly(actual) == exactly(oracle.scores(runs, policy, grouped=True))


@pytest.mark.parametrize("truth", [3, "3", {"true_rank": 3}, SimpleNamespace(true_rank=3)])
@pytest.mark.parametrize("nothing", [None, math.nan, pd.NA, np.ma.masked, {"selected_rank": None}])
def test_one_true_rank_and_no_selection_is_a_failed_run(truth, nothing):
    scorer = RankSelectionScorer(on_failure="penalize", metrics=["power_rate", "failure_rate"])
    assert scorer.score(truth, nothing) == {"power_rate": 0, "failure_rate": 1}


def test_one_record_with_both_ranks_is_one_run():
    for record in (Run(1, 3), {"true_rank": 1, "selected_rank": 3}):
        assert BIAS.score(record) == BIAS.score(None, record) == {"bias": 2}


def test_arrow_scalars_are_ranks_and_not_records():
    assert BIAS.score(pa.scalar(1), pa.scalar(3)) == {"bias": 2}


def test_each_side_gives_only_its_own_rank():
    assert BIAS.score(Run(1, 9), Run(9, 3)) == {"bias": 2}


def test_fields_apply_to_both_sides():
    scorer = RankSelectionScorer(fields=["k", "k_hat"], metrics=["bias"])
    both = {"k": [1], "k_hat": [3]}
    for sides in [({"k": 1}, {"k_hat": 3}), (both, None), (None, both)]:
        assert scorer.score(*sides) == {"bias": 2}


Cell = namedtuple("Cell", "n p")


@pytest.mark.parametrize(
    ("in_truth", "in_observations", "groups", "expected"),
    [
        ({"s": [1, 1, 2]}, {"s": [1, 2, 3]}, "s", 1.5),
        ({}, {"s": (1, 1, 2)}, "s", 1.5),
        ({"s": "one label"}, {"s": [1, 1, 2]}, "s", 1),
        ({"s": Cell(1, 2)}, {}, "s", 1),
        ({"n": 50}, {"p": [1, 1, 2]}, ["n", "p"], 1.5),
        ({"n": 50, "n ": [1, 1, 2]}, {}, ["n "], 1.5),
        ({}, {}, ["a", "b", "c"], 1),
        ({"N": 500}, {"n": [1, 1, 2]}, "n", 1.5),
        ({"N": 500, " n": 9, "p": 1}, {"n": [1, 1, 2]}, ["n", "p"], 1.5),
        ({"N": [1, 1, 2]}, {" n": 500}, "n", 1.5),
    ],
)
def test_labels_come_from_truth_then_observations(in_truth, in_observations, groups, expected):
    scorer = RankSelectionScorer(scenario_groups=groups, metrics=["bias"])
    sides = {"true_rank": 1, **in_truth}, {"selected_rank": [1, 1, 4], **in_observations}
    assert scorer.score(*sides) == {"bias": expected}


RECORD = {"true_rank": 1, "selected_rank": 3}
UNLABELLED = {
    "single ranks": (1, 3),
    "columns": ([1] * 3, [3] * 3),
    "records": ({"true_rank": 1}, {"selected_rank": [3] * 3}),
    "pairs": (None, [(1, 3)] * 3),
    "rows": (None, [RECORD] * 3),
    "Runs": ([Run(1, 3)] * 3, None),
    "a table": (pd.DataFrame([RECORD] * 3), None),
    "one of two labels": (None, [{**RECORD, "p": 5}] * 3),
}


@pytest.mark.parametrize("groups", ["n", ["n", "p"]], ids=str)
@pytest.mark.parametrize("sides", UNLABELLED.values(), ids=UNLABELLED)
def test_only_the_scorer_says_that_it_does_not_read_config(sides, groups):
    cure = r"If the scenario is a key of config, which the scorer does not read, generate\(\) must"
    with pytest.raises(ValueError, match=f"(no field 'n'|length of scenario_groups) .*{cure}"):
        RankSelectionScorer(scenario_groups=groups).score(*sides, {"n": 50, "p": 5})
    with pytest.raises(ValueError, match=r"^(?!.*config).*no field 'n'"):
        bias([RECORD] * 3, scenario_groups=groups)


def test_too_few_labels_beside_pairs_are_not_told_that_they_may_be_names():
    with pytest.raises(ValueError, match=r"^the length of .* Give one per run\. If the scenario "):
        RankSelectionScorer(scenario_groups=["a", "b"]).score(None, [(1, 3)] * 3)


def test_a_tuple_labels_a_single_run():
    scorer = RankSelectionScorer(scenario_groups="scenario", on_failure="drop", metrics=["bias"])
    truth = {"true_rank": 1, "scenario": (50, 20)}
    assert scorer.score(Run(1, 3, (50, 20))) == scorer.score(truth, 3) == {"bias": 2}
    with pytest.raises(ValueError, match="every run failed in scenario '50, 20'"):
        scorer.score(truth, None)


def test_directions():
    scorer = RankSelectionScorer()
    assert scorer.maximize == ("exact_rate", "power_rate")
    assert scorer.minimize == ("mae", "over_rate", "under_rate", "type_i_rate")
    assert RankSelectionScorer(on_failure="drop").minimize == (*scorer.minimize, "failure_rate")
    scorer = RankSelectionScorer(metrics=["power_rate", "bias", "exact_rate"])
    assert (scorer.maximize, scorer.minimize) == (("power_rate", "exact_rate"), ())


def test_it_is_immutable_and_keeps_its_own_copy_of_options():
    fields, metrics = ["k", "j"], ["bias"]
    scorer = RankSelectionScorer(scenario_groups=iter("aab"), fields=fields, metrics=metrics)
    fields.clear()
    metrics.clear()
    for twin in (scorer, scorer, pickle.loads(pickle.dumps(scorer))):
        assert twin.score({"k": 1, "j": [1, 1, 4]}) == {"bias": 1.5}
        assert (twin, hash(twin)) == (scorer, hash(scorer))
    for name in ("metrics", "anything"):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(scorer, name, None)


def test_a_copy_is_equal_although_a_label_holds_nan():
    scorer = RankSelectionScorer(scenario_groups=[(50, math.nan), (50, 2.0)])
    assert pickle.loads(pickle.dumps(scorer)) == scorer


def test_a_scorer_that_allows_failures_reports_them_by_default():
    scores = RankSelectionScorer().score([0, 1], [0, 1])
    dropping = RankSelectionScorer(on_failure="drop")
    assert "failure_rate" not in scores
    assert dropping.score([0, 1], [0, 1]) == {**scores, "failure_rate": 0}


@pytest.mark.parametrize("subject", [RankSelectionScorer, inspect.getmodule(RankSelectionScorer)])
def test_help_and_the_modules_docstring_explain_every_option(subject):
    manual = inspect.getdoc(subject)
    assert manual.splitlines()[0] in pydoc.render_doc(subject)
    for option in dataclasses.fields(RankSelectionScorer):
        assert f"    {option.name}: " in manual


def test_options_are_keyword_only():
    with pytest.raises(TypeError, match="positional"):
        RankSelectionScorer("scenario")


def test_repr_differs_whenever_scores_could():
    groups = ["n", "p", ["n", "p"], ["n", "q"], [1, 1, 2], [1, 2, 2], [1, 1, 2, 2], [1, "1", 2]]
    options = [{"scenario_groups": value} for value in groups]
    options += [{}, {"on_failure": "drop"}, {"on_failure": "penalize"}, {"fields": ("a", "b")}]
    options += [{"metrics": ["mae"]}, {"metrics": ["bias"]}, {"on_undefined": "warn"}]
    assert len({repr(RankSelectionScorer(**given)) for given in options}) == len(options)


def test_repr_numbers_labels_by_first_appearance():
    assert repr(BIAS).startswith("RankSelectionScorer(scenario_groups=None, ")
    thing = object()
    for labels in ([thing, frozenset("abc"), thing], ["b", "a", "b"], np.array([7, 5, 7])):
        assert "(scenario_groups=(0, 1, 0), " in repr(RankSelectionScorer(scenario_groups=labels))
