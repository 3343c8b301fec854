"""Check the runs, and feed their outcomes to whatever accumulates them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from operator import is_
from typing import Any, NamedTuple, Protocol, TypeVar

from .batches import Batch
from .columns import Chunk
from .containers import as_list
from .counting import count_distinct
from .values import as_label, as_selected_rank, as_true_rank, collect, show


class Outcomes(NamedTuple):
    """Checked runs, as columns. A label is None if its option was not given."""

    true: Iterable[int]
    selected: Iterable[int | None]
    method: Iterable[Hashable]
    scenario: Iterable[Hashable]


class _Accumulator(Protocol):
    def add(self, true: int, selected: int | None, times: int) -> None: ...


_A = TypeVar("_A", bound=_Accumulator)


def tally(batch: Batch, new: Callable[[], _A]) -> dict[Hashable, dict[Hashable, _A]]:
    """Fill a `new()` accumulator for each method and scenario, in order of first appearance."""
    methods: dict[Hashable, dict[Hashable, _A]] = defaultdict(lambda: defaultdict(new))
    for chunk in nonempty(batch.chunks):
        outcomes, repeats = _distinct_outcomes(chunk, batch.request.on_failure)
        for true, selected, method, scenario, times in zip(*outcomes, repeats, strict=False):
            methods[method][scenario].add(true, selected, times)
    doubts = batch.request.doubts
    doubts.see_labels("by", methods)
    doubts.see_labels("scenario_groups", dict.fromkeys(chain(*methods.values())))
    doubts.warn()
    return methods


def nonempty(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Pass the chunks on, provided that there are any."""
    if (first := next(chunks, None)) is None:
        raise ValueError("there are no runs to score. Note that an iterator can be read only once")
    return chain([first], chunks)


def _distinct_outcomes(chunk: Chunk, on_failure: str) -> tuple[Outcomes, Iterable[int]]:
    try:
        columns, times = count_distinct(chunk.columns())
        return _check(Chunk.of(chunk.start, columns, chunk.labels), on_failure, _map_once), times
    except Exception:  # noqa: BLE001  A library may raise anything at a value that it cannot count.
        return check_in_order(chunk, on_failure), repeat(1)


def check_in_order(chunk: Chunk, on_failure: str) -> Outcomes:
    """Check a chunk's runs without grouping them."""
    chunk = Chunk.of(chunk.start, list(map(as_list, chunk.columns())), chunk.labels)
    with suppress(TypeError, ValueError):
        return _check(chunk, on_failure, _map_once)
    # Go run by run, to name the first bad one, or to read a value that cannot be hashed.
    runs = collect(zip(*_check(chunk, on_failure, map), strict=False), chunk.start)
    return Outcomes(*zip(*runs, strict=True))


def _check(chunk: Chunk, on_failure: str, apply: Callable[..., Iterable[Any]]) -> Outcomes:
    """Check each column. `apply` maps a check over values."""

    def labels(option: str) -> Iterable[Hashable]:
        if not (parts := chunk.labels.get(option)):
            return repeat(None)
        values = parts[0] if len(parts) == 1 else list(zip(*parts, strict=True))
        return apply(partial(as_label, option), values)

    return Outcomes(
        true=apply(as_true_rank, chunk.true),
        selected=apply(_as_answer if on_failure == "raise" else as_selected_rank, chunk.selected),
        method=labels("by"),
        scenario=labels("scenario_groups"),
    )


def _map_once(check: Callable[[Any], Any], values: Sequence[Any]) -> Iterable[Any]:
    """Map a check over values, calling it at once and only for those that are distinct."""
    if len(set(map(type, values))) > 1:  # True would hide behind an equal 1.
        return [check(value) for value in values]
    distinct = set(values)
    results = list(map(check, distinct))
    if all(map(is_, distinct, results)):
        return values
    return map(dict(zip(distinct, results, strict=True)).__getitem__, values)


def _as_answer(value: object) -> int:
    if (rank := as_selected_rank(value)) is None:
        raise ValueError(
            f"the method selected no rank ({show(value)}). Choose on_failure='drop' to score "
            "the answered runs, or on_failure='penalize' to count failures against the method"
        )
    return rank
