"""Tell which form a batch of runs has, and where its labels are."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import chain, islice
from numbers import Number
from typing import Any, NamedTuple

from .columns import Chunk, Column, add_labels, column_chunks
from .containers import is_array, is_column, is_pair_array, is_single, shape_of, unbox
from .fields import Fields, holder, match, no_field
from .rows import RowReader, is_pair
from .values import read_numeral, show


@dataclass(kw_only=True)
class Request:
    """The options of one call that bear on reading."""

    fields: Sequence[str]
    on_failure: str
    scenario_groups: Any
    by: Any = None


class Batch(NamedTuple):
    """Runs that are ready to be read, once."""

    chunks: Iterator[Chunk]
    request: Request


class _Labels(NamedTuple):
    """Where the labels are. Each option that is set either names fields or gives a column."""

    names: dict[str, Sequence[str]]
    columns: dict[str, list[Column]]


def read_runs(runs: Any, selected: Any, request: Request) -> Batch:
    """Read the first two arguments of `score_runs`."""
    if selected is not None or _is_one_number(runs):
        return read_columns(runs, selected, [], request)
    table = Fields(runs, request.fields)
    if table.is_positional() or (isinstance(runs, Set) and table.find(table.true_name) is None):
        return _read_rows(runs, request)
    if table.has_names:
        true, selected = map(table.get, table.rank_keys())
        return read_columns(true, selected, [table], request)
    if not is_array(runs):
        raise TypeError(f"{show(runs)} is not a batch of runs. Give pairs, records or a table")
    if not is_pair_array(runs):
        raise ValueError(f"an array of runs must have the shape (n, 2), not {shape_of(runs)}")
    return read_columns(runs[:, 0], runs[:, 1], [], request)


def _is_one_number(value: object) -> bool:
    if isinstance(value, str):
        return read_numeral(value) is not None
    return is_single(value) and isinstance(unbox(value), Number)


def read_columns(true: Any, selected: Any, sources: Sequence[Fields], request: Request) -> Batch:
    """Read ranks that are single or in columns. Labels may be fields of the sources."""
    one_run = is_single(selected)
    selected = Column([selected] if one_run else selected, "selected")
    true = Column(true, "true", single=is_single(true))

    def field_column(name: str, option: str) -> Column:
        if (source := holder(sources, name)) is None:
            raise ValueError(no_field(sources, name, option))
        values = source.get(source.spell(name, option))
        # A tuple is a column, unless it is named or there is only one run to label.
        one_tuple = isinstance(values, tuple) and (one_run or not is_column(values))
        return Column(values, f"field {name!r}", single=one_tuple or is_single(values))

    labels = _find_labels(request, sources)
    for option, names in labels.names.items():
        labels.columns[option] = [field_column(name, option) for name in names]
    return Batch(column_chunks(true, selected, labels.columns), request)


def _read_rows(runs: Any, request: Request) -> Batch:
    rows = iter(runs)
    if not (head := list(islice(rows, 1))):
        return Batch(iter(()), request)
    first = Fields(head[0], request.fields)
    labels = _find_labels(request, [] if is_pair(first) else [first])
    if labels.columns and isinstance(runs, (set, frozenset)):
        raise TypeError("a set of runs has no order to pair labels with. Give a list of runs")
    reader = RowReader(request.fields, labels.names)
    # csv.DictReader's rows hide a repeated heading, by keeping only the last column under it.
    for name in reader.wanted:
        match(name, getattr(runs, "fieldnames", ()))
    return Batch(add_labels(reader.chunks(chain(head, rows)), labels.columns), request)


def could_be_names(value: object) -> bool:
    """Whether an option's value names several fields, provided that the runs have them all."""
    if not isinstance(value, (list, tuple)):
        return False
    return all(isinstance(name, str) for name in value) and 0 < len(value) == len(set(value))


def _find_labels(request: Request, sources: Sequence[Fields]) -> _Labels:
    labels = _Labels({}, {})
    for option, value in [("by", request.by), ("scenario_groups", request.scenario_groups)]:
        if isinstance(value, str):
            labels.names[option] = [value]
        elif sources and could_be_names(value):
            absent = next((name for name in value if holder(sources, name) is None), None)
            if absent is None:
                labels.names[option] = value
            else:
                hint = f". If these are names, there is {no_field(sources, absent, option)}"
                labels.columns[option] = [Column(value, option, hint=hint)]
        elif value is not None:
            labels.columns[option] = [Column(value, option)]
    return labels
