"""Refuse labels that differ but look alike, since they may be one label spelt in two ways."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from .values import NO_RANK, fold, quote, read_numeral

_NOISE = 1e-12  # A grid such as np.arange(-10, 10, 0.2) misses 0 by less than this.
# Any two labels of a group look alike. A label may be in several: 1.23e-20 and 1.23e-30 both look
# like 0, but not like each other.
_Group = tuple[Any, ...]


def refuse_twins(option: str, labels: Collection[Hashable], name: Any = quote) -> None:
    """Check the distinct labels of an option. `name` spells one for the message."""
    if groups := _alike(labels, _looks):
        first, second, *_ = groups[0]
        raise ValueError(
            f"in the labels of {option}, {name(first)} and {name(second)} look alike but differ. "
            "If they are the same, give them one type and spelling, and round fractions no further "
            "than makes these two equal. If they do differ, put a word before each, as in "
            'f"level {x}" for a grid of numbers. Other labels each need a word of their own'
        )


def _alike(labels: Collection[Any], looks: Any) -> list[_Group]:
    """Group the labels that look alike, as wholes or in every part."""
    by_look = _file_under(looks, labels)
    groups: list[Collection[Any]] = list(by_look.values())
    # Many fractions round to the same short one, so that counts only if it is a label itself.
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
        alike = _alike(dict.fromkeys(parts), _looks_as_a_part)
        places[place] = _file_under(iter, [frozenset(own) for own in alike])  # They keep a hash.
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
        as_float = _readings(str(float(label))) if isinstance(label, (Fraction, bool)) else ()
        return repr(label), *_readings(str(label)), *as_float
    except Exception:  # noqa: BLE001  A label need not be printable, and then looks like no other.
        return ()


def _looks_as_a_part(part: Hashable) -> tuple[Hashable, ...]:
    """Writers spell a missing part, which prints as "None", as they spell no rank."""
    return tuple(None if look in NO_RANK else look for look in _looks(part))


@lru_cache(256)  # A scorer meets the same few labels in every trial.
def _readings(text: str) -> tuple[Hashable, ...]:
    text = fold(unicodedata.normalize("NFKC", text)).replace("\ufeff", "")
    if (number := read_numeral(text)) is None:
        return (text,)
    if number == number.to_integral_value():
        return (("about", number),)
    # 15 digits stand for the fraction itself, since a reader may lose its last bit. The tag keeps
    # that look apart from an equal Decimal.
    return _round(float(number), 15), ("about", Decimal(f"{number:.12g}"))


def _roundings(number: float) -> Sequence[Hashable]:
    """Return what a file may hold in place of a fraction: a rounding of it, or of its float32.

    A fraction of up to nine digits may have been typed, like its neighbours, so only its roundings
    to ten or more count. A longer one's count from five, so 1/3 looks like 0.33333 and not 0.333.
    """
    (single,) = array("f", [number])
    meant = _round(number, 14)  # The rest may be noise, as in 0.30000000000000004.
    fewest = 10 if _round(number, 9) == meant else 5
    roundings = {_round(x, digits) for x in (number, single) for digits in range(fewest, 16)}
    roundings.discard(_round(number, 3))  # In a fine grid, 0.1 lies next to 0.100001001.
    if _round(number, 10) != meant:
        roundings.add(_round(number, 6))  # As %g writes it, however many zeros it then drops.
    fractions = [rounding for rounding in roundings if not rounding.is_integer()]
    is_noise = abs(number) < _NOISE and _round(number, 2) != meant  # 2.5e-15 was typed.
    return [("about", 0), *fractions] if is_noise else fractions


def _round(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
