"""Read columns side by side, a chunk at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from .containers import (
    as_list,
    cut,
    index_of,
    is_array,
    is_column,
    is_known_array,
    refuse_if_lazy,
    unwrap,
)
from .indexes import add_index
from .request import Request
from .values import FAILED_CURE, quote

CHUNK_SIZE = 1 << 14
ARRAY_CHUNK_SIZE = 1 << 18
LABELLED_FACTOR = 4  # Labels multiply the distinct outcomes, which each chunk pays for again.
NO_RUNS = "there are no runs to score"


def chunk_size(*, labelled: bool = False, arrays: bool = False) -> int:
    """Return how many runs to read at a time. Small chunks stay in the processor's cache."""
    size = ARRAY_CHUNK_SIZE if arrays else CHUNK_SIZE
    return size * LABELLED_FACTOR if labelled else size


class Chunk(NamedTuple):
    """Consecutive runs, as columns of equal length whose values are not yet checked."""

    start: int  # The index of the first run.
    columns: Sequence[Any]  # The true ranks, the selected ranks, then each part of each label.
    options: Sequence[str] = ()  # The option that each of those parts belongs to.


class Column:
    """Values that are read once, from the top. A single value repeats for every run."""

    def __init__(
        self, values: Any, name: str, request: Request, *, single: bool = False, hint: str = ""
    ) -> None:
        if not (single or is_column(values)):
            refuse_if_lazy(values)
            raise TypeError(
                f"{name} must be a list or another flat column, not {quote(values)}{hint}"
            )
        add_index(request.indexes, name, index_of(values))
        values = unwrap(values)
        self.name = name
        self.single = single
        self.hint = hint
        self.sliced = type(values) is list or is_known_array(values)
        if not (single or self.sliced):
            values = request.iterate(as_list(values) if is_array(values) else values)
        self.values = values
        self.taken = 0

    def take_up_to(self, size: int) -> Any:
        """Return the next values: fewer than `size` only at the end."""
        if self.single:
            return [self.values] * size
        if self.sliced:
            part = cut(self.values, self.taken, self.taken + size)
        else:
            part = list(islice(self.values, size))
        self.taken += len(part)
        return part

    def take(self, size: int) -> Any:
        """Return the values for the next `size` runs."""
        runs = self.taken + size
        part = self.take_up_to(size)
        if len(part) < size:
            raise self._unequal(f"{self.taken}, but the runs number at least {runs}")
        return part

    def finish(self) -> None:
        """Check that no value is left once the runs have ended."""
        runs = self.taken
        if not self.single and len(self.take_up_to(CHUNK_SIZE)):
            raise self._unequal(f"at least {self.taken}, but the runs number {runs}")

    def _unequal(self, lengths: str) -> ValueError:
        return ValueError(f"the length of {self.name} is {lengths}. Give one per run{self.hint}")


Labels = dict[Column, str]  # Each part of each label, and the option that it belongs to.


def column_chunks(true: Column, selected: Column, labels: Labels) -> Iterator[Chunk]:
    """Pair the ranks by position. There is a run for each selected rank."""
    columns = [true, selected, *labels]
    arrays = all(is_known_array(column.values) for column in columns)
    grouped = "replicate" not in labels.values()  # Only grouping makes a large chunk pay.
    size = chunk_size(labelled=bool(labels), arrays=arrays and grouped)
    while True:
        start = selected.taken
        part = selected.take_up_to(size)
        if len(part) == 0:
            break
        yield Chunk(start, [true.take(len(part)), part])
    # Failed runs that were left out would leave true ranks over, or one with no selection.
    true.hint = FAILED_CURE
    true.finish()
    if true.single and not start:
        raise ValueError(NO_RUNS + FAILED_CURE)


def add_labels(chunks: Iterator[Chunk], labels: Labels) -> Iterator[Chunk]:
    """Set columns of labels beside the runs, provided that there are any runs."""
    if (first := next(chunks, None)) is None:
        raise ValueError(NO_RUNS)
    for start, columns, options in chain([first], chunks):
        parts = [column.take(len(columns[0])) for column in labels]
        yield Chunk(start, [*columns, *parts], [*options, *labels.values()])
    for column in labels:
        column.finish()
