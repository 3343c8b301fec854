"""Pair the runs of two batches that were made on the same data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from itertools import islice, tee, zip_longest
from typing import Any

from .batches import Request, chunks_from_batch
from .columns import chunk_size
from .containers import is_column, load
from .doubts import Doubts
from .outcomes import Outcome, check_runs
from .values import located, quote

_CURE = "Give both batches one run per data set, in the same order"
_Runs = Iterator[tuple[int, Outcome]]  # Each with its index in the batch.


def count_pairs(runs: Any, baseline: Any, request: Request) -> Iterator[dict[Outcome, int]]:
    """Count the outcomes of `runs`, each with the baseline's selection as one more rank."""
    ours, theirs = {}, {}
    for option, given in request.labels.items():
        labels = load(given)
        one_shot = is_column(labels) and not isinstance(labels, Sized)
        ours[option], theirs[option] = tee(labels) if one_shot else (labels, labels)
    pairs = _by_position(
        _read("runs", runs, ours, request), _read("baseline", baseline, theirs, request)
    )
    while distinct := Counter(islice(pairs, chunk_size(labelled=True))):
        yield {Outcome(*pair): times for pair, times in distinct.items()}


def _read(name: str, runs: Any, labels: dict[str, Any], shared: Request) -> _Runs:
    """Check one batch. Its errors and doubts say which, but the caller's own pass unchanged."""
    foreign = []

    def iterate(values: Iterable[Any]) -> Iterator[Any]:
        try:
            for value in values:  # noqa: UP028  `yield from` would close the caller's iterator.
                yield value
        except Exception as error:
            foreign.append(error)
            raise

    request = replace(shared, labels=labels, doubts=Doubts(), iterate=iterate)
    try:
        if isinstance(runs, (set, frozenset)):
            raise TypeError("a set of runs has no order to be paired by. Give a list of runs")
        for chunk in chunks_from_batch(load(runs), request):
            yield from enumerate(check_runs(chunk, request), chunk.start)
    except (TypeError, ValueError) as error:
        if error in foreign:
            raise
        raise located(f"in {name}", error) from None
    shared.doubts.adopt(name, request.doubts)


def _by_position(runs: _Runs, baseline: _Runs) -> Iterator[tuple[Any, ...]]:
    for (index, ours), (other_index, theirs) in zip_longest(runs, baseline, fillvalue=(0, None)):
        if theirs is None:
            raise ValueError(f"baseline ends before run {index} of runs. {_CURE}")
        if ours is None:
            raise ValueError(f"runs ends before run {other_index} of baseline. {_CURE}")
        if ours.ranks[0] != theirs.ranks[0] or ours.scenario != theirs.scenario:
            raise ValueError(
                f"run {index} of runs has {_describe(ours)}, but run {other_index} of baseline "
                f"has {_describe(theirs)}. {_CURE}"
            )
        yield ours.ranks + theirs.ranks[1:], None, ours.scenario


def _describe(run: Outcome) -> str:
    scenario = "" if run.scenario is None else f" in scenario {quote(run.scenario)}"
    return f"the true rank {run.ranks[0]}{scenario}"
