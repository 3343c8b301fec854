"""The standard error and the confidence interval of one metric."""

import math
from typing import NamedTuple

from .._formulas import Metric, Terms


class ErrorBar(NamedTuple):
    """The Monte Carlo error of a value."""

    se: float = math.nan
    low: float = math.nan
    high: float = math.nan


def error_bar(metric: Metric, value: float, terms: Terms, z: float) -> ErrorBar:
    """Return the error of a metric's value. `z` is the normal quantile of the interval."""
    if math.isnan(value):
        return ErrorBar()
    sums = terms.values()
    weight = len(sums) ** 2
    effective_runs = weight / math.fsum(1 / s.n for s in sums)
    has_spread = all(s.n > 1 for s in sums)

    # Each scenario's variance is a ratio of exact integers, so large ranks cannot cancel.
    if metric.mean is None:
        variance = math.fsum(s.total * (s.n - s.total) / s.n**3 for s in sums) / weight
        # Scenarios that are each all hits or all misses show no variance, but still prove little.
        runs = min(effective_runs, value * (1 - value) / variance) if variance else effective_runs
        return ErrorBar(math.sqrt(variance) if has_spread else math.nan, *_wilson(value, runs, z))

    if not has_spread:
        return ErrorBar()
    variances = ((s.n * s.squares - s.total**2) / (s.n**2 * (s.n - 1)) for s in sums)
    se = math.sqrt(math.fsum(variances) / weight)
    # The floor is Wilson's bound on the rate of an error that no run happened to show.
    margin = max(z * se, z**2 / (effective_runs + z**2))
    return ErrorBar(se, max(metric.mean.lowest, value - margin), value + margin)


def _wilson(rate: float, runs: float, z: float) -> tuple[float, float]:
    middle = (runs * rate + z**2 / 2) / (runs + z**2)
    half = z * math.sqrt(runs * rate * (1 - rate) + z**2 / 4) / (runs + z**2)
    # Rounding must not carry a bound past the rate, or out of [0, 1].
    return max(0.0, min(rate, middle - half)), min(1.0, max(rate, middle + half))
