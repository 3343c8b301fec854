"""Count the distinct rows of array columns, with the NumPy that the caller has loaded."""

import math
import re
import sys
from collections.abc import Sequence
from typing import Any

from ._fields import is_array
from .runs import _is_time

Distinct = tuple[list[Any], list[int]]  # The distinct rows as columns, and how often each occurs.

# Only plain numbers are trusted to NumPy: Arrow's dictionary columns, for one, lose their nulls.
_PLAIN_NUMBERS = re.compile(r"(u?int|float|double)(8|16|32|64)?\b", re.IGNORECASE)


def as_list(column: Any) -> Any:
    """Return a column's items as Python values, with None for masked and null entries."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method) and not _is_time(column):
            return getattr(column, method)()
    return column


def count_arrays(columns: Sequence[Any]) -> Distinct | None:
    """Count two rank columns and any label columns, or return None if one does not suit."""
    np = sys.modules.get("numpy")
    if np is None or not all(map(is_array, columns)):
        return None
    encoded = [_encode(np, column, is_label=i >= 2) for i, column in enumerate(columns)]
    shape = [len(values) for _, values in encoded]
    if not 0 < (size := math.prod(shape)) < 2**63:
        return None
    keys = encoded[0][0].astype(np.uint8 if size < 256 else np.int64)
    for codes, values in encoded[1:]:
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
    rows = [[values[i] for i in d.tolist()] for d, (_, values) in zip(digits, encoded, strict=True)]
    return rows, counts[filled].tolist()


def _bincount(np: Any, keys: Any, size: int) -> Any:
    """Count keys that are below `size`. This is the slowest step, so bytes go two at a time."""
    if keys.itemsize > 1 or len(keys) % 2:
        return np.bincount(keys)
    pairs = np.bincount(keys.view(np.uint16), minlength=256 * size).reshape(size, 256)
    return pairs.sum(axis=1) + pairs[:, :size].sum(axis=0)


def _encode(np: Any, column: Any, *, is_label: bool) -> tuple[Any, Sequence[Any]]:
    """Return codes, and the values that they stand for: none, if the column does not suit."""
    if is_label and hasattr(column, "factorize"):  # pandas, which codes a missing value as -1
        codes, labels = column.factorize()
        return codes + 1, [None, *as_list(labels)]
    dtype = str(column.dtype if hasattr(column, "dtype") else getattr(column, "type", None))
    if is_label and dtype == "String":  # polars
        labels = column.unique()
        return np.asarray(column.replace_strict(labels, range(len(labels)))), as_list(labels)
    if not _PLAIN_NUMBERS.match(dtype) or hasattr(column, "filled"):  # asarray() drops a mask.
        return None, ()
    values = np.asarray(column)
    # Integers with nulls become floats, which keeps every valid rank but could merge large labels.
    if values.dtype.kind not in ("iu" if is_label else "iuf"):
        return None, ()
    if values.dtype.kind != "f":
        codes = values.astype(np.int64, copy=False)  # Narrow types would wrap.
        high = int(codes.view(np.uint64).max())  # Seen as unsigned, a negative is huge.
        if high < len(codes):
            return codes, range(high + 1)
    codes, distinct = _renumber(np, values)
    return codes, distinct.tolist()


def _renumber(np: Any, values: Any) -> tuple[Any, Any]:
    distinct = np.unique(values)
    return np.searchsorted(distinct, values), distinct
