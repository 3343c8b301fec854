"""Tell which form a batch of runs has and where its labels are, and cut it into chunks."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain, islice
from typing import Any

from .columns import NO_RUNS, Chunk, Column, Labels, add_labels, column_chunks
from .containers import (
    as_list,
    index_of,
    is_array,
    is_column,
    is_known_array,
    is_single,
    length_of,
    load,
    shape_of,
    unwrap,
)
from .csv_rows import csv_rows
from .fields import RANK_FIELDS, Fields, has_field, match, no_field, source_with_field
from .indexes import add_index
from .request import Request
from .rows import RowReader, is_pair
from .values import is_one_number, quote

_MAPPING_HINT = ". If it is one label for all runs, use its sorted items() as text"
_TUPLE_HINT = (
    ". A plain tuple beside several runs is a column. To give them all one label, use a named "
    "tuple or text, or a field for each part"
)


def chunks_from_arguments(runs: Any, selected: Any, request: Request) -> Iterator[Chunk]:
    """Cut up the first two arguments of `score_runs`."""
    runs = load(runs)
    if selected is not None or is_one_number(runs):
        return chunks_from_columns(runs, selected, [], request)
    return chunks_from_batch(runs, request)


def chunks_from_batch(runs: Any, request: Request) -> Iterator[Chunk]:
    """Cut up rows, a table or an (n, 2) array, which has been loaded."""
    table = Fields(runs, request.fields)
    is_set_of_runs = isinstance(runs, AbstractSet) and not table.find(table.true_name)
    if table.is_positional() or is_set_of_runs:
        return _chunks_from_rows(runs, request)
    if table.has_names:
        true, selected = [table.get(key) for key in table.rank_keys()]
        return chunks_from_columns(true, selected, [table], request)
    if not is_array(runs):
        raise TypeError(f"{quote(runs)} is not a batch of runs. Give pairs, records or a table")
    shape = shape_of(runs)
    if shape[1:] != (2,):
        raise ValueError(f"an array of runs must have the shape (n, 2), not {shape}")
    if not is_known_array(runs):
        return _chunks_from_rows(as_list(runs), request)
    return chunks_from_columns(runs[:, 0], runs[:, 1], [], request)


def chunks_from_columns(
    true: Any, selected: Any, sources: Sequence[Fields], request: Request
) -> Iterator[Chunk]:
    """Cut up ranks that are single or in columns. Labels may be fields of the sources."""
    true = load(true)
    selected = load(selected)
    one_run = is_single(selected)
    selected = Column([selected] if one_run else selected, "selected", request)
    true = Column(true, "true", request, single=is_single(true))

    def field_column(name: str, option: str) -> Column:
        if (source := source_with_field(sources, name)) is None:
            raise ValueError(no_field(sources, name, option, request.no_label_hint))
        key = source.required_key(name, option)
        values = load(source.get(key))
        single = is_single(values)
        hint = _MAPPING_HINT if isinstance(values, Mapping) else ""
        if isinstance(values, tuple):  # A column, unless it is named or there is only one run.
            single = one_run or not is_column(values)
            hint = _TUPLE_HINT
        return Column(values, f"field {name!r}", request, single=single, hint=hint)

    labels = _find_labels(request, sources)
    for option, names in request.names.items():
        labels |= {field_column(name, option): option for name in names}
    return add_labels(column_chunks(true, selected, labels), labels)


def _chunks_from_rows(runs: Any, request: Request) -> Iterator[Chunk]:
    add_index(request.indexes, "the runs", index_of(runs))
    runs = unwrap(runs)
    if type(runs) is tuple and len(runs) == 2 and all(map(_could_be_a_column_of_two, runs)):
        raise ValueError(
            f"{quote(runs)} may be two columns or two (true, selected) pairs. If it is columns, "
            f"pass them as {request.columns_as}. Otherwise put the pairs in a list"
        )
    if isinstance(runs, csv.DictReader):
        rows = csv_rows(runs, request)
    else:
        rows = iter(runs) if type(runs) is list else request.iterate(runs)  # A list cannot raise.
    head = list(islice(rows, 1))
    if not head:
        raise ValueError(NO_RUNS)
    first = Fields(head[0], request.fields)
    labels = _find_labels(request, [] if is_pair(first) else [first])
    if labels and isinstance(runs, (set, frozenset)):
        raise TypeError(
            "a set of runs has no order to pair labels with. Collect the runs in a list from the "
            "start, since a set also merges equal runs"
        )
    reader = RowReader(request)
    # csv.DictReader's rows hide a repeated heading, by keeping only the last column under it.
    for name in reader.wanted:
        match(name, getattr(runs, "fieldnames", ()))
    yield from add_labels(reader.chunks(chain(head, rows)), labels)


def _could_be_a_column_of_two(row: Any) -> bool:
    is_list_or_array = isinstance(row, list) or is_array(row)
    return is_list_or_array and length_of(row) == 2 and is_pair(Fields(row, RANK_FIELDS))


def could_be_names(value: object) -> bool:
    """Whether an option's value names several fields, provided that the runs have them all."""
    if not isinstance(value, (list, tuple)) or not value:
        return False
    return all(isinstance(name, str) for name in value) and len(set(value)) == len(value)


def _find_labels(request: Request, sources: Sequence[Fields]) -> Labels:
    """Return the options that give a column, and keep those that name fields in the request."""
    request.names = {}
    request.sources = sources
    columns = {}
    for option, value in request.labels.items():
        if value is None:
            continue
        if isinstance(value, str):
            request.names[option] = [value]
            continue
        hint = ""
        if could_be_names(value):
            absent = [name for name in value if not has_field(sources, name)]
            if not absent:
                request.names[option] = value
                continue
            hint = request.no_label_hint
            if sources:  # Pairs and bare columns have no fields to be named.
                lack = no_field(sources, absent[0], option, hint)
                hint = f". If these are names, there is {lack}"
            if len(absent) < len(value):
                raise ValueError(
                    f"some of {option}={quote(value)} are fields, but not all. If they are labels, "
                    f"one per run, rename those that are fields{hint}"
                )
        columns[Column(load(value), option, request, hint=hint)] = option
    return columns
