"""Widen the error bars of `intervals` where runs share a replicate, and so may be dependent.

Each of H scenarios has n runs with the mean score ȳ, of which replicate r has m that sum to T.
Σ is over the scenarios, and Σ_r over the replicates.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import chain
from math import expm1, fsum, nan, sqrt
from typing import NamedTuple

from .._tally import Sums, Terms
from .intervals import ErrorBar, rate_bar


class SharedError(NamedTuple):
    """A metric's error if the runs of a replicate may be dependent."""

    se: float = nan  # The cluster-robust (CR2) standard error.
    df: float = nan
    A: float = nan  # 1/runs, if the design is balanced.
    B: float = nan  # 1/replicates, likewise.
    unreplicated: Sequence[Hashable] = ()  # Scenarios with only one replicate leave all NaN.


def shared_error(terms: Terms) -> SharedError | None:
    """Return a metric's shared error, or None if it has no value or no two runs share a replicate.

    u_r = Σ (T - m·ȳ) / (H·sqrt(n(n - m)))     se = sqrt(Σ_r u²)
    """
    scenarios = terms.values()
    runs = [sums.n for sums in scenarios]
    if not all(runs) or len(set(_replicates(*scenarios))) in (0, sum(runs)):
        return None
    H = len(scenarios)
    unreplicated = []
    # The addends wait for fsum, to which their order makes no difference.
    u: dict[int, list[float]] = defaultdict(list)
    for label, sums in terms.items():
        n = sums.n
        for (m, T), replicates in _by_size_and_total(sums).items():
            if m == n:
                unreplicated.append(label)
                continue
            residual = (n * T - m * sums.total) / n  # T - m·ȳ. Large ranks cancel as integers.
            addend = residual / (H * sqrt(n * (n - m)))
            for r in replicates:
                u[r].append(addend)
    if unreplicated:
        return SharedError(unreplicated=unreplicated)
    se = sqrt(_sum_of_squares(map(fsum, u.values())))
    return SharedError(se, *_design_terms(scenarios))


def _design_terms(scenarios: Collection[Sums]) -> tuple[float, float, float]:
    """Return df, A and B, which do not depend on the scores.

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
    df = max(1, fsum(a.values()) ** 2 / _sum_of_squares(a.values()) - 1)
    A = fsum(1 / (H**2 * sums.n) for sums in scenarios)
    return df, A, _sum_of_squares(b.values())


def _replicates(*scenarios: Sums) -> Iterable[int]:
    """Return the replicate of each run."""
    return chain.from_iterable(own for sums in scenarios for own in sums.replicates.values())


def _by_size_and_total(sums: Sums) -> dict[tuple[int, int], list[int]]:
    """List a scenario's replicates under their m and T, since those share one addend."""
    if len(set(_replicates(sums))) == sums.n:  # As is usual, each has one run.
        return {(1, y): replicates for y, replicates in sums.replicates.items()}
    totals: dict[int, int] = defaultdict(int)
    for y, replicates in sums.replicates.items():
        for r in replicates:
            totals[r] += y
    alike = defaultdict(list)
    for r, m in Counter(_replicates(sums)).items():
        alike[m, totals[r]].append(r)
    return alike


def _sum_of_squares(values: Iterable[float]) -> float:
    return fsum(x * x for x in values)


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
    bar = bar_at(max(z, sqrt(dependent / independent)))
    return bar._replace(se=max(se, shared.se))


def floor_rate(bar: ErrorBar, scenarios: Iterable[Sums], z: float, shared: SharedError) -> ErrorBar:
    """Keep a few errors from earning one method's rate a better bound than none would.

    F is the `high` of the same runs with no hit, where z' = z·sqrt(B/A). Then `high` is at least F,
    and `low` at most 1 - F.
    """
    flawless = [Sums(sums.n) for sums in scenarios]
    F = rate_bar(0.0, flawless, z * sqrt(shared.B / shared.A)).high
    return ErrorBar(bar.se, min(bar.low, 1 - F), max(bar.high, F))


def student_quantile(z: float, df: float) -> float:
    """Return Wallace's approximation of the t that matches z. It errs wide from about 90% up."""
    return sqrt(df * expm1((z * (8 * df + 3) / (8 * df + 1)) ** 2 / df))
