"""Check that the rows of a csv.DictReader fit its header."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from .request import Request
from .rows import LONG_ROW_CURE, any_filled
from .values import quote, spacing_cure

# Trailing commas leave a list of blank cells, which a subclass may have made a tuple or text. This
# matches how those print, such as ('', ' ') or ['\t', '\xa0']: punctuation, spaces and escapes.
_BLANKS = re.compile(r"([][()',\s]|\\(x..|u....|.))*")
_PARSED_TYPES = {str, float, type(None)}  # All that csv makes of a cell, under any quoting.


def csv_rows(reader: Any, request: Request) -> Iterator[Any]:
    """Yield a reader's rows, and judge each as it came, whatever a subclass did to it.

    A row's length is judged after it has been read, since an error about its fields would say more.
    A subclass that never ran `DictReader.__init__` may lack any of its attributes.
    """
    (header,) = request.iterate(map(_header, [reader]))  # It too draws on the caller's lines.
    restkey = getattr(reader, "restkey", None)
    restval = getattr(reader, "restval", None)
    parser: Any = getattr(reader, "reader", None)
    dialect: Any = getattr(parser, "dialect", None)  # The reader's own lacks its keyword options.
    is_lax = not getattr(dialect, "strict", True)  # A strict reader raises at an unclosed quote.
    rows = request.iterate(reader)
    named = list(header)
    while named and not any_filled(named[-1:]):  # A comma ends the header.
        named.pop()
    if named != header:
        rows = _ending_alike(rows, header)
    last = named[-1] if named else None
    if is_lax:
        _refuse_open_quote("the header", header, dialect.delimiter, len(named))
    lines_ahead = 0  # A row's line less its index, which is steady while each row takes one line.
    for index, row in enumerate(rows):
        cells = row if type(row) is dict or isinstance(row, Mapping) else {}
        if is_lax and parser.line_num - index != lines_ahead:
            lines_ahead = parser.line_num - index
            _refuse_open_quote(f"run {index}", cells.values(), dialect.delimiter, len(named))
        if restkey in cells and (restkey not in header or isinstance(row[restkey], list)):
            rest = row[restkey]
            if not isinstance(rest, list) and _BLANKS.fullmatch(str(rest)):
                yield {**row, restkey: []}
                continue
            yield row
            if any_filled([rest]):  # Under None, these have been refused as in any mapping.
                request.warn_once(
                    f"run {index}: the cells {quote(rest)} lie beyond the header, and are ignored"
                    + LONG_ROW_CURE
                )
            continue
        yield row
        if cells.get(last) is None and restval is None and _may_be_short(cells.values()):
            raise _short_row(index, cells, header)


def _ending_alike(rows: Iterator[Any], header: list[Any]) -> Iterator[Any]:
    """Let rows lack the comma that ends their header, but only if they all do."""
    first: dict[bool, tuple[int, Any]] = {}  # Of the rows that lack it, and of those that have it.
    for index, row in enumerate(rows):
        yield row
        cells = row if type(row) is dict or isinstance(row, Mapping) else {}
        lacks_it = cells.get(header[-1]) is None
        if lacks_it not in first and any_filled(cells.values()):
            first[lacks_it] = index, cells
            if len(first) == 2:
                raise _short_row(*first[True], header)


def _short_row(index: int, row: Mapping[Any, Any], header: list[Any]) -> ValueError:
    return ValueError(
        f"run {index}: the row {quote(list(row.values()))} is shorter than the header, unless this "
        f"reader makes None of an empty cell{spacing_cure(header)}. If the row was cut off, mend "
        "the file, but read help(compare) before you delete a run. If its last cells are meant to "
        "be empty, give the reader restval=''"
    )


def _header(reader: Any) -> list[Any]:
    try:
        names = reader.fieldnames
    except AttributeError as error:
        if error.name != "_fieldnames":  # Then it comes from the caller's own lines.
            raise
        names = None
    return [] if names is None else list(names)


def _may_be_short(cells: Collection[object]) -> bool:
    # Any other type shows that a subclass converts cells, and so may have made None of a blank.
    return set(map(type, cells)) <= _PARSED_TYPES and None in cells and any_filled(cells)


def _refuse_open_quote(place: str, cells: Iterable[Any], delimiter: str, width: int) -> None:
    """Refuse a cell with a line break and a row's delimiters, which may have swallowed rows."""
    for cell in cells:
        if isinstance(cell, list):  # The cells beyond the header.
            _refuse_open_quote(place, cell, delimiter, width)
        spans_lines = isinstance(cell, str) and re.search("[\r\n]", cell)
        if spans_lines and cell.count(delimiter) >= width - 1:
            raise ValueError(
                f"{place}: the cell {quote(cell)} spans lines, and may hold other rows. If an "
                "unclosed quote has swallowed the later rows, close it. Give the reader "
                "strict=True, which accepts such a cell only if its quote is closed"
            )
