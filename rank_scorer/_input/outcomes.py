"""Check the runs, and count those that are equal."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, repeat
from typing import Any, NamedTuple

from .batches import Request
from .columns import Chunk, chunk_size
from .containers import as_list
from .counting import count_distinct
from .values import as_label, as_selected_rank, as_true_rank, numbered, quote

Ranks = tuple[Any, ...]  # The true rank, the selected one or None, and in a pair the baseline's.


class Outcome(NamedTuple):
    """A checked run. A label is None if its option was not given."""

    ranks: Ranks
    method: Hashable
    scenario: Hashable


def count_outcomes(chunks: Iterator[Chunk], request: Request) -> Iterator[dict[Outcome, int]]:
    """Count equal outcomes, in order of first appearance and a bounded number at a time."""
    counts: dict[Outcome, int] = {}
    for chunk in chunks:
        columns, repeats = count_distinct(chunk.columns)
        try:
            outcomes = check_runs(chunk._replace(columns=columns), request)
            for outcome, times in zip(outcomes, repeats, strict=True):
                counts[outcome] = counts.get(outcome, 0) + times
        except (TypeError, ValueError):
            list(check_runs(chunk, request))  # Fail again, ungrouped, to give the run's own index.
            raise  # pragma: no cover
        if len(counts) > chunk_size(labelled=False):
            yield counts
            counts = {}
    yield counts


def check_runs(chunk: Chunk, request: Request) -> Iterator[Outcome]:
    """Check each run in turn. Every run of every call comes through here."""
    true, selected, *cells = map(as_list, chunk.columns)

    def labels(option: str) -> Iterator[Hashable]:
        parts = [part for part, owner in zip(cells, chunk.options, strict=True) if owner == option]
        return _map_once(partial(as_label, option), *parts) if parts else repeat(None)

    ranks = _map_once(partial(_as_ranks, request.on_failure), true, selected)
    return numbered(map(Outcome, ranks, labels("by"), labels("scenario_groups")), chunk.start)


def _map_once(check: Callable[..., Any], *columns: Any) -> Iterator[Any]:
    """Map a check over cells, and remember its answers if the cells can be hashed."""
    with suppress(TypeError, ValueError):
        set(chain(*columns))
        check = lru_cache(4096, typed=True)(check)  # Untyped, True would hide behind an equal 1.
    return map(check, *columns)


def _as_ranks(on_failure: str, true: object, selected: object) -> Ranks:
    ranks = as_true_rank(true), as_selected_rank(selected)
    if None in ranks and on_failure == "raise":
        raise ValueError(
            f"the method selected no rank ({quote(selected)}). Choose on_failure='drop' to score "
            "the answered runs, or on_failure='penalize' to count failures against the method"
        )
    return ranks
