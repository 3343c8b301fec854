"""What each metric is: the counts that it reads, its row in one table, and the exact mean."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["all", "null", "signal"]


@dataclass(slots=True)
class Sums:
    """One metric's whole-number scores y, summed over the n runs that count in one scenario."""

    n: int = 0
    total: int = 0  # The sum of y.
    absolute: int = 0  # The sum of |y|.
    squares: int = 0  # The sum of y².

    def add(self, y: int, times: int) -> None:
        """Count a score that occurred `times` times."""
        self.n += times
        self.total += times * y
        self.absolute += times * abs(y)
        self.squares += times * y * y


@dataclass(slots=True)
class Counts:
    """All that the metrics need to know about the runs of one scenario."""

    null: int = 0
    signal: int = 0
    null_failed: int = 0
    signal_failed: int = 0
    exact: int = 0
    over: int = 0
    under: int = 0
    false_alarms: int = 0
    excess: int = 0  # The sum of selected - true, where that is positive.
    shortfall: int = 0  # The sum of true - selected, where that is positive.
    squared_error: int = 0

    def add(self, true: int, selected: int | None, times: int) -> None:
        """Count an outcome that occurred `times` times."""
        if true:
            self.signal += times
        else:
            self.null += times
        if selected is None:
            self.signal_failed += times if true else 0
            self.null_failed += 0 if true else times
        elif selected > true:
            error = selected - true
            self.over += times
            self.false_alarms += 0 if true else times
            self.excess += times * error
            self.squared_error += times * error * error
        elif selected < true:
            error = true - selected
            self.under += times
            self.shortfall += times * error
            self.squared_error += times * error * error
        else:
            self.exact += times

    def among(self, kind: Kind) -> tuple[int, int]:
        """Return the number of runs of a kind, and how many of them failed."""
        if kind == "null":
            return self.null, self.null_failed
        if kind == "signal":
            return self.signal, self.signal_failed
        return self.null + self.signal, self.null_failed + self.signal_failed

    def sums(self, name: str, on_failure: str) -> Sums | None:
        """Sum a metric's scores, or return None if no run is of its kind."""
        metric = METRICS[name]
        runs, failed = self.among(metric.over)
        if not runs:
            return None
        total = absolute = squares = metric.total(self)
        if metric.mean:
            absolute, squares = metric.mean.absolute(self), metric.mean.squares(self)
        sums = Sums(runs - failed, total, absolute, squares)
        if on_failure in metric.penalty:
            sums.add(metric.penalty[on_failure], failed)
        return sums


class Mean(NamedTuple):
    """What the interval needs to know of a metric whose scores y are not just 0 or 1."""

    absolute: Callable[[Counts], int]  # The sum of |y|.
    squares: Callable[[Counts], int]  # The sum of y².
    lowest: float


class Metric(NamedTuple):
    """The mean of a score over one kind of run."""

    total: Callable[[Counts], int]  # The sum of the scores of the answered runs.
    over: Kind
    better: Literal["higher", "lower"] | None
    mean: Mean | None  # None for a rate.
    penalty: Mapping[str, int] = {}  # A failed run's score, by policy. Otherwise it drops out.
    default_under: tuple[str, ...] = ("raise", "drop", "penalize")


def _absolute_error(counts: Counts) -> int:
    return counts.excess + counts.shortfall


RATE = None
METRICS = {
    "exact_rate": Metric(lambda c: c.exact, "all", "higher", RATE, penalty={"penalize": 0}),
    "mae": Metric(
        _absolute_error, "all", "lower", Mean(_absolute_error, lambda c: c.squared_error, 0.0)
    ),
    "over_rate": Metric(lambda c: c.over, "all", "lower", RATE),
    "under_rate": Metric(lambda c: c.under, "all", "lower", RATE),
    "type_i_rate": Metric(lambda c: c.false_alarms, "null", "lower", RATE, penalty={"penalize": 1}),
    "power_rate": Metric(
        lambda c: c.signal - c.signal_failed - c.under,
        "signal",
        "higher",
        RATE,
        penalty={"penalize": 0},
    ),
    "bias": Metric(
        lambda c: c.excess - c.shortfall,
        "all",
        None,
        Mean(_absolute_error, lambda c: c.squared_error, -math.inf),
        default_under=(),
    ),
    "failure_rate": Metric(
        lambda c: 0,
        "all",
        "lower",
        RATE,
        penalty={"drop": 1, "penalize": 1},
        default_under=("drop", "penalize"),
    ),
}


class Gaps:
    """One scenario's pairs of runs on the same data, scored as a method minus its baseline."""

    def __init__(self, on_failure: str) -> None:
        self._on_failure = on_failure
        self._pairs = Counts()  # A pair has failed if either of its runs has.
        self._sums: dict[str, Sums] = defaultdict(Sums)

    def add(self, true: int, selected: int | None, baseline: int | None, times: int) -> None:
        """Count a pair of outcomes, in each metric in which both count."""
        self._pairs.add(true, None if baseline is None else selected, times)
        ours = _scores(true, selected, self._on_failure)
        theirs = _scores(true, baseline, self._on_failure)
        for name in ours.keys() & theirs.keys():
            self._sums[name].add(ours[name] - theirs[name], times)

    def among(self, kind: Kind) -> tuple[int, int]:
        """Return the number of pairs of a kind, and how many of them have a failed run."""
        return self._pairs.among(kind)

    def sums(self, name: str, on_failure: str) -> Sums | None:
        """Sum a metric's differences, or return None if no pair is of its kind."""
        return self._sums[name] if self._pairs.sums(name, on_failure) else None


@lru_cache(1024)
def _scores(true: int, selected: int | None, on_failure: str) -> dict[str, int]:
    """Score one run on each metric in which it counts."""
    counts = Counts()
    counts.add(true, selected, 1)
    each = ((name, counts.sums(name, on_failure)) for name in METRICS)
    return {name: sums.total for name, sums in each if sums and sums.n}


Scenarios = Mapping[Hashable, Counts | Gaps]  # By label, which is None for pooled runs.
Terms = dict[Hashable, Sums]  # A metric in each scenario that has runs of its kind.


def terms_of(name: str, scenarios: Scenarios, on_failure: str) -> Terms:
    """Sum a metric's scores in each scenario. n is 0 where all its runs were dropped."""
    terms = {}
    for label, counts in scenarios.items():
        if sums := counts.sums(name, on_failure):
            terms[label] = sums
    return terms


def exact_mean(terms: Terms) -> float:
    """Average total / n over the scenarios in exact integers, rounding once at the end."""
    totals: dict[int, int] = defaultdict(int)
    for sums in terms.values():
        totals[sums.n] += sums.total
    if not totals or 0 in totals:
        return math.nan
    common = math.lcm(*totals)
    return sum(total * (common // n) for n, total in totals.items()) / (common * len(terms))
