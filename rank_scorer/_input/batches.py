"""Tell which form a batch of runs has, and where its labels are."""

import csv
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, islice
from numbers import Number
from typing import Any, NamedTuple

from .columns import Chunk, Column, add_labels, column_chunks
from .containers import (
    as_list,
    is_array,
    is_column,
    is_known_array,
    is_pair_array,
    is_single,
    load,
    shape_of,
    unbox,
)
from .csv_rows import csv_rows
from .doubts import Doubts
from .fields import RANK_FIELDS, Fields, holder, match, no_field
from .rows import RowReader, is_pair
from .values import read_numeral, show

_TUPLE_HINT = (
    ". A plain tuple beside several runs is a column. To give them all one label, use a named "
    "tuple or text, or a field for each part"
)


@dataclass(kw_only=True)
class Request:
    """The options of one call that bear on reading, and the doubts that reading raises."""

    fields: Sequence[str]
    on_failure: str
    scenario_groups: Any
    by: Any = None
    doubts: Doubts = field(default_factory=Doubts)


class Batch(NamedTuple):
    """Runs that are ready to be read, once."""

    chunks: Iterator[Chunk]
    request: Request
    names: Mapping[str, Sequence[str]] = {}  # By option, the fields that its labels come from.
    sources: Sequence[Fields] = ()  # What has those fields.

    def shared_parts(self, method: Any) -> tuple[Hashable, ...]:
        """Return those parts of a method's label whose fields also make up the scenario's."""
        by, groups = self.names.get("by", ()), self.names.get("scenario_groups", ())
        parts = method if len(by) > 1 else [method]
        shared = set(map(self._spell, groups))
        return tuple(parts[place] for place, name in enumerate(by) if self._spell(name) in shared)

    def _spell(self, name: str) -> str | None:
        return source.find(name) if (source := holder(self.sources, name)) else name


class _Labels(NamedTuple):
    """Where the labels are. Each option that is set either names fields or gives a column."""

    names: dict[str, Sequence[str]]
    columns: dict[str, list[Column]]


def read_runs(runs: Any, selected: Any, request: Request) -> Batch:
    """Read the first two arguments of `score_runs`."""
    runs = load(runs)
    if selected is not None or is_one_number(runs):
        return read_columns(runs, selected, [], request)
    return read_batch(runs, request)


def is_one_number(value: object) -> bool:
    """Whether a value is a number or spells one, be it a valid rank or not."""
    if isinstance(value, str):
        return read_numeral(value) is not None
    return is_single(value) and isinstance(unbox(value), Number)


def read_batch(runs: Any, request: Request) -> Batch:
    """Read rows, a table or an (n, 2) array, which has been loaded."""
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
    if not is_known_array(runs):
        return _read_rows(as_list(runs), request)
    return read_columns(runs[:, 0], runs[:, 1], [], request)


def read_columns(true: Any, selected: Any, sources: Sequence[Fields], request: Request) -> Batch:
    """Read ranks that are single or in columns. Labels may be fields of the sources."""
    true, selected = load(true), load(selected)
    one_run = is_single(selected)
    selected = _column([selected] if one_run else selected, "selected", request)
    true = _column(true, "true", request, single=is_single(true))

    def field_column(name: str, option: str) -> Column:
        if (source := holder(sources, name)) is None:
            raise ValueError(no_field(sources, name, option))
        values = load(source.get(source.spell(name, option)))
        is_tuple = isinstance(values, tuple)
        # A tuple is a column, unless it is named or there is only one run to label.
        single = is_single(values) or (is_tuple and (one_run or not is_column(values)))
        hint = _TUPLE_HINT if is_tuple else ""
        return _column(values, f"field {name!r}", request, single=single, hint=hint)

    labels = _find_labels(request, sources)
    for option, names in labels.names.items():
        labels.columns[option] = [field_column(name, option) for name in names]
    return Batch(column_chunks(true, selected, labels.columns), request, labels.names, sources)


def _column(values: Any, name: str, request: Request, **options: Any) -> Column:
    request.doubts.see_column(name, values)
    return Column(values, name, **options)


def _read_rows(runs: Any, request: Request) -> Batch:
    request.doubts.see_column("the runs", runs)
    if type(runs) is tuple and len(runs) == 2 and all(map(_could_be_a_column_of_two, runs)):
        request.doubts.add(
            "two by two",
            f"{show(runs)} is read as two (true, selected) pairs. If it is two columns, pass "
            "them as two arguments. Otherwise put the pairs in a list",
        )
    rows = csv_rows(runs, request.doubts) if isinstance(runs, csv.DictReader) else iter(runs)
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
    chunks = add_labels(reader.chunks(chain(head, rows)), labels.columns)
    return Batch(chunks, request, labels.names, [first])


def _could_be_a_column_of_two(row: Any) -> bool:
    # Its length needs no check, since a pair of any other length is an error.
    return (isinstance(row, list) or is_array(row)) and is_pair(Fields(row, RANK_FIELDS))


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
            absent = [name for name in value if holder(sources, name) is None]
            if not absent:
                labels.names[option] = value
                continue
            hint = f". If these are names, there is {no_field(sources, absent[0], option)}"
            labels.columns[option] = [Column(value, option, hint=hint)]
            if len(absent) < len(value):
                request.doubts.add(
                    "names",
                    f"{option}={show(value)} is read as one label per run, although some of these "
                    f"are fields{hint}. If they are labels, rename those that are fields",
                )
        elif value is not None:
            labels.columns[option] = [_column(load(value), option, request)]
    return labels
