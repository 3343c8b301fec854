"""Turn runs that come one at a time into columns, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from numbers import Number
from operator import attrgetter, itemgetter
from typing import Any

from .columns import Chunk, chunk_size
from .containers import keys_of, subscript
from .fields import Fields, no_field
from .request import Request
from .values import MASKED_CURE, clean_label, is_one_number, quote, reword, spacing_cure

LONG_ROW_CURE = (
    ". Others may have shifted. If a lost line end has run two lines together, split them, and "
    "read help(compare) if one is unfinished. Quote any cell that holds the delimiter. Only if "
    "neither is the cause, name every column, in order"
)
_Getter = Callable[[Any], Sequence[Any]]


def is_pair(row: Fields) -> bool:
    """Whether a row is read by position."""
    return not row.keys and row.is_positional()


class RowReader:
    """Reads each row's two ranks, then the fields that the request names for labels."""

    def __init__(self, request: Request) -> None:
        # The request is not kept: a reader refers to itself, and so would keep the runs alive.
        self._rank_names = request.fields
        self._label_names = list(chain(*request.names.values()))
        self.wanted = [*self._rank_names, *self._label_names]
        self._options = [option for option, names in request.names.items() for _ in names]
        self._columns_as = request.columns_as
        self._hint = request.no_label_hint
        # What careful reading has learnt, so that the rows which follow can skip it:
        self._getters: dict[object, _Getter] = {}  # How to read each layout of row.
        self._plain_classes: set[type] = set()  # These spell their attributes as wanted.
        self._filled: set[object] = set()  # These true ranks show that a dict is not blank.

    def chunks(self, rows: Iterator[Any]) -> Iterator[Chunk]:
        """Yield the columns of the rows. A blank row ends a chunk, so that indexes stay true."""
        size = chunk_size(labelled=bool(self._options))
        width = len(self.wanted)
        start = 0
        while True:
            cells, at_blank = self._read_to_blank(islice(rows, size), start)
            columns = [cells[offset::width] for offset in range(width)]
            del cells  # Or the garbage collector would scan it while the chunk is checked.
            if columns[0]:
                yield Chunk(start, columns, self._options)
            elif not at_blank:
                return
            start += len(columns[0])
            if at_blank:
                start += 1
            self._getters.clear()
            self._filled.clear()

    def _read_to_blank(self, rows: Iterator[Any], start: int) -> tuple[list[Any], bool]:
        """Return the cells of the rows, end to end, and whether a blank row stopped them."""
        pair_classes = () if self._options else (tuple, list)
        plain_classes = self._plain_classes
        filled = self._filled
        by_key = itemgetter(*self.wanted)
        by_attribute = attrgetter(*self.wanted)
        # Cells are copied as each row arrives, since a generator may refill one dict or list.
        cells: list[Any] = []
        for row in rows:
            kind = type(row)
            try:
                if kind in pair_classes:
                    true, selected = row
                    cells.append(true)
                    cells.append(selected)
                    continue
                if kind in plain_classes:
                    cells += by_attribute(row)
                    continue
                if kind is dict:
                    own = by_key(row)
                    if own[0] in filled and None not in row:
                        cells += own
                        continue
            except (AttributeError, KeyError, TypeError, ValueError):
                pass  # An odd row, which is read with care.
            try:
                own = self._read_mapping(row) if isinstance(row, Mapping) else self._read(row)
            except Exception as error:
                index = start + len(cells) // len(self.wanted)
                reword(error, f"run {index}: ")
                raise
            if not own:
                return cells, True
            cells += own
        return cells, False

    def _read_mapping(self, row: Mapping[Any, Any]) -> Sequence[Any]:
        """Return a mapping's cells, or none if it is blank."""
        if row and not any_filled(row.values()):
            return ()
        getter = self._getter_for(tuple(row), row)
        if None in row and any_filled([row[None]]):
            cure = spacing_cure(row.values()) + LONG_ROW_CURE
            raise ValueError(f"the cells {quote(row[None])} lie beyond the header{cure}")
        cells = getter(row)
        if isinstance(cells[0], (str, Number)) and any_filled(cells[:1]):
            self._filled.add(cells[0])
        return cells

    def _read(self, row: Any) -> Sequence[Any]:
        # Rows of one class may still differ in their keys or attributes.
        names = keys_of(row) or [
            *getattr(row, "__dict__", ()),
            *(hasattr(row, name) for name in self.wanted),
        ]
        getter = self._getter_for((type(row), *names), row)
        return getter(row)

    def _read_pair(self, row: Any) -> Sequence[Any]:
        pair = tuple(islice(row, 3))
        if len(pair) != 2:
            raise ValueError(self._not_a_pair(row))
        if self._options:
            raise ValueError(no_field([], self._label_names[0], self._options[0], self._hint))
        return pair

    def _getter_for(self, layout: object, row: Any) -> _Getter:
        if layout not in self._getters:
            self._getters[layout] = self._new_getter(Fields(row, self._rank_names))
        return self._getters[layout]

    def _new_getter(self, row: Fields) -> _Getter:
        if is_pair(row):
            return self._read_pair
        if not row.has_names:
            raise TypeError(self._not_a_pair(row.source))
        keys = row.rank_keys()
        for name, option in zip(self._label_names, self._options, strict=True):
            keys.append(row.required_key(name, option, self._hint))
        if not row.by_attribute:
            return itemgetter(*(subscript(row.source, key) for key in keys))
        # attrgetter would take a name with a dot for a path.
        if keys == self.wanted and "." not in "".join(keys):
            self._plain_classes.add(type(row.source))
        return lambda source: [getattr(source, key) for key in keys]

    def _not_a_pair(self, row: object) -> str:
        cure = (
            f"Pass columns of ranks as {self._columns_as} and labels as scenario_groups, and "
            f"concatenate several batches{MASKED_CURE}"
        )
        first = row[0] if type(row) is list and row else row  # csv.reader gives lists of text.
        if isinstance(first, (str, bytes)) and not is_one_number(row):
            cure = "If it is a line of a CSV file, pass a csv.DictReader of the file"
        return f"{quote(row)} is not a (true, selected) pair, a Run or a record. {cure}"


def any_filled(cells: Iterable[object]) -> bool:
    """Whether some cell is neither blank nor missing."""
    for cell in cells:
        # csv.DictReader puts the cells that lie beyond the header in a list, under None.
        is_filled = any_filled(cell) if type(cell) is list else clean_label(cell) is not None
        if is_filled:
            return True
    return False
