"""Turn any batch of runs into chunks of columns: true ranks, selected ranks, then labels."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import chain, islice
from numbers import Number
from typing import Any

from ._fields import Fields, is_array, is_column, is_single, locate, match, no_field
from ._rows import CHUNK_SIZE, Chunk, RowReader, is_pair
from .runs import _NUMBER, _show, _unbox

ARRAY_CHUNK_SIZE = 1 << 18

# Runs whose values are not yet checked, and for each label column the option that asked for it.
Batch = tuple[Iterator[Chunk], list[str]]


class _Column:
    """Values that are read once, from the top. A single value repeats for every run."""

    def __init__(self, values: Any, name: str, *, single: bool = False, hint: str = "") -> None:
        if not (single or is_column(values)):
            raise TypeError(f"{name} must be a list or another flat column, not {_show(values)}")
        self.name, self.single, self.hint = name, single, hint
        self.sliced = type(values) is list or is_array(values)
        self.values = values if single or self.sliced else iter(values)
        self.taken = 0

    def take(self, size: int) -> Any:
        """Return the next values: fewer than `size` only at the end."""
        if self.single:
            return [self.values] * size
        if self.sliced:
            part = getattr(self.values, "iloc", self.values)[self.taken : self.taken + size]
        else:
            part = list(islice(self.values, size))
        self.taken += len(part)
        return part

    def chunks(self, size: int) -> Iterator[Chunk]:
        """Yield all the values."""
        while len(part := self.take(size)):
            yield self.taken - len(part), [part]


# A field's name or a column, which is all or part of each label, and the option that gave it.
_Labels = list[tuple[str | _Column, str]]


def read_runs(runs: Any, selected: Any, ranks: Sequence[str], **groupings: Any) -> Batch:
    """Read the arguments of `score_runs`. `groupings` are the options that label runs."""
    is_numeral = isinstance(runs, str) and _NUMBER.fullmatch(runs.strip())
    if selected is not None or is_numeral or (is_single(runs) and isinstance(_unbox(runs), Number)):
        return read_columns(runs, selected, [], **groupings)
    table = Fields(runs, ranks)
    if (is_column(runs) or isinstance(runs, Set)) and table.find(ranks[0]) is None:
        return _read_rows(runs, ranks, groupings)
    if table.exist:
        true, selected = map(table.get, table.rank_keys())
        return read_columns(true, selected, [table], **groupings)
    if not is_array(runs):
        raise TypeError(f"{_show(runs)} is not a batch of runs. Give pairs, records or a table")
    if runs.shape[1:] != (2,):
        raise ValueError(f"an array of runs must have the shape (n, 2), not {runs.shape}")
    return read_columns(runs[:, 0], runs[:, 1], [], **groupings)


def read_columns(true: Any, selected: Any, sources: Sequence[Fields], **groupings: Any) -> Batch:
    """Pair ranks by position, with labels that are given or are fields of the sources."""
    one_run = is_single(selected)
    lead = _Column([selected] if one_run else selected, "selected")
    slots = [_Column(true, "true", single=is_single(true)), None]
    labels = _label_parts(groupings, sources)
    for part, option in labels:
        if isinstance(part, _Column):
            slots.append(part)
            continue
        source, key = locate(sources, part, option)
        values = source.get(key)
        # A tuple is a column, unless it is named or there is only one run to label.
        one_tuple = isinstance(values, tuple) and (one_run or not is_column(values))
        slots.append(_Column(values, f"field {key!r}", single=one_tuple or is_single(values)))
    all_arrays = all(is_array(column.values) for column in [lead, *slots] if column)
    chunks = lead.chunks(ARRAY_CHUNK_SIZE if all_arrays else CHUNK_SIZE)
    return _join(chunks, slots), [option for _, option in labels]


def _read_rows(runs: Any, ranks: Sequence[str], groupings: Mapping[str, Any]) -> Batch:
    rows = iter(runs)
    if not (head := list(islice(rows, 1))):
        return iter(()), []
    first = Fields(head[0], ranks)
    labels = _label_parts(groupings, [] if is_pair(first) else [first])
    named = [(part, option) for part, option in labels if isinstance(part, str)]
    slots = [part if isinstance(part, _Column) else None for part, _ in labels]
    if isinstance(runs, (set, frozenset)) and any(slots):
        raise TypeError("a set of runs has no order to pair labels with. Give a list of runs")
    # csv.DictReader's rows hide a repeated heading, by keeping only the last column under it.
    for name in [*ranks, *dict(named)]:
        match(name, getattr(runs, "fieldnames", ()))
    chunks = RowReader(ranks, named).chunks(chain(head, rows))
    return _join(chunks, [None, None, *slots]), [option for _, option in labels]


def could_be_names(value: object) -> bool:
    """Whether an option's value names several fields, provided that the runs have them all."""
    if not isinstance(value, (list, tuple)):
        return False
    return all(isinstance(name, str) for name in value) and 0 < len(value) == len(set(value))


def _label_parts(groupings: Mapping[str, Any], sources: Sequence[Fields]) -> _Labels:
    parts: _Labels = []
    for option, value in groupings.items():
        if isinstance(value, str):
            parts.append((value, option))
        elif sources and could_be_names(value):
            absent = (name for name in value if all(s.find(name) is None for s in sources))
            if (name := next(absent, None)) is None:
                parts += [(name, option) for name in value]
            else:
                hint = f". If these are names, there is {no_field(sources, name, option)}"
                parts.append((_Column(value, option, hint=hint), option))
        elif value is not None:
            parts.append((_Column(value, option), option))
    return parts


def _join(chunks: Iterator[Chunk], slots: Sequence[_Column | None]) -> Iterator[Chunk]:
    """Set columns beside each chunk's own, which fill the slots that are None."""
    columns = [column for column in slots if column and not column.single]
    runs = 0
    for start, own in chunks:
        size = len(own[0])
        runs += size
        joined = [column.take(size) if column else own.pop(0) for column in slots]
        for column in columns:
            if column.taken < runs:
                raise _unequal(column, f"{column.taken}, but the runs number at least {runs}")
        yield start, joined
    for column in columns:
        if len(column.take(CHUNK_SIZE)):
            raise _unequal(column, f"at least {column.taken}, but the runs number {runs}")


def _unequal(column: _Column, lengths: str) -> ValueError:
    return ValueError(f"the length of {column.name} is {lengths}. Give one per run{column.hint}")
