"""What counts as a rank or a label, and how an error points at one."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from numbers import Number, Real
from typing import Any, TypeVar

from .containers import (
    is_column,
    is_table,
    is_time,
    length_of,
    refuse_if_lazy,
    shape_of,
    unbox,
)

FAILED_CURE = ". A failed run takes None as its selected rank"
MASKED_CURE = ", by np.ma.concatenate if they are masked"  # np.concatenate drops the masks.
# The shortest way to add or delete runs often names the wrong winner, so errors only point there.
SEE_CAUSES = "If runs are missing or repeated, read help(compare) before you add or delete any"
_NULL_CURE = (
    ". If a null scenario has no factor levels, give it one that no other has, such as -1, in the "
    "label column only"
)
_T = TypeVar("_T")
_MAX_RANK = 1_000_000_000
NO_RANK = frozenset({"", "na", "n/a", "nan", "-nan", "null", "none", "<na>", "#n/a", "."})
# Stricter than float(), which also reads "1_0" and "inf".
_NUMERAL = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)
# As programs save a seed. "0e12", "12e4" and "1E3" may be ids. An int prints 4,300 digits at most.
_SAVED_NUMBER = re.compile(
    r"""-?\d{1,4300} (\.0+ | (\.\d+)?[eE][+-]\d\d)?     # 7, 7.0 and 1e+05
      | -?[1-9] (\.\d+)? e[1-9]?\d                      # 2e3 and 1.0e6
    """,
    re.ASCII | re.VERBOSE,
)
# A BOM, also as Windows' default encoding shows it. Behind that or a space, `csv` keeps the quotes.
_WRAPPED = re.compile(r'(?:\ufeff|\xef\xbb\xbf)?\s*("?)(.*)\1', re.DOTALL)


def as_true_rank(value: object) -> int:
    """Return a rank as an int."""
    if (rank := _as_rank(value, "true")) is None:
        raise ValueError(
            f"true rank {quote(value)} is missing. In that column alone, give the rank that the "
            "run's data were made with, even if the run failed. Fill down only if cells were "
            "merged. Remove only rows that never had a true rank, such as real data or remarks. "
            "Filling or removing every blank would erase the failed runs"
        )
    return rank


def as_selected_rank(value: object) -> int | None:
    """Return a rank as an int, or None for no rank."""
    return _as_rank(value, "selected")


def _as_rank(value: object, role: str) -> int | None:
    if type(value) is int and 0 <= value <= _MAX_RANK:
        return value
    number = unbox(value)
    if isinstance(number, str):
        if number.strip().lower() in NO_RANK:
            return None
        if (number := read_numeral(number)) is None:
            raise ValueError(_not_a_rank(value, role))
    elif _is_missing(number):
        return None
    elif isinstance(number, bool) or is_time(number) or not isinstance(number, (Real, Decimal)):
        refuse_if_lazy(number)
        if (is_column(number) or is_table(number)) and length_of(number) != 0:
            raise TypeError(
                f"{role} rank {quote(value)} is a whole column or table. Give each run one rank. "
                f"If the runs come as several tables, concatenate them first{MASKED_CURE}"
            )
        raise TypeError(_not_a_rank(value, role))
    if number < 0 or number > _MAX_RANK or number != int(number):
        raise ValueError(_not_a_rank(value, role))
    return int(number)


def _not_a_rank(value: object, role: str) -> str:
    cure = FAILED_CURE if role == "selected" else ""
    if role == "true" and isinstance(value, str) and not is_one_number(value):
        cure = ". If it is a heading, read each file with its own csv.DictReader"
    return (
        f"{role} rank {quote(value)} is not a rank. Give a whole number from 0 to {_MAX_RANK:,}"
        f"{spacing_cure([value]) or cure}"
    )


def spacing_cure(cells: Iterable[object]) -> str:
    """Give the cure for cells that kept their quotes, if there are any."""
    if any(isinstance(cell, str) and re.match(' +"', cell) for cell in cells):
        return ". A space stands before a quote, so read the file with skipinitialspace=True"
    return ""


def read_numeral(text: str) -> Decimal | None:
    """Return the number that a text spells. A float would round "3.0000000000000001" to 3."""
    return Decimal(text.strip()) if _NUMERAL.fullmatch(text.strip()) else None


def is_one_number(value: object) -> bool:
    """Whether a value is a number or spells one, be it a valid rank or not."""
    if isinstance(value, str):
        return read_numeral(value) is not None
    return isinstance(unbox(value), Number)


def as_label(option: str, *parts: object) -> Hashable:
    """Check a label, and return it in the one form that all its spellings share."""
    is_seed = option in ("replicate", "pair_by")
    clean = _clean_replicate if is_seed else clean_label
    value = parts if len(parts) > 1 else parts[0]
    label = tuple([clean(part) for part in parts]) if value is parts else clean(value)
    try:
        hash(label)
    except TypeError as error:
        cure = "Use text, a number or a tuple of them in a fixed order"
        if _holds_a_mapping(label):  # tuple() would keep only its keys, and so merge labels.
            cure = "In place of a dict d, use tuple(sorted(d.items()))"
        reword(error, f"{option} label {quote(value)} is not hashable (", f"). {cure}")
        raise
    if label is None or (isinstance(label, tuple) and set(label) == {None}):
        raise ValueError(
            f"{option} label {quote(value)} is missing, but every run needs one. If pandas read a "
            "label such as 'null' as blank, read the file with keep_default_na=False, "
            "na_values=['']. Then, if cells were merged, fill down the label columns only, since "
            "filling the whole table would erase the failed runs" + ("" if is_seed else _NULL_CURE)
        )
    return label


def _clean_replicate(value: object) -> Hashable:
    """Also read whole numbers, so that a file's seeds are those held in memory."""
    label = clean_label(value)
    if isinstance(label, str) and _SAVED_NUMBER.fullmatch(label):
        number = Decimal(label)
        whole = int(number)
        return whole if whole == number else label
    if isinstance(label, tuple):
        return tuple([_clean_replicate(part) for part in label])
    return label


def _holds_a_mapping(value: object) -> bool:
    if isinstance(value, (tuple, list)):
        return any(map(_holds_a_mapping, value))
    return isinstance(value, Mapping)


def clean_label(value: object) -> Hashable:
    """Trim and normalise text, and turn whatever is blank or missing into None."""
    if type(value) not in (str, int, tuple):
        value = unbox(value)
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip()) or None
    if isinstance(value, tuple):
        return tuple([clean_label(part) for part in value])
    if type(value) is int:  # The usual kind, which cannot be missing.
        return value
    return None if _is_missing(value) else value


def fold(text: str) -> str:
    """Return what remains of a text without its case, a BOM, and outer spaces and quotes."""
    bare = _WRAPPED.sub(r"\2", text.rstrip())
    return unicodedata.normalize("NFC", bare.casefold().strip())


def _is_missing(value: Any) -> bool:
    # NaN and NaT differ from themselves. Other objects may answer != with anything, or raise.
    comparable = isinstance(value, (Number, date)) or (is_time(value) and not shape_of(value))
    return value is None or (comparable and bool(value != value))  # noqa: PLR0124


def numbered(checked: Iterable[_T], index: int = 0) -> Iterator[_T]:
    """Yield runs that are checked as they are drawn, and name the one that fails."""
    try:
        for run in checked:
            yield run
            index += 1
    except Exception as error:
        reword(error, f"run {index}: ")
        raise


def reword(error: BaseException, before: str, after: str = "") -> None:
    """Add to an error's message in place, since it may come from the caller's own code.

    So it keeps its class, its traceback and its cause. One that is more than a plain message is
    not ours to reword.
    """
    if type(error) in (TypeError, ValueError) and list(map(type, error.args)) == [str]:
        error.args = (f"{before}{error}{after}",)


def in_scenario(label: Hashable) -> str:
    """Name a scenario in a message, unless the runs are pooled."""
    return "" if label is None else f" in scenario {quote(label)}"


def quote(value: object) -> str:
    """Quote a value in a message, on one line of bounded length."""
    text = re.sub(r"\n\s*", " ", repr(value))
    return text if len(text) <= 80 else f"{text[:77]}..."
