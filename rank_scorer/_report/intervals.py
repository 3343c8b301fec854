"""Standard errors and confidence intervals.

H is the number of scenarios that have runs of a metric's kind, and z the two-sided normal quantile.
One scenario of n runs has the variance p(1 - p)/n for a rate, and s²/n for any other mean. Then
se = sqrt(Σ variance) / H, which is NaN if a scenario has a single run. Where runs share a
replicate, `replicates.widen` then replaces z.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate
from math import exp, fsum, hypot, inf, log, nan, sqrt
from typing import NamedTuple

from .._tally import RATE, Metric, Sums


class ErrorBar(NamedTuple):
    """The Monte Carlo error of a value."""

    se: float = nan
    low: float = nan
    high: float = nan


def error_bar(
    metric: Metric, value: float, scenarios: Collection[Sums], z: float, *, paired: bool = False
) -> ErrorBar:
    """Return the error of a value that is not NaN: one method's, or a mean difference of two."""
    if metric.bounds != RATE:
        bounds = (-inf, inf) if paired else metric.bounds
        return _mean_bar(value, scenarios, z, *bounds)
    if paired:
        return _mean_bar(value, scenarios, z, -1.0, 1.0, jump=1)
    return rate_bar(value, scenarios, z)


def rate_bar(value: float, scenarios: Collection[Sums], z: float) -> ErrorBar:
    """Give a rate Wilson's interval in one scenario, and a score interval over several."""
    se = nan
    if all(s.n > 1 for s in scenarios):
        variances = (s.total * (s.n - s.total) / s.n**3 for s in scenarios)
        se = sqrt(fsum(variances) / len(scenarios) ** 2)
    if len(scenarios) == 1:
        (only,) = scenarios
        low, high = _wilson(value, only.n, z)
    else:
        hits = _strata([(s.total, s.n) for s in scenarios])
        misses = _strata([(s.n - s.total, s.n) for s in scenarios])
        low = _score_bound(value, hits, z)
        high = 1 - _score_bound(1 - value, misses, z)
    # Rounding must not carry a bound past the rate, or out of [0, 1].
    return ErrorBar(se, max(0.0, min(value, low)), min(1.0, max(value, high)))


def _mean_bar(
    value: float, scenarios: Collection[Sums], z: float, low: float, high: float, jump: float = 0
) -> ErrorBar:
    """Give a mean of whole numbers y the interval value ± hypot(z·se, J·U), within two bounds.

    The second term allows for errors that no run happened to show:

        U = the largest z²·(j/H) / (n_1 + ... + n_j + z²), smallest n first     how often
        J = `jump`, or else 1 + Σ s² / Σ mean|y|, which is 1 if every y is 0     how large
    """
    if any(s.n == 1 for s in scenarios):
        return ErrorBar()
    H = len(scenarios)
    # n(n - 1)s² is an exact integer, so large ranks cannot cancel.
    spreads = [(s.n * s.squares - s.total**2, s.n) for s in scenarios]
    se = sqrt(fsum(spread / (n**2 * (n - 1)) for spread, n in spreads) / H**2)
    sizes = accumulate(sorted(s.n for s in scenarios))
    U = max(z**2 * (j / H) / (runs + z**2) for j, runs in enumerate(sizes, 1))
    if not jump:
        variance = fsum(spread / (n * (n - 1)) for spread, n in spreads)
        magnitude = fsum(s.absolute / s.n for s in scenarios)
        jump = 1 + variance / magnitude if magnitude else 1
    margin = hypot(z * se, jump * U)
    return ErrorBar(se, max(low, value - margin), min(high, value + margin))


def _wilson(p: float, n: int, z: float) -> tuple[float, float]:
    middle = (n * p + z**2 / 2) / (n + z**2)
    half = z * sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)
    return middle - half, middle + half


class _Stratum(NamedTuple):
    w: float  # The weight: 1/H for each scenario that it stands for.
    c: float  # The weight of one run.
    p: float  # The rate.
    n: int


def _strata(scenarios: Sequence[tuple[int, int]]) -> list[_Stratum]:
    """Group equal (hits, runs), which need computing once, and merge all single runs into one."""
    weight = 1 / len(scenarios)
    strata = [
        _Stratum(times * weight, weight / n, hits / n, n)
        for (hits, n), times in sorted(Counter(scenarios).items())
        if n > 1
    ]
    if singles := [hits for hits, n in scenarios if n == 1]:
        m = len(singles)
        strata.append(_Stratum(m * weight, weight, sum(singles) / m, m))
    return strata


class _Candidate(NamedTuple):
    log_t: float
    mean: float  # Σ w·q
    excess: float  # Σ w(p - q) - S - z·sqrt(W + D), which is positive where that mean is rejected.


def _score_test(log_t: float, value: float, strata: Sequence[_Stratum], z: float) -> _Candidate:
    """Test a mean rate below the one observed. The larger the multiplier t, the lower it is.

    With a = t·c:

        q = 2p / (1 + a + sqrt((1 - a)² + 4a(1 - p)))    each scenario's likeliest rate there
        W = Σ w·c·q(1 - q)                               the variance there
        D = Σ w·c·min(p, 2q)(1 - p) / max(n - 1, 1)      what small scenarios hide of it
        S = max(0, z² - 1)/6 · Σ w·c²·q(1 - q)·max(1 - 2q, 1/4) / W    skew, or 0 if W is

    D and S are this package's own corrections to the stratified score test.
    """
    t = exp(log_t)
    mean = W = D = third_moment = 0.0
    for w, c, p, n in strata:
        a = t * c
        q = 2 * p / (1 + a + sqrt((1 - a) ** 2 + 4 * a * (1 - p)))
        q = min(p, q)  # Rounding could leave it just above.
        mean += w * q
        W += w * c * q * (1 - q)
        D += w * c * min(p, 2 * q) * (1 - p) / max(n - 1, 1)
        third_moment += w * c * c * q * (1 - q) * max(1 - 2 * q, 1 / 4)
    S = max(0, z**2 - 1) / 6 * third_moment / W if W else 0
    drop = value - mean if W else 0  # With no variance, every q is still its p.
    return _Candidate(log_t, mean, drop - S - z * sqrt(W + D))


def _score_bound(value: float, strata: Sequence[_Stratum], z: float) -> float:
    """Return the mean rate at which `_score_test` starts to reject, or 0 if it never does."""
    if not z:
        return value
    least_t = z / sqrt(sum(s.w * s.c for s in strata))
    most_t = 1e4 * (1 + z**2) / min(s.c for s in strata)
    kept = _Candidate(log(least_t), value, 0.0)
    rejected = _score_test(log(most_t), value, strata, z)
    if rejected.excess <= 0:
        return 0.0
    # Bisect log t until the two ends are close, and then draw a line between them.
    for _ in range(60):
        if kept.mean - rejected.mean <= 1e-4 * min(rejected.mean, value - rejected.mean):
            break
        middle = _score_test((kept.log_t + rejected.log_t) / 2, value, strata, z)
        if middle.excess > 0:
            rejected = middle
        else:
            kept = middle
    share = kept.excess / (kept.excess - rejected.excess)
    return kept.mean + share * (rejected.mean - kept.mean)
