"""Group equal runs with no Python call per run, using the library that their columns bring."""

import math
import re
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

from .containers import as_list, is_array

GROUPED_FROM = 128  # Grouping fewer runs costs more than it saves.
# Only plain types are trusted to a library: NumPy drops the nulls of an Arrow dictionary, for one.
_PLAIN_NUMBERS = re.compile(r"(u?int|float|double)(8|16|32|64)?\b", re.IGNORECASE)
_POLARS_TEXT = ("String", "Utf8", "Categorical", "Enum")


class Distinct(NamedTuple):
    """Runs that each stand for some equal ones, with labels in order of first appearance."""

    columns: Sequence[Any]
    times: list[int]  # How often each occurs.


class _Coded(NamedTuple):
    codes: Any  # An array of indexes into the values.
    values: Any


def count_distinct(columns: Sequence[Any]) -> Distinct | None:
    """Count the runs in two columns of ranks and any of labels, unless they are too few."""
    if len(columns[0]) < GROUPED_FROM:
        return None
    return _count_arrays(columns) or _count_polars(columns) or _count_lists(columns)


def _count_lists(columns: Sequence[Any]) -> Distinct:
    columns = [as_list(column) for column in columns]
    types = [list(map(type, ranks)) for ranks in columns[:2]]
    mixed = [kinds for kinds in types if kinds.count(kinds[0]) < len(kinds)]
    if len(columns) <= 4 and not mixed:
        with suppress(ValueError):  # A cell does not fit a byte.
            return _count_bytes(columns)
    runs = Counter(zip(*columns, *mixed, strict=True))  # Their types keep True and 1 apart.
    distinct = list(zip(*runs, strict=True))
    return Distinct(distinct[: len(columns)], list(runs.values()))


def _count_bytes(columns: Sequence[Any]) -> Distinct:
    """Pack each run into one integer, a byte per cell, which is counted faster than a tuple."""
    packed = bytearray(4 * len(columns[0]))
    numberings: dict[int, dict[Any, int]] = {}
    for offset, column in enumerate(columns):
        if offset < 2 and type(column[0]) is int:
            packed[offset::4] = column
        else:
            numberings[offset] = defaultdict(count().__next__)
            packed[offset::4] = itemgetter(*column)(numberings[offset])
    runs = Counter(array("I", packed))
    cells = array("I", runs).tobytes()
    distinct: list[Any] = [cells[offset::4] for offset in range(len(columns))]
    for offset, numbering in numberings.items():
        values = list(numbering)
        distinct[offset] = [values[number] for number in distinct[offset]]
    return Distinct(distinct, list(runs.values()))


def _count_polars(columns: Sequence[Any]) -> Distinct | None:
    pl = sys.modules.get("polars")
    if pl is None or not all(isinstance(column, pl.Series) for column in columns):
        return None
    dtypes = (str(column.dtype) for column in columns)
    if not all(_PLAIN_NUMBERS.match(dtype) or dtype.startswith(_POLARS_TEXT) for dtype in dtypes):
        return None
    frame = pl.DataFrame({str(i): column for i, column in enumerate(columns)})
    groups = frame.lazy().group_by(frame.columns, maintain_order=True)  # Lazy is the faster.
    counted = groups.agg(times=pl.col("0").len()).collect()
    *distinct, times = map(as_list, counted.get_columns())
    return Distinct(distinct, times)


def _count_arrays(columns: Sequence[Any]) -> Distinct | None:
    np = sys.modules.get("numpy")
    if np is None or not all(map(is_array, columns)):
        return None
    coded: list[_Coded] = []
    for index, column in reversed(list(enumerate(columns))):  # Labels are likeliest not to suit.
        if (encoded := _encode(np, column, is_label=index >= 2)) is None:
            return None
        coded.insert(0, encoded)
    shape = [len(column.values) for column in coded]
    size = math.prod(shape)
    if size >= 2**63:
        return None
    # Each run becomes one key, whose digits are the codes of its cells.
    keys = coded[0].codes.astype(np.uint8 if size < 256 else np.int64)
    for codes, values in coded[1:]:
        keys *= len(values)
        keys += codes.astype(keys.dtype, copy=False)
    sparse = size > 8 * len(keys)  # A bin for every possible key would waste memory.
    bins, used = _renumber(np, keys) if sparse else (keys, None)
    counts = _bincount(np, bins, size)
    filled = np.flatnonzero(counts)
    if len(columns) > 2:  # Labels keep their order of first appearance.
        first = np.full(len(counts), len(bins))
        np.minimum.at(first, bins, np.arange(len(bins)))
        filled = filled[np.argsort(first[filled])]
    digits = np.unravel_index(filled if used is None else used[filled], shape)
    distinct = [
        [column.values[code] for code in codes.tolist()]
        for column, codes in zip(coded, digits, strict=True)
    ]
    return Distinct(distinct, counts[filled].tolist())


def _bincount(np: Any, keys: Any, size: int) -> Any:
    """Count keys that are below `size`. This is the slowest step, so bytes go two at a time."""
    if keys.itemsize > 1 or len(keys) % 2:
        return np.bincount(keys)
    pairs = np.bincount(keys.view(np.uint16), minlength=256 * size).reshape(size, 256)
    return pairs.sum(axis=1) + pairs[:, :size].sum(axis=0)


def _encode(np: Any, column: Any, *, is_label: bool) -> _Coded | None:
    """Number a column's values, or return None if it does not suit NumPy."""
    if is_label and hasattr(column, "factorize"):  # pandas, which codes a missing value as -1
        codes, labels = column.factorize()
        return _Coded(codes + 1, [None, *as_list(labels)])
    dtype = str(column.dtype if hasattr(column, "dtype") else getattr(column, "type", None))
    if not _PLAIN_NUMBERS.match(dtype) or hasattr(column, "filled"):  # asarray() drops a mask.
        return None
    values = np.asarray(column)
    # Integers with nulls become floats, which keeps every valid rank but could merge large labels.
    if values.dtype.kind not in ("iu" if is_label else "iuf"):
        return None
    if values.dtype.kind != "f":
        codes = values.astype(np.int64, copy=False)  # Narrow types would wrap.
        high = int(codes.view(np.uint64).max())  # Seen as unsigned, a negative is huge.
        if high < len(codes):
            return _Coded(codes, range(high + 1))
    codes, distinct = _renumber(np, values)
    return _Coded(codes, distinct.tolist())


def _renumber(np: Any, values: Any) -> _Coded:
    distinct = np.unique(values)
    return _Coded(np.searchsorted(distinct, values), distinct)
