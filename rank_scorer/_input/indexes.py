"""Refuse pandas inputs whose indexes are out of step, since runs pair up by position."""

from collections import Counter
from contextlib import suppress
from typing import Any

from .values import clean_label, quote

Indexes = dict[str, Any]  # The keys of each pandas input, by its name.


def add_index(
    seen: Indexes, name: str, index: Any, cure: str = "Take both from one frame, in one order"
) -> None:
    """Check an input's index, if it has one, against those seen so far, and add it to them."""
    with suppress(Exception):  # See `_is_reordered`.
        if index is None or any(map(index.equals, seen.values())):
            return
    for earlier_name, earlier in seen.items():
        if _is_reordered(earlier, index):
            raise ValueError(
                f"the indexes of {earlier_name} and {name} hold the same keys in different orders, "
                f"{quote(list(earlier[:9]))} and {quote(list(index[:9]))}. {cure}. If the order is "
                "right, drop the indexes with reset_index(drop=True)"
            )
    seen[name] = index


def _is_reordered(index: Any, other: Any) -> bool:
    """Compare a pandas index, or the tuple of keys that a scorer kept, with another index."""
    if len(index) != len(other):
        return False
    # Cleaning every key is slow, and one plain key that the first lacks settles it.
    with suppress(Exception):  # pandas cannot subtract every type of index from every other.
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
