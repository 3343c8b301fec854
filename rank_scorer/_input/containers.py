"""What the objects of NumPy, pandas, polars, Arrow and their kin are, told with no import."""

from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from functools import lru_cache
from numbers import Number
from operator import length_hint
from os import PathLike
from typing import Any

_FIELDLESS = (type(None), list, str, bytes, bytearray, Number, AbstractSet, Mapping, PathLike)
_SLICED_BY_POSITION = {"numpy", "pandas", "polars", "pyarrow"}
_LISTING_METHODS = ("to_pylist", "tolist", "to_list")  # pandas 2.2 warns of the last.
_LOADING_METHODS = ("collect", "fetchall", "read", "to_table")
_class_has = lru_cache(1024)(hasattr)


def _has(value: Any, attribute: str) -> bool:
    """Ask a value's class, because a frame shows its columns as attributes of the instance."""
    return _class_has(value.__class__, attribute)


def is_array(value: Any) -> bool:
    """Whether a value is an array, a series or a frame."""
    return _class_has(value.__class__, "__array__")


def is_known_array(value: Any) -> bool:
    """Whether an array can be sliced by position. A Dask series, for one, slices by label."""
    return is_array(value) and _is_known_class(value.__class__)


@lru_cache(1024)
def _is_known_class(kind: type) -> bool:
    slicers = (base for base in kind.__mro__ if "__getitem__" in vars(base))
    return any(base.__module__.split(".")[0] in _SLICED_BY_POSITION for base in slicers)


def is_single(value: object) -> bool:
    """Whether a value is one thing, and not a collection."""
    if is_array(value):
        return getattr(value, "ndim", None) == 0
    return isinstance(value, (str, bytes)) or not isinstance(value, Iterable)


def is_column(value: object) -> bool:
    """Whether a value is a flat series, whose items are known by their positions."""
    if type(value) is list:
        return True
    if is_single(value) or isinstance(value, (Mapping, AbstractSet, bytearray)):
        return False
    if is_array(value):
        return len(shape_of(value)) <= 1 and not struct_names(value)
    return not hasattr(value, "_fields")


def is_table(value: object) -> bool:
    """Whether a value has rows and columns."""
    return len(shape_of(value)) > 1 or bool(struct_names(value)) or _has(value, "columns")


def length_of(value: object) -> int:
    """Return a value's length, or -1 if it has none."""
    with suppress(Exception):  # A Dask array, for one, raises if its length is not yet known.
        return length_hint(value, -1)
    return -1


def is_one_shot(value: object) -> bool:
    """Whether reading may use a value up, as it may any that is not known to be safe.

    A length proves nothing: a progress bar has one, and wraps an iterator. A table is never asked
    about, since its columns are what is read.
    """
    is_rereadable = isinstance(value, (Sequence, AbstractSet, MappingView)) or is_array(value)
    return isinstance(value, Iterator) or not is_rereadable


def is_time(value: object) -> bool:
    """Spot NumPy's dates and durations, which pass for integers once converted."""
    return is_array(value) and _numpy_kind(value) in ("m", "M")


def _numpy_kind(array: Any) -> str | None:
    dtype = getattr(array, "dtype", None)
    return getattr(dtype, "kind", None)


def may_have_attributes(value: object) -> bool:
    """Whether a value's attributes could be fields, as those of a number or an array cannot."""
    return not (isinstance(value, _FIELDLESS) or is_array(value)) and unbox(value) is value


def shape_of(value: object) -> tuple[int, ...]:
    """Return the shape of an array or a sparse matrix, and () for anything else."""
    shape = getattr(value, "shape", ()) if is_array(value) or _has(value, "shape") else ()
    return shape if isinstance(shape, tuple) else ()


def struct_names(value: Any) -> tuple[str, ...]:
    """Return the fields of a structured array."""
    dtype = getattr(value, "dtype", None) if is_array(value) else None
    return getattr(dtype, "names", None) or ()


def keys_of(source: Any) -> list[Any]:
    """List the names that `source[name]` takes."""
    if type(source) is dict:
        return list(source)
    if _has(source, "__getitem__") and _has(source, "__len__") and not isinstance(source, tuple):
        if _has(source, "to_pylist") and _has(source, "schema"):  # Arrow's `columns` are the data.
            return list(source.schema.names)
        for attribute in ("column_names", "columns"):
            if _has(source, attribute):
                return list(getattr(source, attribute))
        if _has(source, "keys"):
            first = next(iter(source.keys()), None)
            # A pandas Series is a record only if its index is text.
            if is_array(source) and not isinstance(first, str):
                return []
            return list(source.keys())
    return list(struct_names(source))


def subscript(source: Any, key: str) -> str | int:
    """Return what picks exactly this key. A row from sqlite3 would take "N" for "n"."""
    return keys_of(source).index(key) if type(source).__module__ == "sqlite3" else key


def load(value: Any) -> Any:
    """Bring another library's container into memory, in a form that this module knows.

    An xarray column with an index is left for `unwrap`, so that the index can be checked first.
    """
    if type(value) in (list, dict):
        return value
    if type(value).__name__.endswith("GroupBy"):
        raise TypeError(
            f"this {type(value).__name__} holds groups, not runs. Pass the ungrouped frame, and "
            "name its methods in compare(by=), or its scenarios in scenario_groups="
        )
    if _has(value, "read_next_batch") and _has(value, "schema"):  # Refused before any is used up.
        raise TypeError(
            f"this {type(value).__name__} is a stream of Arrow tables, so concatenate them first, "
            "with its method read_all()"
        )
    if _has(value, "__dask_graph__"):
        value = value.compute()
    return value if _is_indexed_xarray(value) else unwrap(value)


def unwrap(value: Any) -> Any:
    """Return the NumPy array behind another library's array, or else the value itself."""
    if not is_array(value) or is_known_array(value) or keys_of(value):
        return value
    # Its own items are trusted first, since an array may lack their mask or merge their types.
    if any(_has(value, method) for method in _LISTING_METHODS):
        return value
    if isinstance(value, Iterable) and _numpy_kind(value) is None:
        return value
    return value.__array__()


def refuse_if_lazy(value: object) -> None:
    """Give the cure for a value that could not be read, if it is a lazy frame or a query."""
    if is_single(value) and any(_has(value, method) for method in _LOADING_METHODS):
        raise TypeError(
            f"this {type(value).__name__} is a lazy frame or a query, so collect it first, with a "
            "method such as collect(), df(), read() or to_table()"
        )


def unbox(value: Any) -> Any:
    """Turn a library's scalar into its Python value, which is None for a masked or null entry."""
    if type(value).__name__ == "NAType":
        return None
    if _has(value, "as_py"):
        return value.as_py()
    if is_array(value) and is_single(value):
        return as_list(load(value))
    return value


def as_list(column: Any) -> Any:
    """Return a column's items as Python values, with None for masked and null entries."""
    for method in _LISTING_METHODS:
        if _has(column, method) and not is_time(column):
            return getattr(column, method)()
    return column


def cut(column: Any, start: int, stop: int) -> Any:
    """Slice a list or a known array by position, whatever its index."""
    return getattr(column, "iloc", column)[start:stop]


def index_of(value: Any) -> Any:
    """Return the pandas index of a series or an xarray column, or None for anything else."""
    if _is_indexed_xarray(value):
        return value.coords[value.dims[0]].to_index()
    return value.index if _has(value, "iloc") else None


def _is_indexed_xarray(value: Any) -> bool:
    """Whether a value is a flat xarray array whose dimension has a coordinate to align it by."""
    is_data_array = _has(value, "xindexes") and _has(value, "ndim")  # A Dataset has no ndim.
    return is_data_array and value.ndim == 1 and value.dims[0] in value.xindexes
