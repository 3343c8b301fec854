"""One run, and what counts as a rank or a label."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

_MAX_RANK = 1_000_000_000
_NO_RANK = frozenset({"", "na", "n/a", "nan", "null", "none"})
# Stricter than float(), which also reads "1_0" and "inf".
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Run:
    """What a method selected on one simulated data set. Ranks are checked and stored as `int`.

    Attributes:
        true_rank: The rank that the data were made with. It is 0 in a null run.
        selected_rank: The rank that the method chose, or None if it gave none.
        scenario: A label, used when `scenario_groups="scenario"`.

    Examples:
        >>> Run("3", 4.0)
        Run(true_rank=3, selected_rank=4, scenario=None)
    """

    true_rank: int
    selected_rank: int | None
    scenario: Hashable | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "true_rank", _as_true_rank(self.true_rank))
        object.__setattr__(self, "selected_rank", _as_rank(self.selected_rank, "selected"))


def _as_true_rank(value: object) -> int:
    if (rank := _as_rank(value, "true")) is None:
        raise ValueError(f"true rank {_show(value)} is missing. Fill it in or remove the run")
    return rank


def _as_rank(value: object, role: str) -> int | None:
    """Return a rank as an int, or None for no rank."""
    if type(value) is int and 0 <= value <= _MAX_RANK:
        return value
    number = _unbox(value)
    if isinstance(number, str):
        text = number.strip()
        if text.lower() in _NO_RANK:
            return None
        if not _NUMBER.fullmatch(text):
            raise ValueError(_not_a_rank(value, role))
        number = Decimal(text)  # A float would round "3.0000000000000001" to a whole number.
    elif _is_missing(number):
        return None
    elif isinstance(number, bool) or _is_time(number) or not isinstance(number, (Real, Decimal)):
        raise TypeError(_not_a_rank(value, role))
    if number < 0 or number > _MAX_RANK or number != int(number):
        raise ValueError(_not_a_rank(value, role))
    return int(number)


def _not_a_rank(value: object, role: str) -> str:
    cure = ", or None if the run failed" if role == "selected" else ""
    return (
        f"{role} rank {_show(value)} is not a rank. "
        f"Give a whole number from 0 to {_MAX_RANK:,}{cure}"
    )


def _as_label(value: object, option: str) -> Hashable:
    """Return a label in the one form that all its spellings share."""
    label = _clean_label(value)
    if label is None:
        raise ValueError(f"{option} label {_show(value)} is missing. Give every run a label")
    try:
        hash(label)
    except TypeError:
        raise TypeError(
            f"{option} label {_show(value)} is not hashable. Use text, a number or a tuple of them"
        ) from None
    return label


def _clean_label(value: object) -> Hashable:
    if type(value) is not str:
        value = _unbox(value)
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip()) or None
    if isinstance(value, tuple):
        return tuple(map(_clean_label, value))
    return None if _is_missing(value) else value


def _is_missing(value: Any) -> bool:
    # pandas.NA has no truth value, so it is known by name. NaN and NaT differ from themselves.
    if value is None or type(value).__name__ == "NAType":
        return True
    return not getattr(value, "shape", ()) and bool(value != value)


def _unbox(value: Any) -> Any:
    """Turn a NumPy or Arrow scalar into its Python value, which is None for a masked entry."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "tolist") and not _is_time(value):
        return value.tolist()
    return value.as_py() if hasattr(value, "as_py") else value


def _is_time(value: object) -> bool:
    """Spot NumPy's dates and durations, which pass for integers once converted."""
    return getattr(getattr(value, "dtype", None), "kind", None) in ("m", "M")


def _check_each(check: Callable[[Any], Any], runs: Iterable[Any], start: int = 0) -> list[Any]:
    checked = []
    for index, run in enumerate(runs, start):
        try:
            checked.append(check(run))
        except (TypeError, ValueError) as error:
            raise _at_run(index, error) from None
    return checked


def _at_run(index: int, error: Exception) -> Exception:
    return (TypeError if isinstance(error, TypeError) else ValueError)(f"run {index}: {error}")


def _show(value: object) -> str:
    """Quote a value in an error, on one line of bounded length."""
    text = re.sub(r"\n\s*", " ", repr(value))
    return text if len(text) <= 80 else f"{text[:77]}..."
