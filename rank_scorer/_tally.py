"""Check the runs and reduce them to integer counts per scenario."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ._arrays import Distinct, as_list, count_arrays
from ._inputs import Batch
from .runs import _as_label, _as_rank, _as_true_rank, _check_each, _show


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
            self.over += times
            self.false_alarms += 0 if true else times
            self.excess += times * (error := selected - true)
            self.squared_error += times * error * error
        elif selected < true:
            self.under += times
            self.shortfall += times * (error := true - selected)
            self.squared_error += times * error * error
        else:
            self.exact += times

    def among(self, kind: str) -> tuple[int, int]:
        """Return the number of "null", "signal" or "all" runs, and how many of them failed."""
        if kind == "null":
            return self.null, self.null_failed
        if kind == "signal":
            return self.signal, self.signal_failed
        return self.null + self.signal, self.null_failed + self.signal_failed


Scenarios = dict[Hashable, Counts]


def tally(batch: Batch, on_failure: str) -> dict[Hashable, Scenarios]:
    """Count by method, then by scenario, in order of first appearance. None is "not grouped"."""
    methods: dict[Hashable, Scenarios] = defaultdict(lambda: defaultdict(Counts))
    chunks, options = batch
    split = options.count("by")

    def counts_for(parts: tuple[Any, ...]) -> Counts:
        return methods[_label(parts[:split], "by")][_label(parts[split:], "scenario_groups")]

    def as_selected(value: object) -> int | None:
        if (rank := _as_rank(value, "selected")) is None and on_failure == "raise":
            raise ValueError(
                f"the method selected no rank ({_show(value)}). Choose on_failure='drop' to score "
                "the answered runs, or on_failure='penalize' to count failures against the method"
            )
        return rank

    def check_run(run: tuple[Any, ...]) -> tuple[int, int | None, Counts, int]:
        return _as_true_rank(run[0]), as_selected(run[1]), counts_for(run[2:]), 1

    for start, columns in chunks:
        outcomes: Iterable[tuple[int, int | None, Counts, int]]
        try:
            (trues, selections, *labels), repeats = count_arrays(columns) or _count(columns)
            parts = list(zip(*labels, strict=True)) or [()] * len(repeats)
            ranks = _map_once(_as_true_rank, trues), _map_once(as_selected, selections)
            outcomes = zip(*ranks, _map_once(counts_for, parts), repeats, strict=True)
        except (TypeError, ValueError):
            # Go run by run, to name the bad one, or to read a value that cannot be hashed.
            outcomes = _check_each(check_run, zip(*map(as_list, columns), strict=True), start)
        for true, selected, counts, times in outcomes:
            counts.add(true, selected, times)
    if not methods:
        raise ValueError("there are no runs to score. Note that an iterator can be read only once")
    return methods


def _label(parts: tuple[Any, ...], option: str) -> Hashable:
    return _as_label(parts[0] if len(parts) == 1 else parts, option) if parts else None


def _count(columns: Sequence[Any]) -> Distinct:
    """Group equal runs, with no Python call per run."""
    columns = [as_list(column) for column in columns]
    mixed = [ranks for ranks in columns[:2] if list(map(type, ranks)).count(int) < len(ranks)]
    for ranks in mixed:
        # True would hide behind an equal 1, so a value of each type is checked on its own.
        for sample in dict(zip(map(type, ranks), ranks, strict=True)).values():
            _as_rank(sample, "selected")
    if len(columns) == 2 and not mixed:
        # Two ranks that fit a byte each make one integer, which is counted faster than a tuple.
        with suppress(ValueError):
            packed = bytearray(2 * len(columns[0]))
            packed[0::2], packed[1::2] = columns
            keys = Counter(memoryview(packed).cast("H"))
            distinct = array("H", keys).tobytes()
            return [distinct[0::2], distinct[1::2]], list(keys.values())
    rows = Counter(zip(*columns, strict=True))
    return list(zip(*rows, strict=True)), list(rows.values())


def _map_once(function: Callable[[Any], Any], values: Sequence[Any]) -> Iterator[Any]:
    """Map a function over values, calling it at once and only once for each distinct value."""
    results = {value: function(value) for value in dict.fromkeys(values)}
    return map(results.__getitem__, values)
