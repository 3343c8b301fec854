"""Turn runs that come one at a time into columns, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Any

from ._fields import Fields, is_column, locate, no_field
from .runs import _at_run, _clean_label, _show

CHUNK_SIZE = 1 << 14

Chunk = tuple[int, list[Any]]  # The index of its first run, and columns of equal length.


def is_pair(row: Fields) -> bool:
    """Whether a row is read by position, having no names to be read by."""
    return is_column(row.source) and not row.keys and row.find(row.ranks[0]) is None


class RowReader:
    """Reads the two rank fields of each row, then each (name, option) of `labels`."""

    def __init__(self, ranks: Sequence[str], labels: Sequence[tuple[str, str]]) -> None:
        self._ranks = ranks
        self._labels = labels
        # Finding fields is slow, so rows with the same keys, or of the same class, share a getter.
        self._getters: dict[object, Callable[[Any], Sequence[Any]]] = {}

    def chunks(self, rows: Iterator[Any]) -> Iterator[Chunk]:
        """Yield the columns of the rows. A blank row ends a chunk, so that indexes stay true."""
        pair_types = () if self._labels else (tuple, list)
        start = 0
        while True:
            self._getters.clear()
            trues: list[Any] = []
            selections, labels, blank = [], [], False
            # Cells are copied as each row arrives, since a generator may refill one dict or list.
            for row in islice(rows, CHUNK_SIZE):
                try:
                    if type(row) in pair_types:
                        true, selected = row
                    elif cells := self._read(row):
                        true, selected = cells[:2]
                        labels.append(cells[2:])
                    else:
                        blank = True
                        break
                except (TypeError, ValueError) as error:
                    cause = _not_a_pair(row) if type(row) in pair_types else error
                    raise _at_run(start + len(trues), cause) from None
                trues.append(true)
                selections.append(selected)
            if trues:
                yield start, [trues, selections, *zip(*labels, strict=True)]
            elif not blank:
                return
            start += len(trues) + blank

    def _read(self, row: Any) -> Sequence[Any]:
        """Return a row's cells, or none for a blank row."""
        if type(row) is dict or isinstance(row, Mapping):
            return () if row and not _any_filled(row.values()) else self._read_mapping(row)
        try:
            return self._getters[type(row)](row)
        except (AttributeError, LookupError, ValueError):
            fields = Fields(row, self._ranks)  # A new class, or fields unlike the last object's.
        if not is_pair(fields):
            self._getters[type(row)] = self._getter(fields)
            return self._getters[type(row)](row)
        if len(pair := tuple(islice(row, 3))) != 2:
            raise _not_a_pair(row)
        if self._labels:
            raise ValueError(no_field([], *self._labels[0]))
        return pair

    def _read_mapping(self, row: Mapping[Any, Any]) -> Sequence[Any]:
        if (getter := self._getters.get(keys := tuple(row))) is None:
            getter = self._getters[keys] = self._getter(Fields(row, self._ranks))
        if None in row and _any_filled([row[None]]):
            raise ValueError(
                f"the cells {_show(row[None])} lie beyond the header, so others may have shifted. "
                "Quote any cell that holds the delimiter, or name every column"
            )
        return getter(row)

    def _getter(self, fields: Fields) -> Callable[[Any], Sequence[Any]]:
        if not fields.exist:
            raise _not_a_pair(fields.source, TypeError)
        keys = fields.rank_keys() + [locate([fields], *label)[1] for label in self._labels]
        if fields.keys is not None:
            return itemgetter(*keys)
        if any("." in key for key in keys):  # attrgetter would take such a name for a path.
            return lambda row: [getattr(row, key) for key in keys]
        return attrgetter(*keys)


def _any_filled(cells: Iterable[object]) -> bool:
    for cell in cells:
        # csv.DictReader puts the cells that lie beyond the header in a list, under None.
        if _any_filled(cell) if type(cell) is list else _clean_label(cell) is not None:
            return True
    return False


def _not_a_pair(row: object, kind: type[Exception] = ValueError) -> Exception:
    return kind(
        f"{_show(row)} is not a (true, selected) pair, a Run or a record. "
        "Pass columns of ranks as two arguments, and labels as scenario_groups"
    )
