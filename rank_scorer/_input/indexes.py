"""Refuse pandas and xarray inputs whose indexes are out of step, since runs pair up by position."""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple

from .values import clean_label, quote

_ONE_SOURCE_CURE = "Take both from one frame or Dataset, in one order"
# A frame that is built from two series matches their levels by position, and so mispairs them.
_LEVELS_CURE = "First give both one order of levels, with reorder_levels()"


class SeenIndex(NamedTuple):
    """The index of an input that has been checked."""

    keys: Any  # A pandas index, or the tuple of keys that a scorer kept.
    levels: tuple[Hashable, ...]  # Their names.


Indexes = dict[str, SeenIndex]  # By the name of the input.


def levels_of(index: Any) -> tuple[Hashable, ...]:
    """Return the names of an index's levels."""
    return tuple(getattr(index, "names", ()))


def add_index(seen: Indexes, name: str, index: Any, cure: str = _ONE_SOURCE_CURE) -> None:
    """Check an input's index, if it has one, against those seen so far, and add it to them."""
    if index is None:
        return
    levels = levels_of(index)
    with suppress(Exception):  # See `_is_reordered`.
        if any(levels == other.levels and index.equals(other.keys) for other in seen.values()):
            return
    for earlier_name, earlier in seen.items():
        matched = _match_levels(index, earlier.levels)
        if _is_reordered(earlier.keys, matched):
            steps = cure if matched is index else f"{_LEVELS_CURE}. {cure}"
            raise ValueError(
                f"the indexes of {earlier_name} and {name} hold the same keys in different orders, "
                f"{quote(list(earlier.keys[:9]))} and {quote(list(matched[:9]))}. {steps}. If the "
                "order is right, drop the indexes with reset_index(drop=True)"
            )
    seen[name] = SeenIndex(index, levels)


def _match_levels(index: Any, levels: tuple[Hashable, ...]) -> Any:
    """Put an index's levels in the order of some names, if it has those in another order."""
    own = levels_of(index)
    with suppress(Exception):  # pandas cannot pick a level by a name that two of them have.
        if own != levels and set(own) == set(levels):
            return index.reorder_levels(levels)
    return index


def _is_reordered(index: Any, other: Any) -> bool:
    """Compare a pandas index, or the tuple of keys that a scorer kept, with another index."""
    if len(index) != len(other):
        return False
    # Cleaning every key is slow. Equal indexes settle it, as does a plain key that the first lacks.
    with suppress(Exception):  # pandas cannot subtract every type of index from every other.
        if other.equals(index):
            return False
        if any(_is_plain(key) for key in other.difference(index, sort=False)[:9]):
            return False
    with suppress(Exception):  # Keys that cannot be compared, such as lists, say nothing.
        keys = [clean_label(key) for key in index]
        other_keys = [clean_label(key) for key in other]
        return keys != other_keys and Counter(keys) == Counter(other_keys)
    return False


def _is_plain(key: object) -> bool:
    """Whether a key is clean, with no missing part, which another index may spell as NaN."""
    if isinstance(key, tuple):
        return all(_is_plain(part) for part in key)
    return key is not None and clean_label(key) == key
