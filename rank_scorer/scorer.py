"""The scorer that trade-study calls once per trial.

It takes the options of `score_runs`, and `on_undefined`, which says what a NaN metric does: "warn"
(the default), "raise" or "nan". `score` takes the truth and the selection, each a rank, a column,
or a record or table with its field; or a batch of runs on one side and None on the other. Labels
are looked for in truth, then in observations, and a single label covers all runs.

>>> RankSelectionScorer(metrics=["mae"]).score({"true_rank": 3}, [3, 4])
{'mae': 0.5}
"""

import math
import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ._arrays import as_list
from ._fields import RANK_FIELDS, Fields, is_column, is_single, no_field
from ._inputs import Batch, could_be_names, read_columns, read_runs
from ._notes import why_undefined
from ._tally import tally
from .metrics import (
    _METRICS,
    _check_choice,
    _check_options,
    _Groups,
    _mean,
    _metric_names,
    _OnFailure,
    _terms,
)
from .runs import _as_label, _check_each, _show

_MATRIX_CURE = "If they are data, the selector belongs in the simulator's generate()"


class UndefinedMetricWarning(UserWarning):
    """The scorer returned NaN for a metric that had no runs to be taken over."""


@dataclass(frozen=True, kw_only=True, repr=False)
class _Options:
    """The scorer's options. A new one needs a default, which older pickles will fall back on."""

    scenario_groups: _Groups = None
    on_failure: _OnFailure = "raise"
    fields: Sequence[str] = RANK_FIELDS
    metrics: Iterable[str] | None = None
    on_undefined: Literal["warn", "raise", "nan"] = "warn"

    def __post_init__(self) -> None:
        _check_options(self.on_failure, self.fields)
        _check_choice("on_undefined", self.on_undefined, ("warn", "raise", "nan"))
        object.__setattr__(self, "scenario_groups", _freeze(self.scenario_groups))
        object.__setattr__(self, "fields", tuple(self.fields))
        if self.metrics is not None:
            object.__setattr__(self, "metrics", _metric_names(self.metrics, self.on_failure))

    @property
    def maximize(self) -> tuple[str, ...]:
        """The names of this scorer's metrics for which higher is better."""
        return self._better("higher")

    @property
    def minimize(self) -> tuple[str, ...]:
        """The names of this scorer's metrics for which lower is better."""
        return self._better("lower")

    def _better(self, direction: str) -> tuple[str, ...]:
        names = _metric_names(self.metrics, self.on_failure)
        return tuple(name for name in names if _METRICS[name].better == direction)

    def __repr__(self) -> str:
        # Users put this text in checkpoint keys, so a new option may appear only when it is set.
        groups = self.scenario_groups
        if isinstance(groups, tuple) and not could_be_names(groups):
            # A label's own repr may hold an address, or match that of a different label.
            numbers: dict[Hashable, int] = {}
            groups = tuple(numbers.setdefault(label, len(numbers)) for label in _labels(groups))
        return (
            f"{type(self).__name__}(scenario_groups={groups!r}, on_failure={self.on_failure!r}, "
            f"fields={self.fields!r}, metrics={self.metrics!r}, on_undefined={self.on_undefined!r})"
        )


# trade-study hashes the source of this class, so any edit voids users' checkpoints and caches.
# Edit it when scores change, and only then.
@dataclass(frozen=True, repr=False)
class RankSelectionScorer(_Options):
    """Scores trade-study trials. This module's docstring describes its options and inputs."""

    def score(
        self, truth: object, observations: object = None, config: object = None
    ) -> dict[str, float]:
        """Score what a simulator's `generate` returned. `config` is not used."""
        return _score(self, truth, observations)


def _freeze(groups: _Groups) -> _Groups:
    """Check and copy per-run labels, since every trial reads them again."""
    if groups is None or isinstance(groups, str):
        return groups
    if not is_column(groups):
        raise TypeError(f"scenario_groups must be field names or labels, not {_show(groups)}")
    values = tuple(as_list(groups))
    labels = _labels(values)
    return values if could_be_names(values) else labels


def _labels(values: Iterable[object]) -> tuple[Hashable, ...]:
    return tuple(_check_each(lambda value: _as_label(value, "scenario_groups"), values))


def _score(options: _Options, truth: object, observations: object) -> dict[str, float]:
    sides = Fields(truth, options.fields), Fields(observations, options.fields)
    batch = _read_trial(*sides, options.scenario_groups)
    scenarios = tally(batch, options.on_failure)[None]
    names = _metric_names(options.metrics, options.on_failure)
    terms = {name: _terms(name, scenarios, options.on_failure) for name in names}
    scores = {name: _mean(terms[name]) for name in names}
    if options.on_undefined != "nan" and any(map(math.isnan, scores.values())):
        message = (
            f"{' '.join(why_undefined(terms, scenarios))} Add such runs to the trial, name only "
            "defined metrics in metrics=, or accept NaN with on_undefined='nan'"
        )
        if options.on_undefined == "raise":
            raise ValueError(message)
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return scores


def _read_trial(truth: Fields, observed: Fields, groups: _Groups) -> Batch:
    """Read a batch on one side, or true ranks on one side and selected ranks on the other."""
    if _is_matrix(observed, pairs_allowed=truth.source is None):
        raise TypeError(f"observations are a matrix, not selected ranks. {_MATRIX_CURE}")
    if truth.source is None:
        return read_runs(observed.source, None, observed.ranks, scenario_groups=groups)
    if observed.source is None:
        # Beside one true rank and no selection, None is a failed run. Otherwise truth is a batch.
        true_key, selected_key = map(truth.find, truth.ranks)
        if true_key is None or selected_key is not None or not is_single(truth.get(true_key)):
            return read_runs(truth.source, None, truth.ranks, scenario_groups=groups)
    ranks, sources = [], []
    for side, name in [(truth, truth.ranks[0]), (observed, observed.ranks[1])]:
        if (key := side.find(name)) is not None:
            ranks.append(side.get(key))
            sources.append(side)
        elif is_column(side.source) or not side.exist:
            ranks.append(side.source)
        elif side is truth:
            raise ValueError(f"truth has {no_field([side], name, 'fields')}")
        else:
            raise ValueError(
                f"observations have {no_field([side], name, 'fields')}. {_MATRIX_CURE}"
            )
    return read_columns(ranks[0], ranks[1], sources, scenario_groups=groups)


def _is_matrix(observed: Fields, *, pairs_allowed: bool) -> bool:
    value = observed.source
    if type(value) in (list, tuple):
        return not pairs_allowed and any(map(is_column, value[:1]))
    shape = None if observed.keys else getattr(value, "shape", None)
    if not isinstance(shape, tuple) or len(shape) < 2 or observed.find(observed.ranks[1]):
        return False
    return not (pairs_allowed and shape[1:] == (2,))
