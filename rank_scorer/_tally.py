"""Sums of scores, and their exact mean."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from itertools import chain, count, islice
from typing import Any, Literal

from ._input.columns import Chunk, chunk_size
from ._input.outcomes import Counted, count_outcomes
from ._input.request import Request
from ._input.twins import refuse_twins

RATE = (0.0, 1.0)  # The bounds of a metric whose score is 0 or 1.


@dataclass(frozen=True)
class Metric:
    """The mean of a whole-number score of (true, selected), over one kind of run."""

    score: Callable[[int, int], int]
    over: Literal["all", "null", "signal"]
    better: Literal["higher", "lower"] | None
    _: KW_ONLY
    bounds: tuple[float, float]  # Of the score. RATE brings the intervals of a rate.
    penalty: int | None  # A failed run's score under "penalize". None drops the run even so.
    droppable: bool = True  # If not, a failed run takes the penalty under "drop" as well.


@dataclass(slots=True)
class Sums:
    """One metric's scores y, summed over the n runs that count in one scenario."""

    n: int = 0
    total: int = 0  # The sum of y.
    absolute: int = 0  # The sum of |y|.
    squares: int = 0  # The sum of y².
    dropped: int = 0  # The runs of the metric's kind that do not count, because they failed.
    replicates: dict[int, list[int]] = field(default_factory=dict)  # Each run's, under its y.


@dataclass(slots=True)
class Scenario:
    """One method's runs in one scenario."""

    runs: int = 0  # Of every kind, failed or not.
    sums: dict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))  # By metric.


Scenarios = dict[Hashable, Scenario]  # By label, which is None if the runs are pooled.
Methods = dict[Hashable, Scenarios]  # By label, which is None outside `compare`.
Terms = dict[Hashable, Sums]  # One metric, in each scenario that has runs of its kind.
AllTerms = dict[str, Terms]  # By metric.
_Scores = dict[str, int | None]  # By metric. None drops the run.


@dataclass
class Tally:
    """Scores outcomes on some metrics, and sums the scores."""

    metrics: Mapping[str, Metric]
    request: Request
    unit: str = "run"  # Or "pair", whose outcome also has a baseline's selection.

    def _score_run(self, true: int, selected: int | None) -> _Scores:
        """Score a run on the metrics of its kind."""
        kind = "signal" if true else "null"
        scores: _Scores = {}
        for name, metric in self.metrics.items():
            if metric.over not in ("all", kind):
                continue
            if selected is not None:
                scores[name] = metric.score(true, selected)
            elif self.request.on_failure == "drop" and metric.droppable:
                scores[name] = None
            else:
                scores[name] = metric.penalty
        return scores

    def _score_pair(self, true: int, selected: int | None, baseline: int | None) -> _Scores:
        """Score a run less its baseline. The pair counts only if both do."""
        theirs = self._score_run(true, baseline)
        scores: _Scores = {}
        for name, y in self._score_run(true, selected).items():
            other = theirs[name]
            scores[name] = None if y is None or other is None else y - other
        return scores

    def read(self, chunks: Iterator[Chunk]) -> Methods:
        """Check one batch of runs, and sum their scores."""
        counted = (count_outcomes(chunk, self.request) for chunk in chunks)
        return self.by_method(chain.from_iterable(counted))

    def by_method(self, outcomes: Counted) -> Methods:
        """Sum the scores of each method and scenario, in order of first appearance."""
        methods: Methods = defaultdict(lambda: defaultdict(Scenario))
        score = lru_cache(256)(self._score_pair if self.unit == "pair" else self._score_run)
        with self.request:
            for (ranks, method, label), times, replicates in _merge(outcomes):
                scenario = methods[method][label]
                scenario.runs += times
                for name, y in score(*ranks).items():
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
            refuse_twins("by", methods)
            refuse_twins("scenario_groups", dict.fromkeys(chain(*methods.values())))
        return methods

    def terms(self, scenarios: Scenarios) -> AllTerms:
        """Gather each metric's sums from the scenarios."""
        terms: AllTerms = {name: {} for name in self.metrics}
        for label, scenario in scenarios.items():
            for name, sums in scenario.sums.items():
                terms[name][label] = sums
        return terms


def _merge(outcomes: Counted) -> Iterator[tuple[Any, int, Any]]:
    """Merge like outcomes, a bounded number at a time, and number their replicates."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    while True:
        counts: dict[Any, int] = defaultdict(int)
        replicates = defaultdict(list)
        for (ranks, method, label, replicate, _), times in islice(outcomes, chunk_size()):
            if replicate is None:
                counts[ranks, method, label] += times
            else:  # Such runs come one at a time.
                replicates[ranks, method, label].append(numbers[replicate])
        if not (counts or replicates):
            return
        for key, times in counts.items():
            yield key, times, None
        for key, own in replicates.items():
            yield key, len(own), own


def exact_mean(terms: Terms) -> float:
    """Average total / n over the scenarios in exact integers, rounding once at the end."""
    totals: dict[int, int] = defaultdict(int)
    for sums in terms.values():
        totals[sums.n] += sums.total
    if not totals or 0 in totals:
        return math.nan
    common = math.lcm(*totals)
    numerator = sum(total * (common // n) for n, total in totals.items())
    return numerator / (common * len(terms))
