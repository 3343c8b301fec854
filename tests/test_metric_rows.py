"""A row of METRICS says all that it must, and a new one changes no default."""

import math
from itertools import product

import oracle
import pytest

from rank_scorer import RankSelectionScorer, compare, difference, score_runs, summarize
from rank_scorer._tally import RATE, Metric
from rank_scorer.metrics import METRICS


def test_the_oracle_knows_every_row():
    assert set(METRICS) == set(oracle.METRICS)
    assert {name for name, row in METRICS.items() if row.bounds == RATE} == set(oracle.RATES)


@pytest.mark.parametrize("name", METRICS)
def test_every_score_is_a_whole_number_within_its_bounds(name):
    row = METRICS[name]
    scores = [row.score(*ranks) for ranks in product([0, 1, 2, 5, 10**9], repeat=2)]
    if row.penalty is not None:
        scores.append(row.penalty)
    low, high = row.bounds
    assert all(isinstance(score, int) and low <= score <= high for score in scores)


def test_a_row_must_give_its_bounds_and_penalty_by_keyword():
    with pytest.raises(TypeError, match="'penalty'"):
        Metric(max, "all", "lower", bounds=RATE)
    with pytest.raises(TypeError, match="'bounds'"):
        Metric(max, "all", "lower", penalty=0)
    with pytest.raises(TypeError, match="positional"):
        Metric(max, "all", "lower", RATE, 0)


@pytest.fixture
def new_rows(monkeypatch):
    thrice = Metric(lambda t, s: 3 * (s > t), "all", "lower", bounds=(0.0, math.inf), penalty=None)
    right = Metric(lambda t, s: s == t, "all", "higher", bounds=RATE, penalty=0)
    monkeypatch.setitem(METRICS, "thrice_over", thrice)
    monkeypatch.setitem(METRICS, "right_rate", right)


@pytest.mark.usefixtures("new_rows")
@pytest.mark.parametrize("policy", ["drop", "penalize"])
def test_a_new_row_gets_the_interval_and_the_penalty_of_its_kind(policy):
    runs = [(0, 0), (0, 0), (0, 3), (0, None)]
    options = {"on_failure": policy, "metrics": list(METRICS)}
    for result in (summarize(runs, **options), difference(runs, [(0, 0)] * 4, **options)):
        assert result["thrice_over"] == result["mae"]
        assert result["right_rate"] == result["exact_rate"]


@pytest.mark.usefixtures("new_rows")
def test_a_new_row_joins_no_default():
    runs, six = [(0, 0), (2, 2)], oracle.SIX
    scorer = RankSelectionScorer()
    assert list(score_runs(runs)) == list(scorer.score(runs)) == six
    assert list(score_runs(runs, on_failure="drop")) == [*six, "failure_rate"]
    assert sorted(scorer.maximize + scorer.minimize) == sorted(six)
    for summary in (summarize(runs), compare(runs, by=[1, 1])[1], difference(runs, runs)):
        assert list(summary) == [*six, "bias", "failure_rate"]
    assert RankSelectionScorer(metrics=["right_rate"]).maximize == ("right_rate",)
