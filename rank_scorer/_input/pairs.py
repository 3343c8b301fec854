"""Read two batches in step, as pairs of runs on the same data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import count, islice, tee, zip_longest
from typing import Any, NamedTuple, Protocol, TypeVar

from .batches import Request, read_batch
from .columns import chunk_size
from .containers import is_column, load
from .doubts import Doubts
from .outcomes import check_in_order, nonempty
from .values import located, show

_CURE = "Give both batches one run per data set, in the same order"


class _Run(NamedTuple):
    number: int
    true: int
    selected: int | None
    scenario: Hashable


class _Accumulator(Protocol):
    def add(self, true: int, selected: int | None, baseline: int | None, times: int) -> None: ...


_A = TypeVar("_A", bound=_Accumulator)


class PairReader:
    """Pairs the runs of two batches by position."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.names: Mapping[str, Sequence[str]] = {}  # As in a Batch, once the runs are read.

    def tally(self, runs: Any, baseline: Any, new: Callable[[], _A]) -> dict[Hashable, _A]:
        """Fill a `new()` accumulator for each scenario, in order of first appearance."""
        groups = load(self._request.scenario_groups)
        one_shot = is_column(groups) and not isinstance(groups, Sized)
        ours, theirs = tee(groups) if one_shot else (groups, groups)
        pairs = _pair(self._read("runs", runs, ours), self._read("baseline", baseline, theirs))
        scenarios: dict[Hashable, _A] = defaultdict(new)
        while distinct := Counter(islice(pairs, chunk_size(labelled=groups is not None))):
            for (scenario, true, selected, other), times in distinct.items():
                scenarios[scenario].add(true, selected, other, times)
        self._request.doubts.see_labels("scenario_groups", scenarios)
        self._request.doubts.warn()
        return scenarios

    def _read(self, name: str, runs: Any, groups: Any) -> Iterator[_Run]:
        request = replace(self._request, scenario_groups=groups, doubts=Doubts())
        try:
            if isinstance(runs, (set, frozenset)):
                raise TypeError("a set of runs has no order to be paired by. Give a list of runs")
            batch = read_batch(load(runs), request)
            self.names = batch.names
            for chunk in nonempty(batch.chunks):
                checked = check_in_order(chunk, request.on_failure)
                numbers = count(chunk.start)
                yield from map(_Run, numbers, checked.true, checked.selected, checked.scenario)
        except (TypeError, ValueError) as error:
            raise located(f"in {name}", error) from error
        self._request.doubts.adopt(name, request.doubts)


def _pair(runs: Iterator[_Run], baseline: Iterator[_Run]) -> Iterator[tuple[Any, ...]]:
    for ours, theirs in zip_longest(runs, baseline):
        if theirs is None:
            raise ValueError(f"baseline ends before run {ours.number} of runs. {_CURE}")
        if ours is None:
            raise ValueError(f"runs ends before run {theirs.number} of baseline. {_CURE}")
        if ours.true != theirs.true or ours.scenario != theirs.scenario:
            raise ValueError(
                f"{_describe(ours, 'runs')}, but {_describe(theirs, 'baseline')}. {_CURE}"
            )
        yield ours.scenario, ours.true, ours.selected, theirs.selected


def _describe(run: _Run, batch: str) -> str:
    scenario = "" if run.scenario is None else f" in scenario {show(run.scenario)}"
    return f"run {run.number} of {batch} has the true rank {run.true}{scenario}"
