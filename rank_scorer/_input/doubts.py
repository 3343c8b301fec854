"""Input with two plausible readings, which keeps its value and warns."""

import inspect
import unicodedata
import warnings
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations
from typing import Any

from .containers import index_of
from .values import clean_label, fold, quote, read_numeral

_PACKAGE = __name__.rsplit(".", 2)[0]
_NOISE = 1e-15  # Sums such as 0.1 + 0.2 - 0.3 miss 0 by less than this.
_Twins = tuple[Hashable, Hashable]


class AmbiguousInputWarning(UserWarning):  # Pickles record this module's name.
    """The input has two plausible readings. The message gives the one taken, and the cure."""


class Doubts:
    """What one call has come to doubt. It warns at the end, since an error would say more."""

    def __init__(self) -> None:
        self.messages: dict[str, str] = {}  # The first of each kind.
        self.indexes: dict[str, Any] = {}  # The keys of each pandas input, by its name.

    def add(self, kind: str, message: str) -> None:
        """Keep a doubt, unless there is already one of its kind."""
        self.messages.setdefault(kind, message)

    def adopt(self, batch: str, other: "Doubts") -> None:
        """Take over the doubts about one of two batches."""
        for kind, message in other.messages.items():
            self.add(kind, f"in {batch}: {message}")
        for name, index in other.indexes.items():
            self.indexes[f"{name} in {batch}"] = index

    def see_column(self, name: str, values: object) -> None:
        """Remember the order of a column, if it has an index unlike those before it."""
        with suppress(Exception):  # See `check_order`.
            index = index_of(values)
            if index is not None and not any(map(index.equals, self.indexes.values())):
                self.indexes[name] = index

    def check_order(self, cure: str = "Take both from one frame, in one order") -> None:
        """Doubt the indexes so far, if they are out of step, and then forget them."""
        for (name, index), (other_name, other) in combinations(self.indexes.items(), 2):
            with suppress(Exception):  # Keys that cannot be compared, such as lists, say nothing.
                if _is_reordered(index, other):
                    self.add(
                        "order",
                        f"the indexes of {name} and {other_name} hold the same keys in different "
                        f"orders, {quote(list(index[:9]))} and {quote(list(other[:9]))}, and are "
                        f"paired by position. {cure}. If the order is right, drop the indexes with "
                        "reset_index(drop=True)",
                    )
        self.indexes.clear()

    def check_and_warn(self, methods: Mapping[Hashable, Iterable[Hashable]]) -> None:
        """Check the indexes and the labels, then raise each doubt at the caller's line."""
        self.check_order()
        scenarios = dict.fromkeys(chain(*methods.values()))
        for option, labels in [("by", methods), ("scenario_groups", scenarios)]:
            if twins := _twins(labels):
                self.add(
                    "twins",
                    f"in the labels of {option}, {quote(twins[0])} and {quote(twins[1])} look "
                    "alike but differ, so they are kept separate. If they are the same, give them "
                    "one type and spelling, and round any fractions. Otherwise rename one",
                )
            for label in labels:
                if isinstance(label, tuple) and set(label) == {None}:
                    self.add(
                        "blank",
                        f"in the labels of {option}, every part of {quote(label)} is missing, and "
                        "it is kept as a label of its own. If the file had merged cells, repeat "
                        "each label in all of its rows. Otherwise fill in one part",
                    )
        for message in self.messages.values():
            warnings.warn(message, AmbiguousInputWarning, stacklevel=_callers_level())


def _callers_level() -> int:
    """Count the frames that lie inside this package, under whatever name it was vendored."""
    level = 0
    frame = inspect.currentframe()
    while frame and f"{frame.f_globals.get('__name__')}.".startswith(f"{_PACKAGE}."):
        level += 1
        frame = frame.f_back
    return level


def _is_reordered(index: Any, other: Any) -> bool:
    """Compare a pandas index, or the tuple of keys that a scorer kept, with another index."""
    if len(index) != len(other) or other.equals(index):
        return False
    # Cleaning every key is slow, and one clean key that the first lacks settles it.
    with suppress(Exception):  # pandas cannot subtract every type of index from every other.
        if any(clean_label(key) == key for key in other.difference(index, sort=False)[:9]):
            return False
    keys = list(map(clean_label, index))
    other_keys = list(map(clean_label, other))
    return keys != other_keys and Counter(keys) == Counter(other_keys)


def _twins(labels: Collection[Hashable]) -> _Twins | None:
    """Find two labels that look alike, or two such parts at the same place in their labels."""
    if twins := _whole_twins(labels):
        return twins
    places: dict[int, dict[Hashable, None]] = defaultdict(dict)
    for label in labels:
        if isinstance(label, tuple):
            for place, part in enumerate(label):
                places[place][part] = None
    for parts in places.values():
        if twins := _twins(parts):
            return twins
    return None


def _whole_twins(labels: Iterable[Hashable]) -> _Twins | None:
    seen: dict[Hashable, Hashable] = {}  # The first label to have each look.
    for label in labels:
        for look in _looks(label):
            if seen.setdefault(look, label) is not label:
                return seen[look], label
    # Many fractions share a float32, or lie near 0, so that counts only if it is a label itself.
    for look, label in seen.items():
        if isinstance(look, float):
            zero = [0] if abs(look) <= _NOISE else []
            for rounded in chain(_as_float32(look), zero):
                if seen.get(rounded, label) is not label:
                    return label, seen[rounded]
    return None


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


def _as_float32(number: float) -> list[Hashable]:
    """Return the looks of a number's float32: in full, and as a file shows it, to 7 to 9 digits.

    The short forms count only for a number of more than 9 digits, and only if they have more than
    6 themselves. So 1/3 looks like 0.33333334, but 0.12345671 does not look like 0.1234567, nor
    0.1000000001 like 0.1.
    """
    (single,) = array("f", [number])
    looks: list[Hashable] = [single, Decimal(f"{single:.12g}")]
    if _round(number, 9) != number:
        saved = (_round(single, digits) for digits in (7, 8, 9))
        looks += [short for short in saved if _round(short, 6) != short]
    return looks


def _round(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
