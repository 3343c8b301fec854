"""`RankSelectionScorer` scores trade-study trials. It is immutable and picklable.

`score(truth, observations)` takes what a simulator's `generate` returns. That is either the true
and the selected ranks, each a rank, a column, or a record or table with its field; or a batch of
runs on one side and None on the other. `maximize` and `minimize` name the metrics by direction.

`config` is never read, so the true rank and the scenario must be in what `generate` returns. Put
runs of every scenario in each trial, and only factors of the method in the grid.

The options are arguments. If a subclass sets one as a class attribute, which would be ignored,
building it is a `TypeError`. A dataclass subclass may give an option a new default.

Args:
    scenario_groups: As in `score_runs`. Fields are looked for in truth, then in observations, and
        a single label there covers all runs. A plain tuple beside several runs is a column, so
        use a named tuple for one label of several parts.
    on_failure: As in `score_runs`: "raise", "drop" or "penalize". Choose it before you retry or
        resume a sweep, which under "raise" would run a trial again until no run fails. If runs can
        fail, give "penalize", and keep `mae`, `over_rate` and `under_rate` out of `metrics`: they
        leave failed runs out, so a method that quits on hard data would stay on the front.
    fields: The names of the true and the selected rank in records and tables.
    metrics: The metrics wanted, in order. By default those of `score_runs`.
    on_undefined: What a NaN metric does. "raise" stops, since NaN can make a sweep pick the wrong
        design. "nan" returns it, and "warn" does so with an `UndefinedMetricWarning`.

Examples:
    >>> RankSelectionScorer(metrics=["mae"]).score({"true_rank": 3}, [3, 4])
    {'mae': 0.5}
"""

import inspect
import math
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

from ._input.containers import index_of, load
from ._input.fields import RANK_FIELDS
from ._input.indexes import SeenIndex, levels_of
from ._input.trials import chunks_from_trial, freeze_groups, number_labels
from ._input.values import clean_label, quote
from ._options import Groups, OnFailure, OnUndefined, check_choice, choose_metrics, make_request
from ._report.notes import why_undefined
from ._tally import AllTerms, Tally, exact_mean
from .metrics import METRICS

_DESIGN_CURE = "Put runs of every scenario in each trial, and no factor of the data in the grid"
_CONFIG_HINT = (
    ". If the scenario is a key of config, which the scorer does not read, generate() must return "
    f"the label. {_DESIGN_CURE}"
)


class UndefinedMetricWarning(UserWarning):
    """The scorer returned NaN for a metric that had no runs to be taken over."""


@dataclass(frozen=True, kw_only=True, repr=False)
class _Options:
    """The scorer's options. A new one needs a default, which older pickles will fall back on."""

    scenario_groups: Groups = None
    on_failure: OnFailure = "raise"
    fields: Sequence[str] = RANK_FIELDS
    metrics: Iterable[str] | None = None
    on_undefined: OnUndefined = "raise"
    # These two are not options. They keep the index of scenario_groups, if that had one.
    _label_keys = ()
    _label_levels = ()

    def __post_init__(self) -> None:
        _refuse_ignored_attributes(self)
        request = make_request(self.scenario_groups, self.on_failure, self.fields)
        check_choice("on_undefined", self.on_undefined, get_args(OnUndefined))
        object.__setattr__(self, "fields", tuple(self.fields))
        if self.metrics is not None:
            names = tuple(choose_metrics(METRICS, self.metrics, self.on_failure))
            object.__setattr__(self, "metrics", names)
        groups = load(self.scenario_groups)  # Last, so that a bad option uses up no iterator.
        with request:
            object.__setattr__(self, "scenario_groups", freeze_groups(groups, request))
        with suppress(Exception):  # There may be no index, or one whose keys cannot be read.
            index = index_of(groups)
            object.__setattr__(self, "_label_keys", tuple(clean_label(key) for key in index))
            object.__setattr__(self, "_label_levels", levels_of(index))

    @property
    def maximize(self) -> tuple[str, ...]:
        """The names of this scorer's metrics for which higher is better."""
        return self._better("higher")

    @property
    def minimize(self) -> tuple[str, ...]:
        """The names of this scorer's metrics for which lower is better."""
        return self._better("lower")

    def _better(self, direction: str) -> tuple[str, ...]:
        metrics = choose_metrics(METRICS, self.metrics, self.on_failure)
        return tuple(name for name, metric in metrics.items() if metric.better == direction)

    def __repr__(self) -> str:
        # Users put this text in checkpoint keys, so a new option may appear only when it is set.
        # A label's own repr may hold an address, or match that of a different label.
        groups = number_labels(self.scenario_groups)
        return (
            f"{type(self).__name__}(scenario_groups={groups!r}, on_failure={self.on_failure!r}, "
            f"fields={self.fields!r}, metrics={self.metrics!r}, on_undefined={self.on_undefined!r})"
        )


def _refuse_ignored_attributes(options: _Options) -> None:
    """Refuse an option that has its default, passed or not, if a class attribute says otherwise.

    The class itself is not refused, or its stored instances would no longer open.
    """
    for name in _Options.__dataclass_fields__:
        default = repr(options.__dataclass_fields__[name].default)
        attribute = getattr(type(options), name)
        is_set = repr(attribute) != default and not inspect.isdatadescriptor(attribute)
        if is_set and repr(getattr(options, name)) == default:
            raise TypeError(
                f"{type(options).__name__} sets {name} as a class attribute, which would be "
                f"ignored. Remove the attribute. If you want its value, give the argument "
                f"{name}={quote(attribute)}"
            )


# trade-study hashes the source of this class, so any edit voids users' checkpoints and caches.
# Never edit or move it. Its options grow in the base class, and its manual is assigned below.
@dataclass(frozen=True, repr=False)
class RankSelectionScorer(_Options):
    """Scores trade-study trials. This module's docstring describes its options and inputs."""

    def score(
        self, truth: object, observations: object = None, config: object = None
    ) -> dict[str, float]:
        """Score what a simulator's `generate` returned. `config` is not used."""
        return _score(self, truth, observations)


RankSelectionScorer.__doc__ = __doc__  # So `help` shows the manual for the class too.


def _score(options: _Options, truth: object, observations: object) -> dict[str, float]:
    request = make_request(options.scenario_groups, options.on_failure, options.fields)
    request.no_label_hint = _CONFIG_HINT
    request.indexes["scenario_groups"] = SeenIndex(options._label_keys, options._label_levels)
    tally = Tally(choose_metrics(METRICS, options.metrics, options.on_failure), request)
    methods = tally.read(chunks_from_trial(truth, observations, request))
    terms = tally.terms(methods[None])
    scores = {name: exact_mean(parts) for name, parts in terms.items()}
    if options.on_undefined != "nan" and any(map(math.isnan, scores.values())):
        message = _explain_undefined(terms)
        if options.on_undefined == "raise":
            with request:  # A used iterator is told to be made again.
                raise ValueError(message)
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return scores


def _explain_undefined(terms: AllTerms) -> str:
    """Say which metrics are NaN and why, and give the cures, with the safest first."""
    causes = " ".join(why_undefined(terms))
    safest = "" if all(terms.values()) else f" {_DESIGN_CURE}."
    if any(not sums.n for parts in terms.values() for sums in parts.values()):
        # To keep whatever is defined would leave the failures uncounted, so no list is offered.
        cure = (
            "Mend the method, or count its failures against it: under on_failure='penalize', "
            "score only exact_rate, failure_rate, and type_i_rate or power_rate if every trial has "
            "runs of their kind"
        )
    else:
        defined = [name for name, parts in terms.items() if parts] or ["exact_rate"]
        cure = f"Only if no trial of the sweep has runs of the missing kind, give metrics={defined}"
    return (
        f"{causes} NaN can make a sweep pick the wrong design.{safest} {cure}, and remove the "
        "other observables. on_undefined='nan' is for a table that is read and never ranked. "
        "Outside a sweep, use score_runs"
    )
