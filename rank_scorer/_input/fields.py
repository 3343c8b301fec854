"""Find a field of a table or record by its name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .containers import (
    index_of,
    is_column,
    is_table,
    keys_of,
    may_have_attributes,
    refuse_if_lazy,
    struct_names,
    subscript,
)
from .indexes import levels_of
from .values import FAILED_CURE, clean_label, fold, quote

RANK_FIELDS = ("true_rank", "selected_rank")
_UNNAMED = ("f0", "f1")  # What NumPy calls two fields that were given no names.


class OwnRanks:
    """Marks `Run`, which falls back on its own two ranks if it lacks the `fields`."""

    __slots__ = ()


class Fields:
    """The named parts of a mapping, table or object. Other values have none."""

    def __init__(self, source: Any, rank_names: Sequence[str]) -> None:
        self.source = source
        self.keys = keys_of(source)
        self.by_attribute = not self.keys and may_have_attributes(source)
        self.has_names = bool(self.keys) or self.by_attribute or isinstance(source, Mapping)
        if isinstance(source, OwnRanks) and None in map(self.find, rank_names):
            rank_names = RANK_FIELDS
        elif struct_names(source) == _UNNAMED and _UNNAMED[0] not in rank_names:
            rank_names = _UNNAMED
        self.true_name, self.selected_name = rank_names

    def is_positional(self) -> bool:
        """Whether the source is read by position, having no names to be read by."""
        return is_column(self.source) and self.find(self.true_name) is None

    def names(self) -> list[Any]:
        """List the fields."""
        if self.by_attribute:
            return [name for name in dir(self.source) if name[:1] != "_" and self._is_data(name)]
        return [key for key in self.keys if key is not None]

    def _is_data(self, name: str) -> bool:
        return not callable(getattr(type(self.source), name, None))

    def has_exactly(self, name: str) -> bool:
        """Whether a field is spelled just as it is named."""
        if self.by_attribute:
            return hasattr(self.source, name) and self._is_data(name)
        return name in [key for key in self.keys if isinstance(key, str)]

    def find(self, name: str) -> str | None:
        """Return the source's own spelling of a name, or None if it lacks the field."""
        if self.by_attribute and self.has_exactly(name):
            return name
        return match(name, self.names())

    def get(self, key: str) -> Any:
        """Return a field's value, given the source's own spelling."""
        if self.by_attribute:
            return getattr(self.source, key)
        return self.source[subscript(self.source, key)]

    def required_key(self, name: str, option: str, hint: str = "") -> str:
        """Return the source's own spelling of a field that must be there."""
        if (key := self.find(name)) is None:
            raise ValueError(no_field([self], name, option, hint))
        return key

    def rank_keys(self) -> list[str]:
        """Spell the two rank fields."""
        names = self.true_name, self.selected_name
        true, selected = (self.required_key(name, "fields") for name in names)
        if true == selected:
            raise ValueError(f"fields={names} both match {true!r}. Name two different ones")
        return [true, selected]


def match(name: str, names: Iterable[object]) -> str | None:
    """Pick the name that is spelled exactly as wanted or, failing that, nearly so."""
    texts = [other for other in names if isinstance(other, str)]
    exact = [name] * texts.count(name)
    found = exact or [text for text in texts if fold(text) == fold(name)]
    if len(found) > 1:
        raise ValueError(f"the fields {found} all match {name!r}. Rename or remove all but one")
    return found[0] if found else None


def source_with_field(sources: Sequence[Fields], name: str) -> Fields | None:
    """Return the first source that has a field exactly or, failing that, nearly so."""
    for source in sources:
        if source.has_exactly(name):
            return source
    for source in sources:
        if source.find(name) is not None:
            return source
    return None


def has_field(sources: Sequence[Fields], name: str) -> bool:
    """Whether a name matches some field, or several."""
    try:
        return source_with_field(sources, name) is not None
    except ValueError:
        return True


def no_field(sources: Sequence[Fields], name: str, option: str, hint: str = "") -> str:
    """Say that a field is absent, which fields are there, and what to do."""
    if not sources:
        return (
            f"no field {name!r} in pairs or bare columns. Give records that have it, or give "
            f"{option} one label per run, in the order of the runs in every batch{hint}"
        )
    found = [other for source in sources for other in source.names()]
    listed = ", ".join(map(quote, found[:50]))
    if len(found) > 50:
        listed += ", ..."
    lack = f"no field {name!r} among [{listed}]"
    for source in sources:
        for level in levels_of(index_of(source.source)):
            if match(name, [level]):
                return f"{lack}. It is in the index, so make it a column with reset_index()"
    cure = f"Name the right one with {option}="
    if len(found) == 1 and (delimiter := re.search("[;\t,]", str(found[0]))):
        cure = f"Read the file with delimiter={delimiter[0]!r}"
    if option == "fields":
        first = sources[0]
        refuse_if_lazy(first.source)
        if name == first.selected_name:
            cure += "" if is_table(first.source) else FAILED_CURE
        elif first.find(first.selected_name) is None and _may_be_from_a_file(first.source):
            cure += ". If a title or a sep= line stands above the header, skip that line first"
    return f"{lack}. {cure}{hint}"


def _may_be_from_a_file(value: object) -> bool:
    """Under a title, a file's first row is its real header, and so holds nothing but text."""
    if isinstance(value, Mapping):
        return bool(value) and all(map(_is_text, value.values()))
    return is_table(value)


def _is_text(cell: object) -> bool:
    if isinstance(cell, list):
        return all(map(_is_text, cell))
    return isinstance(clean_label(cell), str | None)
