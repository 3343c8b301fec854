"""Tell columns from tables and records, and find a field by its name."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import lru_cache
from numbers import Number
from os import PathLike
from typing import Any

from .runs import Run, _clean_label, _show

RANK_FIELDS = ("true_rank", "selected_rank")
_FIELDLESS = (type(None), list, str, bytes, bytearray, Number, Set, PathLike)
# A BOM, also as Windows' default encoding shows it. Behind one, `csv` leaves the quotes on.
_BOM = re.compile('^(?:\ufeff|\xef\xbb\xbf)"?(.*?)"?$')
# Classes are asked, and not instances, because a frame shows its columns as attributes.
_class_has = lru_cache(1024)(hasattr)


def is_array(value: Any) -> bool:
    """Whether a value comes from NumPy, pandas, polars, Arrow or the like."""
    return _class_has(value.__class__, "__array__")


def is_single(value: object) -> bool:
    """Whether a value is one thing, and not a collection."""
    if is_array(value):
        return getattr(value, "ndim", None) == 0
    return isinstance(value, (str, bytes)) or not isinstance(value, Iterable)


def is_column(value: object) -> bool:
    """Whether a value is a flat series, whose items are known by their positions."""
    if is_single(value) or isinstance(value, (Mapping, Set, bytearray)):
        return False
    if is_array(value):
        return len(getattr(value, "shape", ())) <= 1 and not _struct_names(value)
    return not hasattr(value, "_fields")


def _struct_names(array: object) -> tuple[str, ...]:
    return getattr(getattr(array, "dtype", None), "names", None) or ()


def _keys(source: Any) -> list[Any] | None:
    """List the names that `source[name]` takes, or return None if its fields are attributes."""
    kind = source.__class__
    if (
        _class_has(kind, "__getitem__")
        and _class_has(kind, "__len__")
        and not issubclass(kind, tuple)
    ):
        for attribute in ("column_names", "columns"):
            if _class_has(kind, attribute):
                return list(getattr(source, attribute))
        if _class_has(kind, "keys"):
            # A pandas Series is a record only if its index is text.
            by_position = is_array(source) and not isinstance(next(iter(source.keys()), 0), str)
            return [] if by_position else list(source.keys())
    if is_array(source):
        return list(_struct_names(source))
    is_scalar = kind.__name__ == "NAType" or _class_has(kind, "as_py")  # From pandas or Arrow.
    return [] if is_scalar or isinstance(source, _FIELDLESS) else None


class Fields:
    """The named parts of a mapping, table or object. Other values have none."""

    def __init__(self, source: Any, ranks: Sequence[str]) -> None:
        self.source = source
        self.keys = _keys(source)
        self.exist = self.keys != [] or isinstance(source, Mapping)
        if isinstance(source, Run):
            ranks = RANK_FIELDS
        elif is_array(source) and _struct_names(source) == ("f0", "f1") and "f0" not in ranks:
            ranks = ("f0", "f1")
        self.ranks = ranks

    def names(self) -> list[Any]:
        """List the fields."""
        if self.keys is None:
            return [name for name in dir(self.source) if name[0] != "_" and self._is_data(name)]
        return [key for key in self.keys if key is not None]

    def _is_data(self, name: str) -> bool:
        return not callable(getattr(type(self.source), name, None))

    def find(self, name: str) -> str | None:
        """Return the source's own spelling of a name, or None if it lacks the field."""
        if self.keys is None and hasattr(self.source, name) and self._is_data(name):
            return name
        return match(name, self.names())

    def get(self, key: str) -> Any:
        """Return a field's value, given the source's own spelling."""
        return getattr(self.source, key) if self.keys is None else self.source[key]

    def rank_keys(self) -> list[str]:
        """Spell the two rank fields, which must both be there."""
        keys = [locate([self], name, "fields")[1] for name in self.ranks]
        if keys[0] == keys[1]:
            raise ValueError(f"fields={self.ranks} both match {keys[0]!r}. Name two different ones")
        return keys


def match(name: str, names: Iterable[object]) -> str | None:
    """Pick the name that is spelled exactly as wanted or, failing that, nearly so."""
    texts = [other for other in names if isinstance(other, str)]
    found = [name] * texts.count(name) or [text for text in texts if _fold(text) == _fold(name)]
    if len(found) > 1:
        raise ValueError(f"the fields {found} all match {name!r}. Rename or remove all but one")
    return found[0] if found else None


def _fold(name: str) -> object:
    return _clean_label(_BOM.sub(r"\1", name).casefold())


def locate(sources: Sequence[Fields], name: str, option: str) -> tuple[Fields, str]:
    """Return the first source that has a field, and its spelling there, or raise."""
    for source in sources:
        if (key := source.find(name)) is not None:
            return source, key
    raise ValueError(no_field(sources, name, option))


def no_field(sources: Sequence[Fields], name: str, option: str) -> str:
    """Say that a field is absent, which fields are there, and what to do."""
    if not sources:
        return f"no field {name!r} in pairs or bare columns. Give {option} one label per run"
    found = [other for source in sources for other in source.names()]
    cure = f"Name the right one with {option}="
    if len(found) == 1 and (delimiter := re.search("[;\t,]", str(found[0]))):
        cure = f"Read the file with delimiter={delimiter[0]!r}"
    listed = ", ".join(map(_show, found[:50])) + (", ..." if len(found) > 50 else "")
    return f"no field {name!r} among [{listed}]. {cure}"
