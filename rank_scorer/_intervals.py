"""The standard error and the confidence interval of one metric."""

import math

from ._tally import Scenarios
from .metrics import _mean, _Terms


def error_bar(
    name: str, terms: _Terms, scenarios: Scenarios, z: float
) -> tuple[float, float, float, float]:
    """Return the value, se, low and high. `z` is the normal quantile of the interval."""
    value = _mean(terms)
    if math.isnan(value):
        return math.nan, math.nan, math.nan, math.nan
    weight = len(terms) ** 2
    effective_runs = weight / math.fsum(1 / n for _, n in terms.values())
    has_spread = all(n > 1 for _, n in terms.values())

    # Each scenario's variance is a ratio of exact integers, so large ranks cannot cancel.
    if name not in ("mae", "bias"):
        variance = math.fsum(hits * (n - hits) / n**3 for hits, n in terms.values()) / weight
        # Scenarios that are each all hits or all misses show no variance, but still prove little.
        runs = min(effective_runs, value * (1 - value) / variance) if variance else effective_runs
        return value, math.sqrt(variance) if has_spread else math.nan, *_wilson(value, runs, z)

    if not has_spread:
        return value, math.nan, math.nan, math.nan
    variances = (
        (n * scenarios[label].squared_error - total**2) / (n**2 * (n - 1))
        for label, (total, n) in terms.items()
    )
    se = math.sqrt(math.fsum(variances) / weight)
    # The floor is Wilson's bound on the rate of an error that no run happened to show.
    margin = max(z * se, z**2 / (effective_runs + z**2))
    low = max(0.0, value - margin) if name == "mae" else value - margin
    return value, se, low, value + margin


def _wilson(rate: float, runs: float, z: float) -> tuple[float, float]:
    middle = (runs * rate + z**2 / 2) / (runs + z**2)
    half = z * math.sqrt(runs * rate * (1 - rate) + z**2 / 4) / (runs + z**2)
    # Rounding must not carry a bound past the rate, or out of [0, 1].
    return max(0.0, min(rate, middle - half)), min(1.0, max(rate, middle + half))
