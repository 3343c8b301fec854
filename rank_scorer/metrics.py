"""What each metric is, and the pure functions that score a batch of runs."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Any

from ._input.batches import chunks_from_arguments
from ._input.fields import RANK_FIELDS
from ._options import Groups, OnFailure, choose_metrics, make_request
from ._tally import RATE, Metric, Tally, exact_mean

# Each is the mean of a score of the true rank t and the selected rank s, over all the runs, the
# null ones (t == 0) or the signal ones (t > 0). A failed run has no s, so under "penalize" it
# scores the penalty, or is dropped if that is None. A new row joins no default.
METRICS = {
    "exact_rate": Metric(lambda t, s: s == t, "all", "higher", bounds=RATE, penalty=0),
    "mae": Metric(lambda t, s: abs(s - t), "all", "lower", bounds=(0.0, inf), penalty=None),
    "over_rate": Metric(lambda t, s: s > t, "all", "lower", bounds=RATE, penalty=None),
    "under_rate": Metric(lambda t, s: s < t, "all", "lower", bounds=RATE, penalty=None),
    "type_i_rate": Metric(lambda t, s: s > 0, "null", "lower", bounds=RATE, penalty=1),
    "power_rate": Metric(lambda t, s: s >= t, "signal", "higher", bounds=RATE, penalty=0),
    "bias": Metric(lambda t, s: s - t, "all", None, bounds=(-inf, inf), penalty=None),
    "failure_rate": Metric(lambda t, s: 0, "all", "lower", bounds=RATE, penalty=1, droppable=False),
}


def score_runs(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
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
        metrics: The metrics wanted, in order. By default the first six, and `failure_rate` too
            if `on_failure` allows failures.

    Returns:
        Each metric's correctly rounded value. It is NaN if there is no run to take it over, or if
        some scenario lost all such runs to failures.

    Raises:
        ValueError: A rank, label, length or option is wrong, a field is absent, the batch is
            empty, or the input has two plausible readings. Runs are counted from 0 in messages.
            An iterator may have lost runs by then, so make it again before you retry.
        TypeError: An input is of the wrong kind.

    Warns:
        AmbiguousInputWarning: Filled cells under a `csv.DictReader`'s `restkey` are ignored.

    Examples:
        >>> runs = [(2, 2), (2, 3), (1, 1), (1, 1), (1, 1)]
        >>> score_runs(runs, metrics=["exact_rate", "type_i_rate"])
        {'exact_rate': 0.8, 'type_i_rate': nan}
        >>> score_runs(runs, scenario_groups=list("aabbb"), metrics=["exact_rate"])
        {'exact_rate': 0.75}
    """
    request = make_request(scenario_groups, on_failure, fields)
    tally = Tally(choose_metrics(METRICS, metrics, on_failure), request)
    methods = tally.read(chunks_from_arguments(runs, selected, request))
    terms = tally.terms(methods[None])
    return {name: exact_mean(parts) for name, parts in terms.items()}


def _score_one(
    name: str, runs: Any, selected: Any, groups: Groups, policy: OnFailure, fields: Sequence[str]
) -> float:
    return score_runs(
        runs, selected, scenario_groups=groups, on_failure=policy, fields=fields, metrics=[name]
    )[name]


def exact_rate(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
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
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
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
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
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
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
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
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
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
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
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
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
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
    scenario_groups: Groups = None,
    fields: Sequence[str] = RANK_FIELDS,
) -> float:
    """Return the fraction of all runs that have no selected rank. See `score_runs`.

    >>> failure_rate(3, [3, 3, 2, None])
    0.25
    """
    return _score_one("failure_rate", runs, selected, scenario_groups, "drop", fields)
