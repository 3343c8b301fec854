"""The options' types, and their checks."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from statistics import NormalDist
from typing import Literal, get_args

from ._input.containers import is_single
from ._input.request import Request
from ._input.values import quote
from ._tally import Metric

Groups = str | Iterable[Hashable] | None
OnFailure = Literal["raise", "drop", "penalize"]
OnUndefined = Literal["warn", "raise", "nan"]
# What metrics=None means. These never change: programs rely on them, and the scorer's repr, which
# keys checkpoints, does not spell them out.
_DEFAULT_METRICS = ("exact_rate", "mae", "over_rate", "under_rate", "type_i_rate", "power_rate")
SUMMARY_METRICS = (*_DEFAULT_METRICS, "bias", "failure_rate")
_FIELDS_RULE = "fields must be two different names, true then selected"


def make_request(groups: Groups, on_failure: str, fields: object, **labels: Groups) -> Request:
    """Check the options that every function takes."""
    check_choice("on_failure", on_failure, get_args(OnFailure))
    if not isinstance(fields, (tuple, list)) or not all(isinstance(f, str) for f in fields):
        raise TypeError(f"{_FIELDS_RULE}, not {quote(fields)}")
    if len(fields) != 2 or fields[0] == fields[1]:
        raise ValueError(f"{_FIELDS_RULE}, not {quote(fields)}")
    return Request(fields, on_failure, {**labels, "scenario_groups": groups})


def check_choice(option: str, value: object, choices: tuple[str, ...]) -> None:
    """Check that an option has one of its values."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{option} must be one of {choices}, not {quote(value)}")


def choose_metrics(
    table: Mapping[str, Metric], metrics: Iterable[str] | None, on_failure: str
) -> dict[str, Metric]:
    """Return the metrics that were asked for, or else the default ones."""
    if metrics is None:
        metrics = _DEFAULT_METRICS if on_failure == "raise" else (*_DEFAULT_METRICS, "failure_rate")
    if is_single(metrics) or isinstance(metrics, (set, frozenset)):
        raise TypeError(f"metrics must be a list of names, such as ['mae'], not {quote(metrics)}")
    names = tuple(metrics)
    for name in names:
        check_choice("each of metrics", name, tuple(table))
    if not names or len(set(names)) < len(names):
        raise ValueError(f"metrics must name at least one metric, and each once, not {names}")
    return {str(name): table[name] for name in names}


def normal_quantile(confidence: float) -> float:
    """Return z for a two-sided confidence."""
    rule = f"confidence must be a number between 0 and 1, such as 0.95, not {quote(confidence)}"
    if not isinstance(confidence, Real):
        raise TypeError(rule)
    if not 0 < confidence < 1:
        raise ValueError(rule)
    return -NormalDist().inv_cdf((1 - float(confidence)) / 2)
