"""Doubt the rows of a csv.DictReader that do not fit its header."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from .doubts import Doubts
from .rows import any_filled
from .values import quote

# What a list of blank cells looks like, once a subclass has made it text or a tuple.
_BLANKS = re.compile(r"([][()',\s]|\\(x..|u....|.))*")


def csv_rows(reader: Any, doubts: Doubts) -> Iterator[Any]:
    """Yield a reader's rows. Each is judged as it is yielded, whatever a subclass did to it."""
    header, restkey = reader.fieldnames or [None], reader.restkey
    for index, row in enumerate(reader):
        cells = row if isinstance(row, (dict, Mapping)) else {}
        if restkey in cells and (restkey not in header or isinstance(row[restkey], list)):
            if not isinstance(row[restkey], list) and _BLANKS.fullmatch(str(row[restkey])):
                yield {**row, restkey: []}
                continue
            if any_filled([row[restkey]]):  # Under None, these are refused as in any mapping.
                doubts.add(
                    "long row",
                    f"run {index}: the cells {quote(row[restkey])} lie beyond the header, and are "
                    "ignored. Others may have shifted, so quote any cell that holds the delimiter. "
                    "Only if none does, name every column",
                )
        elif cells.get(header[-1]) is None and _is_short(cells):
            doubts.add(
                "short row",
                f"run {index}: the row {quote(list(row.values()))} is shorter than the header, so "
                "its absent cells are read as None. Check that the file is not cut off. If such "
                "rows are meant, give the reader restval=''",
            )
        yield row


def _is_short(row: Mapping[Any, Any]) -> bool:
    # Beside anything but text, None is more likely what a subclass made of an empty cell.
    return set(map(type, row.values())) == {str, type(None)} and any_filled(row.values())
