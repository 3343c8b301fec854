"""Doubt the rows of a csv.DictReader that do not fit its header."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from .doubts import Doubts
from .rows import LONG_ROW_CURE, any_filled
from .values import quote

# Trailing commas leave a list of blank cells, which a subclass may have made a tuple or text. This
# matches how those print, such as ('', ' ') or ['\t', '\xa0']: punctuation, spaces and escapes.
_BLANKS = re.compile(r"([][()',\s]|\\(x..|u....|.))*")
_PARSED_TYPES = {str, float, type(None)}  # All that csv makes of a cell, under any quoting.


def csv_rows(reader: Any, doubts: Doubts) -> Iterator[Any]:
    """Yield a reader's rows. Each is judged as it is yielded, whatever a subclass did to it.

    A subclass that never ran `DictReader.__init__` may lack any of its attributes.
    """
    try:
        names = reader.fieldnames
    except AttributeError as error:
        if error.name != "_fieldnames":  # Then it comes from the caller's own lines.
            raise
        names = None
    header = [] if names is None else list(names)
    last = header[-1] if header else None
    restkey = getattr(reader, "restkey", None)
    restval = getattr(reader, "restval", None)
    for index, row in enumerate(reader):
        cells = row if isinstance(row, (dict, Mapping)) else {}
        if restkey in cells and (restkey not in header or isinstance(row[restkey], list)):
            rest = row[restkey]
            if not isinstance(rest, list) and _BLANKS.fullmatch(str(rest)):
                yield {**row, restkey: []}
                continue
            if any_filled([rest]):  # Under None, these are refused as in any mapping.
                doubts.add(
                    "long row",
                    f"run {index}: the cells {quote(rest)} lie beyond the header, and are ignored. "
                    + LONG_ROW_CURE,
                )
        elif cells.get(last) is None and restval is None and _may_be_short(cells.values()):
            doubts.add(
                "short row",
                f"run {index}: the row {quote(list(row.values()))} is shorter than the header, "
                "unless this reader makes None of an empty cell. None is read as missing. Check "
                "that the file is not cut off. If it is whole, give the reader restval=''",
            )
        yield row


def _may_be_short(cells: Collection[object]) -> bool:
    # Any other type shows that a subclass converts cells, and so may have made None of a blank.
    return set(map(type, cells)) <= _PARSED_TYPES and None in cells and any_filled(cells)
