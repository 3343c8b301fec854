"""Worked values, to hold the oracle to account as well."""

import math
from random import Random

import oracle
import pytest
from oracle import EIGHT, METRICS, SIX, exactly

import rank_scorer
from rank_scorer import Run, exact_rate, score_runs, type_i_rate

NAN = math.nan
RUNS = [(0, 0), (0, 0), (0, 2), (0, None), (3, 3), (3, 7), (3, 1), (3, 2), (3, 3), (3, None)]
WORKED = {
    "exact_rate": {"drop": 4 / 8, "penalize": 4 / 10},
    "mae": {"drop": 9 / 8, "penalize": 9 / 8},
    "over_rate": {"drop": 2 / 8, "penalize": 2 / 8},
    "under_rate": {"drop": 2 / 8, "penalize": 2 / 8},
    "type_i_rate": {"drop": 1 / 3, "penalize": 2 / 4},
    "power_rate": {"drop": 3 / 5, "penalize": 3 / 6},
    "bias": {"drop": 3 / 8, "penalize": 3 / 8},
    "failure_rate": {"drop": 2 / 10, "penalize": 2 / 10},
}


@pytest.mark.parametrize("policy", ["drop", "penalize"])
def test_worked_values(policy):
    expected = {name: values[policy] for name, values in WORKED.items()}
    assert score_runs(RUNS, on_failure=policy, metrics=METRICS) == expected
    assert oracle.scores([(*run, None) for run in RUNS], policy) == expected


def test_default_metrics_and_their_order():
    assert list(score_runs(1, 1)) == SIX
    assert list(score_runs(1, 1, on_failure="drop")) == [*SIX, "failure_rate"]
    assert list(score_runs(1, 1, on_failure="penalize")) == [*SIX, "failure_rate"]
    assert list(score_runs(1, 1, metrics=iter(["bias", "mae"]))) == ["bias", "mae"]


@pytest.mark.parametrize("name", [name for name in EIGHT if name != "failure_rate"])
def test_each_function_stops_at_a_failed_run_by_default(name):
    with pytest.raises(ValueError, match=r"^run 3: there is no selected rank"):
        getattr(rank_scorer, name)(RUNS)


@pytest.mark.parametrize("name", EIGHT)
def test_each_function_refuses_an_empty_batch(name):
    with pytest.raises(ValueError, match=r"^there are no runs"):
        getattr(rank_scorer, name)([])


def test_three_scenarios_at_one_in_twenty_give_exactly_that():
    selected = ([1] + [0] * 19) * 3
    assert type_i_rate(0, selected, scenario_groups=sorted("abc" * 20)) == 0.05


def test_many_scenario_sizes_are_still_rounded_once():
    rng = Random(0)
    runs = [(1, rng.randrange(3), size) for size in range(1, 120) for _ in range(size)]
    actual = score_runs([Run(*run) for run in runs], scenario_groups="scenario", metrics=METRICS)
    assert exactly(actual) == exactly(oracle.scores(runs, grouped=True))


def test_labels_are_ignored_unless_asked_for():
    runs = [Run(1, 1, "a")] * 3 + [Run(1, 2, "b")]
    assert (exact_rate(runs), exact_rate(runs, scenario_groups="scenario")) == (0.75, 0.5)
    assert exact_rate([Run(1, 1, None), Run(1, 2, ["unhashable"])]) == 0.5


def test_a_lost_scenario_spoils_only_the_metrics_that_need_it():
    runs = [Run(0, 0, "a"), Run(2, 2, "a"), Run(0, None, "b"), Run(2, 3, "b")]
    options = {"scenario_groups": "scenario", "metrics": ["type_i_rate", "power_rate", "mae"]}
    dropped = score_runs(runs, on_failure="drop", **options)
    assert exactly(dropped) == exactly({"type_i_rate": NAN, "power_rate": 1.0, "mae": 0.5})
    assert score_runs(runs, on_failure="penalize", **options)["type_i_rate"] == 0.5
