"""The formulas, and the pure functions that score a batch of runs."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Literal, NamedTuple

from ._fields import RANK_FIELDS, is_single
from ._inputs import read_runs
from ._tally import Counts, Scenarios, tally
from .runs import _show

_Groups = str | Iterable[Hashable] | None
_OnFailure = Literal["raise", "drop", "penalize"]


class _Metric(NamedTuple):
    """A mean over some of a scenario's runs."""

    total: Callable[[Counts], int]  # The sum over those runs.
    over: Literal["all", "null", "signal"]
    better: Literal["higher", "lower"] | None
    penalty: int | None = None  # What a failed run scores under "penalize". None drops it.


_METRICS = {
    "exact_rate": _Metric(lambda c: c.exact, "all", "higher", penalty=0),
    "mae": _Metric(lambda c: c.excess + c.shortfall, "all", "lower"),
    "over_rate": _Metric(lambda c: c.over, "all", "lower"),
    "under_rate": _Metric(lambda c: c.under, "all", "lower"),
    "type_i_rate": _Metric(lambda c: c.false_alarms, "null", "lower", penalty=1),
    "power_rate": _Metric(
        lambda c: c.signal - c.signal_failed - c.under, "signal", "higher", penalty=0
    ),
    "bias": _Metric(lambda c: c.excess - c.shortfall, "all", None),
    "failure_rate": _Metric(lambda c: 0, "all", "lower", penalty=1),  # Under every policy.
}
# A metric in each scenario that has runs of its kind, as (total, n). n is 0 if all were dropped.
_Terms = dict[Hashable, tuple[int, int]]


def _terms(name: str, scenarios: Scenarios, on_failure: str) -> _Terms:
    metric = _METRICS[name]
    penalty = metric.penalty if on_failure == "penalize" or name == "failure_rate" else None
    terms = {}
    for label, counts in scenarios.items():
        runs, failed = counts.among(metric.over)
        if runs:
            total = metric.total(counts)
            terms[label] = (
                (total, runs - failed) if penalty is None else (total + penalty * failed, runs)
            )
    return terms


def _mean(terms: _Terms) -> float:
    """Average total / n over the scenarios in exact integers, rounding once at the end."""
    totals: dict[int, int] = defaultdict(int)
    for total, n in terms.values():
        totals[n] += total
    if not totals or 0 in totals:
        return math.nan
    common = math.lcm(*totals)
    return sum(total * (common // n) for n, total in totals.items()) / (common * len(terms))


def _check_options(on_failure: object, fields: object) -> None:
    _check_choice("on_failure", on_failure, ("raise", "drop", "penalize"))
    rule = f"fields must be two different names, true then selected, not {_show(fields)}"
    if not isinstance(fields, (tuple, list)) or not all(isinstance(f, str) for f in fields):
        raise TypeError(rule)
    if len(fields) != 2 or fields[0] == fields[1]:
        raise ValueError(rule)


def _check_choice(option: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{option} must be one of {choices}, not {_show(value)}")


def _metric_names(metrics: Iterable[str] | None, on_failure: str) -> tuple[str, ...]:
    if metrics is None:
        six = tuple(_METRICS)[:6]
        return six if on_failure == "raise" else (*six, "failure_rate")
    if is_single(metrics) or isinstance(metrics, (set, frozenset)):
        raise TypeError(f"metrics must be a list of names, such as ['mae'], not {_show(metrics)}")
    names = tuple(metrics)
    for name in names:
        _check_choice("each of metrics", name, tuple(_METRICS))
    if not names or len(set(names)) < len(names):
        raise ValueError(f"metrics must name at least one metric, and each once, not {names}")
    return tuple(map(str, names))


def score_runs(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    on_failure: _OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
    metrics: Iterable[str] | None = None,
) -> dict[str, float]:
    """Score a batch of runs on several metrics, in one pass.

    Args:
        runs: An iterable of (true, selected) pairs, `Run`s or records; a table or an (n, 2)
            array; or, with `selected`, the true ranks or one true rank for all runs.
        selected: The selected ranks, paired with the true ranks by position.
        scenario_groups: One label per run, or the name or names of the fields that hold them.
            Each metric is then the plain mean of its values in the scenarios. None pools the runs.
        on_failure: What a run with no selected rank does. "raise" stops. "drop" scores the
            answered runs. "penalize" also counts it against the method in `exact_rate`,
            `type_i_rate` and `power_rate`.
        fields: The names of the true and the selected rank in records and tables.
        metrics: The metrics wanted, in order. By default all but `bias`, with `failure_rate` only
            if `on_failure` allows failures.

    Returns:
        Each metric's correctly rounded value. It is NaN if there is no run to take it over, or if
        some scenario lost all such runs to failures.

    Raises:
        ValueError: A rank, label, length or option is wrong, a field is absent, or the batch is
            empty. Runs are counted from 0 in messages.
        TypeError: An input is of the wrong kind.

    Examples:
        >>> runs = [(2, 2), (2, 3), (1, 1), (1, 1), (1, 1)]
        >>> score_runs(runs, metrics=["exact_rate", "type_i_rate"])
        {'exact_rate': 0.8, 'type_i_rate': nan}
        >>> score_runs(runs, scenario_groups=list("aabbb"), metrics=["exact_rate"])
        {'exact_rate': 0.75}
    """
    _check_options(on_failure, fields)
    names = _metric_names(metrics, on_failure)
    batch = read_runs(runs, selected, fields, scenario_groups=scenario_groups)
    scenarios = tally(batch, on_failure)[None]
    return {name: _mean(_terms(name, scenarios, on_failure)) for name in names}


def _score_one(
    name: str,
    runs: object,
    selected: object,
    groups: _Groups,
    on_failure: _OnFailure,
    fields: Sequence[str],
) -> float:
    return score_runs(
        runs, selected, scenario_groups=groups, on_failure=on_failure, fields=fields, metrics=[name]
    )[name]


def exact_rate(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    on_failure: _OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the fraction of runs with selected == true. See `score_runs`.

    >>> exact_rate(3, [3, 3, 3, 5])
    0.75
    """
    return _score_one("exact_rate", runs, selected, scenario_groups, on_failure, fields)


def mae(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    on_failure: _OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the mean of abs(selected - true). See `score_runs`.

    >>> mae(3, [3, 3, 2, 5])
    0.75
    """
    return _score_one("mae", runs, selected, scenario_groups, on_failure, fields)


def over_rate(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    on_failure: _OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the fraction of runs with selected > true. See `score_runs`.

    >>> over_rate(3, [3, 3, 2, 5])
    0.25
    """
    return _score_one("over_rate", runs, selected, scenario_groups, on_failure, fields)


def under_rate(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    on_failure: _OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the fraction of runs with selected < true. See `score_runs`.

    >>> under_rate(3, [3, 1, 2, 5])
    0.5
    """
    return _score_one("under_rate", runs, selected, scenario_groups, on_failure, fields)


def type_i_rate(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    on_failure: _OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the fraction of null runs (true == 0) with selected > 0. See `score_runs`.

    >>> type_i_rate([(0, 0), (0, 2), (3, 3)])
    0.5
    """
    return _score_one("type_i_rate", runs, selected, scenario_groups, on_failure, fields)


def power_rate(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    on_failure: _OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the fraction of signal runs (true > 0) with selected >= true. See `score_runs`.

    Power rewards over-selection: a method that always picks too many has power 1.

    >>> power_rate([(0, 0), (3, 2), (3, 9)])
    0.5
    """
    return _score_one("power_rate", runs, selected, scenario_groups, on_failure, fields)


def bias(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    on_failure: _OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the mean of selected - true. See `score_runs`.

    >>> bias(3, [3, 3, 1, 4])
    -0.25
    """
    return _score_one("bias", runs, selected, scenario_groups, on_failure, fields)


def failure_rate(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: _Groups = None,
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the fraction of all runs that have no selected rank. See `score_runs`.

    >>> failure_rate(3, [3, 3, 2, None])
    0.25
    """
    return _score_one("failure_rate", runs, selected, scenario_groups, "drop", fields)
