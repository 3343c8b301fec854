"""Standard errors and confidence intervals."""

import math
import statistics
from dataclasses import astuple
from fractions import Fraction
from random import Random

import oracle
import pytest
from oracle import METRICS, POLICIES, random_runs
from simulation import interval_coverage
from trade_study import proportion_interval

from rank_scorer import RankSelectionScorer, Run, _formulas, summarize

RATES = [name for name in METRICS if name.endswith("_rate")]


def textbook(name, samples, z):
    """Return (se, low, high) from each scenario's scores, as the README gives the method."""
    p, count = oracle.mean(list(map(oracle.mean, samples))), len(samples)
    k = count**2 / sum(Fraction(1, len(sample)) for sample in samples)
    single = min(map(len, samples)) == 1
    if name in RATES:
        v = sum(statistics.pvariance(sample) / len(sample) for sample in samples) / count**2
        n = min(k, p * (1 - p) / v) if v else k
        half = z * math.sqrt(p * (1 - p) / n + (z / n) ** 2 / 4)
        bounds = ((p + z**2 / (2 * n) + side) / (1 + z**2 / n) for side in (-half, half))
        return math.nan if single else math.sqrt(v), *bounds
    if single:
        return math.nan, math.nan, math.nan
    se = math.sqrt(sum(statistics.variance(sample) / len(sample) for sample in samples)) / count
    margin = max(z * se, z**2 / (k + z**2))
    return se, max(p - margin, 0 if name == "mae" else -math.inf), p + margin


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("grouped", [False, True])
def test_every_figure_matches_the_method(policy, grouped):
    for seed in range(80):
        runs = random_runs(seed, failures=policy != "raise")
        confidence = [0.5, 0.95, 0.999][seed % 3]
        z = statistics.NormalDist().inv_cdf((1 + confidence) / 2)
        options = {"on_failure": policy, "scenario_groups": "scenario" if grouped else None}
        summary = summarize([Run(*run) for run in runs], confidence=confidence, **options)
        for name, expected in oracle.scores(runs, policy, grouped).items():
            samples = oracle.samples(name, runs, policy, grouped)
            value, *bar, n = astuple(summary[name])
            assert (repr(value), n) == (repr(expected), sum(map(len, samples)))
            wanted = [math.nan] * 3 if math.isnan(value) else textbook(name, samples, z)
            assert bar == pytest.approx(wanted, rel=1e-9, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("confidence", [0.01, 0.8, 0.95, 1 - 1e-12])
def test_pooled_rates_match_trade_study(confidence):
    for n in (1, 2, 3, 10, 38, 101):
        for hits in range(n + 1):
            ours = summarize(0, [1] * hits + [0] * (n - hits), confidence=confidence)["type_i_rate"]
            theirs = proportion_interval(hits, n, confidence=confidence)
            assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=1e-14)


@pytest.mark.parametrize("confidence", [1e-300, 1e-9, 0.95, math.nextafter(1, 0)])
def test_bounds_are_in_order_exactly(confidence):
    batches = [random_runs(seed) for seed in range(60)] + [[(1, 1, "a")] * n for n in range(1, 60)]
    for runs in batches:
        options = {"scenario_groups": "scenario", "on_failure": "penalize"}
        summary = summarize([Run(*run) for run in runs], confidence=confidence, **options)
        for each in (summary, *summary.scenarios.values()):
            for rate in (each[name] for name in RATES if not math.isnan(each[name].value)):
                assert 0 <= rate.low <= rate.value <= rate.high <= 1
                assert {type(figure) for figure in astuple(rate)[:4]} == {float}


@pytest.mark.parametrize("name", interval_coverage.DESIGNS)
def test_coverage_is_at_least_92_percent(name):
    assert interval_coverage.coverage(interval_coverage.DESIGNS[name], 1000) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("name", ["type_i_rate", "mae", "bias"])
def test_se_matches_the_spread_of_repeated_estimates(name):
    rng = Random(0)
    design = [(0, 2)] * 60 + [(0, 5)] * 25 + [(6, 9)] * 15  # (true rank, choices of selected)
    true = [rank for rank, _ in design]
    studies = ([int(choices * rng.random()) for _, choices in design] for _ in range(1000))
    estimates = [summarize(true, study, scenario_groups=design)[name] for study in studies]
    typical_se = math.sqrt(statistics.fmean(estimate.se**2 for estimate in estimates))
    spread = statistics.stdev(estimate.value for estimate in estimates)
    assert typical_se == pytest.approx(spread, rel=0.07)


def test_a_new_metric_needs_only_its_row(monkeypatch):
    mean = _formulas.Mean(lambda c: 3 * c.over, lambda c: 9 * c.over, lowest=0.0)
    row = _formulas.Metric(lambda c: 3 * c.over, "all", "lower", mean)
    monkeypatch.setitem(_formulas.METRICS, "thrice_over", row)
    summary = summarize(0, [0, 0, 3])
    assert summary["thrice_over"] == summary["mae"]
    assert "thrice_over" in RankSelectionScorer().minimize


@pytest.mark.parametrize("name", ["mae", "bias"])
def test_variances_keep_their_precision_near_the_limit(name):
    errors = [0, 1, 2, 5] * 250
    near_limit = summarize(0, [10**9 - error for error in errors])[name]
    assert near_limit.se == summarize(0, errors)[name].se > 0
