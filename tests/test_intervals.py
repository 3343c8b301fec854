"""Standard errors and confidence intervals."""

import math
import statistics
from dataclasses import astuple
from random import Random

import oracle
import pytest
import textbook
from oracle import POLICIES, RATES, random_runs
from simulation import interval_coverage
from trade_study import proportion_interval

from rank_scorer import Run, summarize
from rank_scorer._report.intervals import error_bar
from rank_scorer._tally import Sums, exact_mean
from rank_scorer.metrics import METRICS

# Each scenario's (false alarm rate, runs).
DESIGNS = {
    "unequal sizes": [(0.05, 200), (0.3, 8), (0.1, 30)],
    "rare events": [(0.002, 100), (0.01, 40), (0.005, 60)],
    "very different scenarios": [(0.01, 20), (0.5, 10), (0.99, 40)],
    "one run per scenario": [(0.04 * i, 1) for i in range(1, 13)],
}


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("grouped", [False, True])
def test_every_figure_matches_the_method(policy, grouped):
    for seed in range(80):
        runs = random_runs(seed, failures=policy != "raise")
        confidence = [0.5, 0.95, 0.999][seed % 3]
        z = statistics.NormalDist().inv_cdf((1 + confidence) / 2)
        options = {"on_failure": policy, "scenario_groups": "scenario" if grouped else None}
        options["metrics"] = oracle.METRICS
        summary = summarize([Run(*run) for run in runs], confidence=confidence, **options)
        for name, expected in oracle.scores(runs, policy, grouped).items():
            samples = oracle.samples(name, runs, policy, grouped)
            value, *bar, n = astuple(summary[name])
            assert (repr(value), n) == (repr(expected), sum(map(len, samples)))
            wanted = [math.nan] * 3 if math.isnan(value) else textbook.bar(name, samples, z)
            is_searched = name in RATES and len(samples) > 1  # The rest have a closed form.
            tolerances = [1e-12, *[1e-8 if is_searched else 1e-12] * 2]
            for ours, theirs, tolerance in zip(bar, wanted, tolerances, strict=True):
                assert ours == pytest.approx(theirs, rel=1e-9, abs=tolerance, nan_ok=True)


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
        options = {"scenario_groups": "scenario", "on_failure": "penalize", "metrics": RATES}
        summary = summarize([Run(*run) for run in runs], confidence=confidence, **options)
        for each in (summary, *summary.scenarios.values()):
            for rate in (each[name] for name in RATES if not math.isnan(each[name].value)):
                assert 0 <= rate.low <= rate.value <= rate.high <= 1
                assert {type(figure) for figure in astuple(rate)[:4]} == {float}


@pytest.mark.parametrize("name", DESIGNS)
def test_coverage_is_at_least_92_percent(name):
    assert interval_coverage.coverage(DESIGNS[name], 1000) >= 0.92


@pytest.mark.slow
@pytest.mark.no_cover
def test_rates_cover_random_designs():
    shares = [interval_coverage.measure(interval_coverage.RATES, i, 500)[0] for i in range(20)]
    assert min(shares) >= interval_coverage.floor(500)


@pytest.mark.parametrize("confidence", [0.3, 0.95, 0.99999])
def test_the_search_for_a_bound_is_precise_at_any_size(confidence):
    rng, z = Random(0), statistics.NormalDist().inv_cdf((1 + confidence) / 2)
    for _ in range(300):
        sizes = [
            round(10 ** rng.uniform(0, rng.choice([1, 3, 7]))) for _ in range(rng.randint(2, 6))
        ]
        share = rng.choice([0, 1, None])
        counts = [
            (rng.choice([0, 1, n, rng.randint(0, n)]) if share is None else share * n, n)
            for n in sizes
        ]
        sums = [Sums(n, hits, hits, hits) for hits, n in counts]
        value = exact_mean(dict(enumerate(sums)))
        _, low, high = error_bar(METRICS["over_rate"], value, sums, z)
        expected = textbook.score_interval(counts, z)
        for ours, theirs in zip((low, high), expected, strict=True):
            assert ours == pytest.approx(theirs, abs=1e-6 * abs(value - theirs) + 1e-13), counts


def test_bounds_do_not_depend_on_the_order_of_the_runs():
    for seed in range(30):
        runs = [Run(*run) for run in random_runs(seed, failures=False)]
        forward, back = (summarize(r, scenario_groups="scenario") for r in (runs, runs[::-1]))
        assert forward == back


@pytest.mark.slow
@pytest.mark.no_cover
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


@pytest.mark.parametrize("name", ["mae", "bias"])
def test_variances_keep_their_precision_near_the_limit(name):
    errors = [0, 1, 2, 5] * 250
    near_limit = summarize(0, [10**9 - error for error in errors])[name]
    assert near_limit.se == summarize(0, errors)[name].se > 0
