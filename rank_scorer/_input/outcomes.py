"""Check the runs, and count those that are equal."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, repeat
from numbers import Real
from typing import Any

from .columns import Chunk
from .containers import as_list
from .counting import count_distinct
from .request import Request
from .values import as_label, as_selected_rank, as_true_rank, numbered, quote

Ranks = tuple[Any, ...]  # The true rank, the selected one or None, and in a pair the baseline's.
_PLAIN = (Real, str, type(None))


# A checked run: its ranks, then its label for each of these options, or None if that was not given.
# A named tuple would take longer to make than the run takes to check.
_LABEL_OPTIONS = ("by", "scenario_groups", "replicate", "pair_by")
Outcome = tuple[Ranks, Hashable, Hashable, Hashable, Hashable]
Counted = Iterator[tuple[Outcome, int]]  # Each with the number of runs that it stands for.


def count_outcomes(chunk: Chunk, request: Request) -> Counted:
    """Return the distinct outcomes of a chunk. Runs with a replicate are not grouped."""
    # A library may raise anything at a cell that it cannot count. And a bad run must be found
    # ungrouped, to be given its own index.
    with suppress(Exception):
        if "replicate" not in chunk.options and (distinct := count_distinct(chunk.columns)):
            outcomes = list(check_runs(chunk._replace(columns=distinct.columns), request))
            return zip(outcomes, distinct.times, strict=True)
    return zip(check_runs(chunk, request), repeat(1))


def check_runs(chunk: Chunk, request: Request) -> Iterator[Outcome]:
    """Check each run in turn. Every run of every call comes through here."""
    true, selected, *cells = [as_list(column) for column in chunk.columns]

    def labels(option: str) -> Iterator[Hashable]:
        parts = [part for part, owner in zip(cells, chunk.options, strict=True) if owner == option]
        if not parts:
            return repeat(None)
        return _map_cached(partial(as_label, option), *parts)

    # Answers are kept between calls, so not for values that could change, as a tensor could.
    kinds = set(map(type, chain(true, selected)))
    is_plain = all(issubclass(kind, _PLAIN) and issubclass(kind, Hashable) for kind in kinds)
    check = _as_ranks if is_plain else _as_ranks.__wrapped__
    ranks = (check(request.on_failure, t, s) for t, s in zip(true, selected, strict=True))
    runs = zip(ranks, *map(labels, _LABEL_OPTIONS), strict=False)
    return numbered(runs, chunk.start)


def _map_cached(check: Callable[..., Any], *columns: Any) -> Iterator[Any]:
    """Map a check over one chunk's cells, and remember its answers if most are needed again."""
    with suppress(TypeError, ValueError):  # The cells may not be hashable.
        distinct = set(map(hash, zip(*columns, strict=True)))
        if 2 * len(distinct) <= len(columns[0]):
            check = lru_cache(None, typed=True)(check)
    return (check(*cells) for cells in zip(*columns, strict=True))


@lru_cache(1024, typed=True)  # Untyped, True would hide behind an equal 1.
def _as_ranks(on_failure: str, true: object, selected: object) -> Ranks:
    ranks = as_true_rank(true), as_selected_rank(selected)
    if None in ranks and on_failure == "raise":
        raise ValueError(
            f"there is no selected rank ({quote(selected)}). If the run never started, was stopped "
            "by a limit or an outside fault, or was retried, read help(compare) first. If a blank "
            "can mean that the method ended well and found nothing, check every blank, and set the "
            "selected rank to 0 in those runs alone. If the method failed or could not decide, "
            "give on_failure='penalize', and rank by exact_rate, since mae leaves failures out. "
            "on_failure='drop' scores only the answered runs, which can flatter the method"
        )
    return ranks
