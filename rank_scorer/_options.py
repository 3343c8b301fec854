"""The options' types, and their checks."""

from collections.abc import Hashable, Iterable
from numbers import Real
from statistics import NormalDist
from typing import Literal, get_args

from ._formulas import METRICS
from ._input import is_single, show

Groups = str | Iterable[Hashable] | None
OnFailure = Literal["raise", "drop", "penalize"]
OnUndefined = Literal["warn", "raise", "nan"]
_FIELDS_RULE = "fields must be two different names, true then selected"


def check_options(on_failure: object, fields: object) -> None:
    """Check the options that every function takes."""
    check_choice("on_failure", on_failure, get_args(OnFailure))
    if not isinstance(fields, (tuple, list)) or not all(isinstance(f, str) for f in fields):
        raise TypeError(f"{_FIELDS_RULE}, not {show(fields)}")
    if len(fields) != 2 or fields[0] == fields[1]:
        raise ValueError(f"{_FIELDS_RULE}, not {show(fields)}")


def check_choice(option: str, value: object, choices: tuple[str, ...]) -> None:
    """Check that an option has one of its values."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{option} must be one of {choices}, not {show(value)}")


def metric_names(metrics: Iterable[str] | None, on_failure: str) -> tuple[str, ...]:
    """Return the metrics that were asked for, or else the default ones."""
    if metrics is None:
        return tuple(name for name, metric in METRICS.items() if on_failure in metric.default_under)
    if is_single(metrics) or isinstance(metrics, (set, frozenset)):
        raise TypeError(f"metrics must be a list of names, such as ['mae'], not {show(metrics)}")
    names = tuple(metrics)
    for name in names:
        check_choice("each of metrics", name, tuple(METRICS))
    if not names or len(set(names)) < len(names):
        raise ValueError(f"metrics must name at least one metric, and each once, not {names}")
    return tuple(map(str, names))


def normal_quantile(confidence: float) -> float:
    """Return z for a two-sided confidence."""
    rule = f"confidence must be a number between 0 and 1, such as 0.95, not {show(confidence)}"
    if not isinstance(confidence, Real):
        raise TypeError(rule)
    if not 0 < confidence < 1:
        raise ValueError(rule)
    return -NormalDist().inv_cdf((1 - float(confidence)) / 2)
