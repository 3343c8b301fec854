"""Check each line of a csv.DictReader against its header."""

from collections.abc import Iterator, Mapping
from typing import Any

from .doubts import Doubts
from .rows import any_filled
from .values import show


class _Tap:
    """Stands in for a DictReader's parser, and keeps the cells of the last line."""

    def __init__(self, parser: Any) -> None:
        self.parser, self.line_num = parser, parser.line_num
        self.cells: list[str] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.parser, name)

    def __iter__(self) -> "_Tap":
        return self

    def __next__(self) -> Any:
        self.cells = next(self.parser)
        self.line_num = self.parser.line_num
        return self.cells


def csv_rows(reader: Any, doubts: Doubts) -> Iterator[Any]:
    """Yield a DictReader's rows, with any cells beyond the header under the key None.

    The rows cannot tell how long their lines were, since `restkey`, `restval` and subclasses all
    disguise it. So the parser is tapped while they are read.
    """
    width = len(reader.fieldnames or ())
    reader.reader = tap = _Tap(reader.reader)
    try:
        for index, row in enumerate(reader):
            if len(tap.cells) > width and isinstance(row, Mapping):
                yield {**row, None: tap.cells[width:]}
                continue
            if len(tap.cells) < width and any_filled(tap.cells):
                doubts.add(
                    "short row",
                    f"run {index}: the row {show(tap.cells)} is shorter than the header, so its "
                    f"absent cells are read as {reader.restval!r}. Check that the file is not cut "
                    f"off, and give every row {width} cells",
                )
            yield row
    finally:
        reader.reader = tap.parser
