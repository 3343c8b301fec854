"""Sums of scores, and their exact mean."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from ._input.batches import Request
from ._input.columns import chunk_size
from ._input.outcomes import Outcome, Ranks


class Metric(NamedTuple):
    """The mean of a whole-number score of (true, selected), over one kind of run."""

    score: Callable[[int, int], int]
    over: Literal["all", "null", "signal"]
    better: Literal["higher", "lower"] | None
    penalty: Mapping[str, int] = {}  # A failed run's score, by policy. Otherwise it is dropped.
    bounds: tuple[float, float] | None = None  # Given unless it is a rate, which scores 0 or 1.
    hidden_under: tuple[str, ...] = ()  # The policies under which it must be asked for.


@dataclass(slots=True)
class Sums:
    """One metric's scores y, summed over the n runs that count in one scenario."""

    n: int = 0
    total: int = 0  # The sum of y.
    absolute: int = 0  # The sum of |y|.
    squares: int = 0  # The sum of y².
    dropped: int = 0  # The runs of the metric's kind that do not count, because they failed.
    replicates: dict[int, list[int]] = field(default_factory=dict)  # Those of the runs, by y.


@dataclass(slots=True)
class Scenario:
    """One method's runs in one scenario."""

    runs: int = 0  # Of every kind, failed or not.
    sums: dict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))  # By metric.


Scenarios = dict[Hashable, Scenario]  # By label, which is None if the runs are pooled.
Terms = dict[Hashable, Sums]  # One metric, in each scenario that has runs of its kind.


class Tally:
    """Scores outcomes on some metrics, and sums the scores."""

    def __init__(self, metrics: Mapping[str, Metric], request: Request) -> None:
        self.metrics, self.request = metrics, request

    def _scores(self, ranks: Ranks) -> dict[str, Any]:
        """Score a run, less its baseline if any, on the metrics of its kind. None drops it."""
        true, selected, *baseline = ranks
        if baseline:
            ours, theirs = self._scores((true, selected)), self._scores((true, *baseline))
            return {m: None if None in (y, theirs[m]) else y - theirs[m] for m, y in ours.items()}
        kinds, policy = ("all", "signal" if true else "null"), self.request.on_failure
        return {
            name: metric.penalty.get(policy) if selected is None else metric.score(true, selected)
            for name, metric in self.metrics.items()
            if metric.over in kinds
        }

    def by_method(self, outcomes: Iterator[tuple[Outcome, int]]) -> dict[Hashable, Scenarios]:
        """Sum the scores of each method and scenario, in order of first appearance."""
        methods: dict[Hashable, Scenarios] = defaultdict(lambda: defaultdict(Scenario))
        scores = lru_cache(256)(self._scores)
        for (ranks, method, label), times, replicates in _merge(outcomes):
            scenario = methods[method][label]
            scenario.runs += times
            for name, y in scores(ranks).items():
                sums = scenario.sums[name]
                if y is None:
                    sums.dropped += times
                    continue
                sums.n += times
                if y:
                    sums.total += times * y
                    sums.absolute += times * abs(y)
                    sums.squares += times * y * y
                if replicates:
                    sums.replicates.setdefault(y, []).extend(replicates)
        self.request.doubts.warn(methods)
        return methods

    def terms(self, scenarios: Scenarios) -> dict[str, Terms]:
        """Gather each metric's sums from the scenarios."""
        return {
            name: {label: own.sums[name] for label, own in scenarios.items() if name in own.sums}
            for name in self.metrics
        }


def _merge(outcomes: Iterator[tuple[Outcome, int]]) -> Iterator[tuple[Any, int, Any]]:
    """Merge like outcomes, a bounded number at a time, and number their replicates."""
    numbers: dict[Hashable, int] = {}
    size = chunk_size(labelled=False)
    while True:
        counts: dict[Any, int] = defaultdict(int)
        shared: dict[Any, list[int]] = defaultdict(list)
        for (ranks, method, label, replicate), times in islice(outcomes, size):
            counts[key := (ranks, method, label)] += times
            if replicate is not None:
                shared[key] += [numbers.setdefault(replicate, len(numbers))] * times
        if not counts:
            return
        yield from zip(counts, counts.values(), map(shared.get, counts), strict=True)


def exact_mean(terms: Terms) -> float:
    """Average total / n over the scenarios in exact integers, rounding once at the end."""
    totals: dict[int, int] = defaultdict(int)
    for sums in terms.values():
        totals[sums.n] += sums.total
    if not totals or 0 in totals:
        return math.nan
    common = math.lcm(*totals)
    return sum(total * (common // n) for n, total in totals.items()) / (common * len(terms))
