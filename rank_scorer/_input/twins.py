"""Refuse labels that differ but look alike, since they may be one label spelt in two ways."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from .values import fold, quote, read_numeral

_NOISE = 1e-15  # Sums such as 0.1 + 0.2 - 0.3 miss 0 by less than this.
# Any two labels of a group look alike. A label may be in several: 1e-20 and 1e-30 both look like
# 0, but not like each other.
_Group = tuple[Any, ...]


def refuse_twins(option: str, labels: Collection[Hashable]) -> None:
    """Check the distinct labels of an option."""
    if groups := _alike(labels):
        first, second, *_ = groups[0]
        raise ValueError(
            f"in the labels of {option}, {quote(first)} and {quote(second)} look alike but differ. "
            "If they are the same, give them one type and spelling, and round any fractions. "
            "Otherwise rename one"
        )


def _alike(labels: Collection[Any]) -> list[_Group]:
    """Group the labels that look alike, as wholes or in every part."""
    by_look = _file_under(_looks, labels)
    groups: list[Collection[Any]] = list(by_look.values())
    # Many fractions share a float32, or lie near 0, so that counts only if it is a label itself.
    for look, own in by_look.items():
        if isinstance(look, float):
            groups += [own | by_look[other] for other in _roundings(look) if other in by_look]
    tuples = [label for label in labels if isinstance(label, tuple)]
    for own in _file_under(lambda label: [len(label)], tuples).values():
        groups += _alike_in_every_part(tuple(own))
    return _of_two_or_more(groups)


def _alike_in_every_part(labels: _Group) -> list[_Group]:
    """Split tuples of one length by each place in turn, and keep together what looks alike."""
    places = {}
    for place, parts in enumerate(zip(*labels, strict=True)):
        alike = [frozenset(group) for group in _alike(dict.fromkeys(parts))]  # They keep a hash.
        places[place] = _file_under(iter, alike)
    groups = [labels]
    # The clearest places go first, so that few labels are left to be tried in several groups.
    for place in sorted(places, key=lambda place: len(places[place])):
        keys = partial(_keys_at, place, places[place])
        groups = _of_two_or_more(own for old in groups for own in _file_under(keys, old).values())
    return groups


def _keys_at(place: int, groups_of: dict[Any, Any], label: Any) -> Any:
    """Return the groups that one part of a label is in. It may be alone in its own."""
    part = label[place]
    return groups_of.get(part, [(part,)])


def _file_under(keys: Callable[[Any], Any], items: Iterable[Any]) -> dict[Any, dict[Any, None]]:
    """List each item under all of its keys, in order."""
    filed: dict[Any, dict[Any, None]] = defaultdict(dict)
    for item in items:
        for key in keys(item):
            filed[key][item] = None
    return filed


def _of_two_or_more(groups: Iterable[Collection[Any]]) -> list[_Group]:
    return list(dict.fromkeys(tuple(group) for group in groups if len(group) > 1))


def _looks(label: Hashable) -> tuple[Hashable, ...]:
    """Return all that a label could be taken for, once printed or saved in a file."""
    if isinstance(label, str):
        return _readings(label)
    if isinstance(label, bytes):
        return _readings(label.decode(errors="surrogateescape")) + _readings(repr(label))
    try:
        as_float = _readings(str(float(label))) if isinstance(label, Fraction) else ()
        return repr(label), *_readings(str(label)), *as_float
    except Exception:  # noqa: BLE001  A label need not be printable, and then looks like no other.
        return ()


@lru_cache(256)  # A scorer meets the same few labels in every trial.
def _readings(text: str) -> tuple[Hashable, ...]:
    text = fold(unicodedata.normalize("NFKC", text)).replace("\ufeff", "")
    if (number := read_numeral(text)) is None:
        return (text,)
    if number == number.to_integral_value():
        return (number,)
    return float(number), Decimal(f"{number:.12g}")


def _roundings(number: float) -> list[Hashable]:
    """Return the looks of a number's float32, and 0 if the number may be noise.

    A file shows a float32 in full, or to 7 to 9 digits. The short forms count only for a number of
    more than 9 digits, and only if they have more than 6 themselves. So 1/3 looks like 0.33333334,
    but 0.12345671 does not look like 0.1234567, nor 0.1000000001 like 0.1.
    """
    (single,) = array("f", [number])
    looks: list[Hashable] = [single, Decimal(f"{single:.12g}")]
    if _round(number, 9) != number:
        saved = (_round(single, digits) for digits in (7, 8, 9))
        looks += [short for short in saved if _round(short, 6) != short]
    if abs(number) <= _NOISE:
        looks.append(0)
    return looks


def _round(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
