"""Check that the rows of a csv.DictReader fit its header."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from .request import Request
from .rows import LONG_ROW_CURE, any_filled
from .values import quote

# Trailing commas leave a list of blank cells, which a subclass may have made a tuple or text. This
# matches how those print, such as ('', ' ') or ['\t', '\xa0']: punctuation, spaces and escapes.
_BLANKS = re.compile(r"([][()',\s]|\\(x..|u....|.))*")
_PARSED_TYPES = {str, float, type(None)}  # All that csv makes of a cell, under any quoting.


def csv_rows(reader: Any, request: Request) -> Iterator[Any]:
    """Yield a reader's rows, and judge each as it came, whatever a subclass did to it.

    A row is judged after it has been read, since an error about its fields would say more. A
    subclass that never ran `DictReader.__init__` may lack any of its attributes.
    """
    (header,) = request.iterate(map(_header, [reader]))  # It too draws on the caller's lines.
    last = header[-1] if header else None
    restkey = getattr(reader, "restkey", None)
    restval = getattr(reader, "restval", None)
    index = 0
    cells: Mapping[Any, Any] = {}
    for index, row in enumerate(request.iterate(reader)):
        cells = row if isinstance(row, (dict, Mapping)) else {}
        if restkey in cells and (restkey not in header or isinstance(row[restkey], list)):
            rest = row[restkey]
            if not isinstance(rest, list) and _BLANKS.fullmatch(str(rest)):
                yield {**row, restkey: []}
                continue
            yield row
            if any_filled([rest]):  # Under None, these have been refused as in any mapping.
                request.warn_once(
                    f"run {index}: the cells {quote(rest)} lie beyond the header, and are ignored. "
                    + LONG_ROW_CURE
                )
            continue
        yield row
        if cells.get(last) is None and restval is None and _may_be_short(cells.values()):
            _refuse_open_quote(reader, len(header), index, cells.values())  # It may be the cause.
            raise ValueError(
                f"run {index}: the row {quote(list(cells.values()))} is shorter than the header, "
                "unless this reader makes None of an empty cell. If the row was cut off, mend the "
                "file. If its last cells are meant to be empty, give the reader restval=''"
            )
    _refuse_open_quote(reader, len(header), index, cells.values())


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


def _refuse_open_quote(reader: Any, width: int, index: int, cells: Iterable[object]) -> None:
    """Refuse a cell that may hold the rest of the file. A strict reader would have raised."""
    parser = getattr(reader, "reader", None)
    dialect: Any = getattr(parser, "dialect", None)  # The reader's own lacks its keyword options.
    if getattr(dialect, "strict", True):
        return
    for cell in cells:
        if isinstance(cell, list):  # The cells beyond the header.
            _refuse_open_quote(reader, width, index, cell)
        elif isinstance(cell, str):
            _, *further = re.split("[\r\n]", cell)
            if any(len(line.split(dialect.delimiter)) == width for line in further):
                raise ValueError(
                    f"run {index}: the cell {quote(cell)} holds a line that looks like another "
                    "row. If an unclosed quote has swallowed the later rows, close it. Give the "
                    "reader strict=True, which accepts such a cell only if its quote is closed"
                )
