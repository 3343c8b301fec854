"""Standard errors and confidence intervals.

H is the number of scenarios that have runs of a metric's kind, and z the two-sided normal quantile.
One scenario of n runs has the variance p(1 - p)/n for a rate, and s²/n for any other mean. Then
se = sqrt(Σ variance) / H, which is NaN if a scenario has a single run. Where runs share a
replicate, `widen` then replaces z.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from .._tally import Metric, Sums, Terms


class ErrorBar(NamedTuple):
    """The Monte Carlo error of a value."""

    se: float = math.nan
    low: float = math.nan
    high: float = math.nan


def error_bar(metric: Metric, value: float, scenarios: Collection[Sums], z: float) -> ErrorBar:
    """Return the error of one method's metric, whose value is not NaN."""
    if metric.bounds:
        return _mean_bar(value, scenarios, z, *metric.bounds)
    return _rate_bar(value, scenarios, z)


def _rate_bar(value: float, scenarios: Collection[Sums], z: float) -> ErrorBar:
    se = math.nan
    if all(s.n > 1 for s in scenarios):
        variances = (s.total * (s.n - s.total) / s.n**3 for s in scenarios)
        se = math.sqrt(math.fsum(variances) / len(scenarios) ** 2)
    if len(scenarios) == 1:
        low, high = _wilson(value, sum(s.n for s in scenarios), z)
    else:
        low = _score_bound(value, _strata([(s.total, s.n) for s in scenarios]), z)
        high = 1 - _score_bound(1 - value, _strata([(s.n - s.total, s.n) for s in scenarios]), z)
    # Rounding must not carry a bound past the rate, or out of [0, 1].
    return ErrorBar(se, max(0.0, min(value, low)), min(1.0, max(value, high)))


def paired_bar(metric: Metric, value: float, scenarios: Collection[Sums], z: float) -> ErrorBar:
    """Return the error of a mean difference between two methods' scores."""
    if metric.bounds:
        return _mean_bar(value, scenarios, z, -math.inf, math.inf)
    return _mean_bar(value, scenarios, z, -1.0, 1.0, jump=1)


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
    count = len(scenarios)
    # n(n - 1)s² is an exact integer, so large ranks cannot cancel.
    spreads = [(s.n * s.squares - s.total**2, s.n) for s in scenarios]
    se = math.sqrt(math.fsum(spread / (n**2 * (n - 1)) for spread, n in spreads) / count**2)
    sizes = accumulate(sorted(s.n for s in scenarios))
    unseen = max(z**2 * (j / count) / (runs + z**2) for j, runs in enumerate(sizes, 1))
    if not jump:
        variance = math.fsum(spread / (n * (n - 1)) for spread, n in spreads)
        magnitude = math.fsum(s.absolute / s.n for s in scenarios)
        jump = 1 + variance / magnitude if magnitude else 1
    margin = math.hypot(z * se, jump * unseen)
    return ErrorBar(se, max(low, value - margin), min(high, value + margin))


class SharedError(NamedTuple):
    """A metric's error if the runs of a replicate may be dependent. See `shared_error`."""

    se: float = math.nan  # The cluster-robust (CR2) standard error.
    df: float = math.nan
    A: float = math.nan  # 1/runs, if the design is balanced.
    B: float = math.nan  # 1/replicates, likewise.
    lone: Sequence[Hashable] = ()  # The scenarios with only one replicate, which leave all NaN.


def shared_error(terms: Terms) -> SharedError | None:
    """Return a metric's shared error, or None if it has no value or no two runs share a replicate.

    If a scenario has n runs with the mean score ȳ, of which replicate r has m that sum to T, then
    with each unmarked sum over the scenarios:

        u_r = Σ (T - m·ȳ) / (H·sqrt(n(n - m)))     se = sqrt(Σ_r u²)
    """
    scenarios = terms.values()
    if not (all(sums.n for sums in scenarios) and _is_any_replicate_shared(scenarios)):
        return None
    if lone := [label for label, sums in terms.items() if len(set(_replicates(sums))) == 1]:
        return SharedError(lone=lone)
    H = len(scenarios)
    u = defaultdict(list)  # The addends wait for fsum, to which their order makes no difference.
    for sums in scenarios:
        n = sums.n
        for r, m, T in _replicate_totals(sums):
            # Above and below are multiplied by n, so that large ranks cancel as exact integers.
            u[r].append((n * T - m * sums.total) / (H * math.sqrt(n * n * n * (n - m))))
    se = math.sqrt(_sum_of_squares(map(math.fsum, u.values())))
    return SharedError(se, *_design_terms(scenarios))


def _design_terms(scenarios: Collection[Sums]) -> tuple[float, float, float]:
    """Return df, A and B, which do not depend on the scores. The symbols are `shared_error`'s.

    a_r = Σ m/n²          df = max(1, (Σ_r a)² / Σ_r a² - 1)
    b_r = Σ m/(H·n)       B = Σ_r b²
    A = Σ 1/(H²·n)
    """
    H = len(scenarios)
    # Scenarios of one size are counted together, so that every sum has a fixed order.
    by_size: dict[int, Counter[int]] = defaultdict(Counter)
    for sums in scenarios:
        by_size[sums.n].update(_replicates(sums))
    a: dict[int, float] = defaultdict(float)
    b: dict[int, float] = defaultdict(float)
    for n in sorted(by_size):
        for r, m in by_size[n].items():
            a[r] += m / (n * n)
            b[r] += m / (H * n)
    df = max(1, math.fsum(a.values()) ** 2 / _sum_of_squares(a.values()) - 1)
    A = math.fsum(1 / (H**2 * sums.n) for sums in scenarios)
    return df, A, _sum_of_squares(b.values())


def _replicates(sums: Sums) -> Iterable[int]:
    return chain(*sums.replicates.values())


def _is_any_replicate_shared(scenarios: Iterable[Sums]) -> bool:
    replicates = list(chain.from_iterable(map(_replicates, scenarios)))
    return len(set(replicates)) < len(replicates)


def _replicate_totals(sums: Sums) -> Iterable[tuple[int, int, int]]:
    """Return each replicate of a scenario, its number of runs, and the sum of their scores."""
    runs = Counter(_replicates(sums))
    totals = dict.fromkeys(runs, 0)
    for y, replicates in sums.replicates.items():
        if y:
            for r in replicates:
                totals[r] += y
    return zip(runs, runs.values(), totals.values(), strict=True)


def _sum_of_squares(values: Iterable[float]) -> float:
    return math.fsum(x * x for x in values)


def widen(bar_at: Callable[[float], ErrorBar], z: float, shared: SharedError) -> ErrorBar:
    """Return an error bar with the larger of the two se, and with z' in place of z.

        z' = max(z, sqrt((t²·shared² + z²·A·B) / (se² + A²)))

    The terms in A stand for one more error than was seen. It adds A² to the variance if it comes
    alone, and A·B if its whole replicate errs with it. So with many errors z' is t·shared/se, and
    with none the study is worth its replicates and not its runs.
    """
    se = bar_at(z).se
    t = student_quantile(z, shared.df)
    dependent = t**2 * shared.se**2 + z**2 * shared.A * shared.B
    independent = se**2 + shared.A**2
    bar = bar_at(max(z, math.sqrt(dependent / independent)))
    return bar._replace(se=max(se, shared.se))


def floor_rate(bar: ErrorBar, scenarios: Iterable[Sums], z: float, shared: SharedError) -> ErrorBar:
    """Keep a few errors from earning one method's rate a better bound than none would.

    F is the `high` of the same runs with no hit, where z' = z·sqrt(B/A). Then `high` is at least F,
    and `low` at most 1 - F.
    """
    flawless = [Sums(sums.n) for sums in scenarios]
    F = _rate_bar(0.0, flawless, z * math.sqrt(shared.B / shared.A)).high
    return ErrorBar(bar.se, min(bar.low, 1 - F), max(bar.high, F))


def student_quantile(z: float, df: float) -> float:
    """Return Wallace's approximation of the t that matches z, which errs wide."""
    return math.sqrt(df * math.expm1((z * (8 * df + 3) / (8 * df + 1)) ** 2 / df))


def _wilson(p: float, n: int, z: float) -> tuple[float, float]:
    middle = (n * p + z**2 / 2) / (n + z**2)
    half = z * math.sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)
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


class _Trial(NamedTuple):
    log_t: float
    mean: float  # Σ w·q
    excess: float  # Σ w(p - q) - S - z·sqrt(W + D), which is positive where that mean is rejected.


def _score_test(log_t: float, value: float, strata: Sequence[_Stratum], z: float) -> _Trial:
    """Test a mean rate below the one observed. The larger the multiplier t, the lower it is.

    With a = t·c:

        q = 2p / (1 + a + sqrt((1 - a)² + 4a(1 - p)))    each scenario's likeliest rate there
        W = Σ w·c·q(1 - q)                               the variance there
        D = Σ w·c·min(p, 2q)(1 - p) / max(n - 1, 1)      what small scenarios hide of it
        S = max(0, z² - 1)/6 · Σ w·c²·q(1 - q)·max(1 - 2q, 1/4) / W    skew, or 0 if W is

    D and S are this package's own corrections to the stratified score test.
    """
    t = math.exp(log_t)
    mean = variance = hidden = third_moment = 0.0
    for w, c, p, n in strata:
        a = t * c
        q = min(p, 2 * p / (1 + a + math.sqrt((1 - a) ** 2 + 4 * a * (1 - p))))  # Despite rounding.
        mean += w * q
        variance += w * c * q * (1 - q)
        hidden += w * c * min(p, 2 * q) * (1 - p) / max(n - 1, 1)
        third_moment += w * c * c * q * (1 - q) * max(1 - 2 * q, 1 / 4)
    skew = max(0, z**2 - 1) / 6 * third_moment / variance if variance else 0
    drop = value - mean if variance else 0  # With no variance, every q is still its p.
    return _Trial(log_t, mean, drop - skew - z * math.sqrt(variance + hidden))


def _score_bound(value: float, strata: Sequence[_Stratum], z: float) -> float:
    """Return the mean rate at which `_score_test` starts to reject, or 0 if it never does."""
    if not z:
        return value
    kept = _Trial(math.log(z / math.sqrt(sum(s.w * s.c for s in strata))), value, 0.0)
    rejected = _score_test(math.log(1e4 * (1 + z**2) / min(s.c for s in strata)), value, strata, z)
    if rejected.excess <= 0:
        return 0.0
    # Bisect log t until the two ends are close, and then draw a line between them.
    for _ in range(60):
        if kept.mean - rejected.mean <= 1e-4 * min(rejected.mean, value - rejected.mean):
            break
        middle = _score_test((kept.log_t + rejected.log_t) / 2, value, strata, z)
        kept, rejected = (kept, middle) if middle.excess > 0 else (middle, rejected)
    share = kept.excess / (kept.excess - rejected.excess)
    return kept.mean + share * (rejected.mean - kept.mean)
