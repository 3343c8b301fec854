"""The scorer stops at an undefined metric, and each cure that it offers gives the right scores."""

import math
import re
from ast import literal_eval

import pytest
from oracle import exactly

from rank_scorer import RankSelectionScorer, UndefinedMetricWarning, score_runs


def refusal(true, selected, **options):
    with pytest.raises(ValueError, match="NaN because") as caught:
        RankSelectionScorer(**options).score(true, selected)
    return str(caught.value)


def test_it_raises_unless_told_to_warn_or_to_pass():
    message = (
        "type_i_rate is NaN because there are no null runs (true rank 0). NaN can make a sweep "
        "pick the wrong design. Put runs of every scenario in each trial, and no factor of the "
        "data in the grid. Only if no trial of the sweep has runs of the missing kind, give "
        "metrics=['exact_rate', 'mae', 'over_rate', 'under_rate', 'power_rate'], and remove the "
        "other observables. on_undefined='nan' is for a table that is read and never ranked. "
        "Outside a sweep, use score_runs"
    )
    assert refusal(2, 2) == message
    with pytest.warns(UndefinedMetricWarning) as caught:
        scores = RankSelectionScorer(on_undefined="warn").score(2, 2)
    assert [(str(w.message), w.filename) for w in caught] == [(message, __file__)]
    assert math.isnan(scores["type_i_rate"])
    assert exactly(RankSelectionScorer(on_undefined="nan").score(2, 2)) == exactly(scores)
    assert RankSelectionScorer().score([2, 0], [2, 1])["type_i_rate"] == 1


@pytest.mark.parametrize(
    ("true", "options", "offered"),
    [
        (0, {}, "exact_rate mae over_rate under_rate type_i_rate"),
        (2, {"on_failure": "drop"}, "exact_rate mae over_rate under_rate power_rate failure_rate"),
        (2, {"metrics": ["bias", "type_i_rate", "mae"]}, "bias mae"),
        (2, {"metrics": ["type_i_rate"]}, "exact_rate"),  # An empty list would be refused.
    ],
)
def test_the_list_to_paste_holds_what_is_defined(true, options, offered):
    selected = [2, 3, None] if "on_failure" in options else [2, 3]
    message = refusal(true, selected, **options)
    assert "penalize" not in message
    cured = options | {"metrics": literal_eval(re.search("metrics=(.*])", message)[1])}
    assert cured["metrics"] == offered.split()
    scores = RankSelectionScorer(**cured).score(true, selected)
    assert scores == score_runs(true, selected, **cured)


@pytest.mark.parametrize("policy", ["drop", "penalize"])
@pytest.mark.parametrize(
    ("true", "selected", "groups", "wanted"),
    [
        ([0, 2], [None, None], None, {"exact_rate": 0, "type_i_rate": 1, "power_rate": 0}),
        ([0, 2], [0, None], ["a", "b"], {"exact_rate": 0.5, "failure_rate": 0.5, "power_rate": 0}),
        (2, None, None, {"exact_rate": 0, "failure_rate": 1, "power_rate": 0}),
    ],
    ids=["every run", "one scenario", "and no null run"],
)
def test_failed_runs_are_told_to_count_and_get_no_list(true, selected, groups, wanted, policy):
    message = refusal(true, selected, scenario_groups=groups, on_failure=policy)
    assert "metrics=" not in message
    assert ("every scenario in each trial" in message) == (true == 2)
    assert (
        "under on_failure='penalize', score only exact_rate, failure_rate, and type_i_rate or "
        "power_rate if every trial has runs of their kind"
    ) in message
    cured = RankSelectionScorer(scenario_groups=groups, on_failure="penalize", metrics=list(wanted))
    assert cured.score(true, selected) == wanted


def test_it_gives_every_cause():
    assert refusal(0, None, on_failure="drop", metrics=["mae", "bias", "power_rate"]).startswith(
        "mae and bias are NaN because every run failed. power_rate is NaN because there are no "
    )
