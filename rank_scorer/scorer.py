"""The scorer that trade-study calls once per trial."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from ._formulas import METRICS, Counts, exact_mean, terms_of
from ._input import RANK_FIELDS, Request, freeze_groups, number_labels, read_trial, tally
from ._options import Groups, OnFailure, OnUndefined, check_choice, check_options, metric_names
from ._report.notes import why_undefined


class UndefinedMetricWarning(UserWarning):
    """The scorer returned NaN for a metric that had no runs to be taken over."""


@dataclass(frozen=True, kw_only=True, repr=False)
class _Options:
    """The scorer's options. A new one needs a default, which older pickles will fall back on."""

    scenario_groups: Groups = None
    on_failure: OnFailure = "raise"
    fields: Sequence[str] = RANK_FIELDS
    metrics: Iterable[str] | None = None
    on_undefined: OnUndefined = "warn"
    _label_keys = ()  # The index of scenario_groups, if that was a pandas series. Not an option.

    def __post_init__(self) -> None:
        check_options(self.on_failure, self.fields)
        check_choice("on_undefined", self.on_undefined, get_args(OnUndefined))
        groups, keys = freeze_groups(self.scenario_groups)
        object.__setattr__(self, "scenario_groups", groups)
        if keys:
            object.__setattr__(self, "_label_keys", keys)
        object.__setattr__(self, "fields", tuple(self.fields))
        if self.metrics is not None:
            object.__setattr__(self, "metrics", metric_names(self.metrics, self.on_failure))

    @property
    def maximize(self) -> tuple[str, ...]:
        """The names of this scorer's metrics for which higher is better."""
        return self._better("higher")

    @property
    def minimize(self) -> tuple[str, ...]:
        """The names of this scorer's metrics for which lower is better."""
        return self._better("lower")

    def _better(self, direction: str) -> tuple[str, ...]:
        names = metric_names(self.metrics, self.on_failure)
        return tuple(name for name in names if METRICS[name].better == direction)

    def __repr__(self) -> str:
        # Users put this text in checkpoint keys, so a new option may appear only when it is set.
        # A label's own repr may hold an address, or match that of a different label.
        groups = number_labels(self.scenario_groups)
        return (
            f"{type(self).__name__}(scenario_groups={groups!r}, on_failure={self.on_failure!r}, "
            f"fields={self.fields!r}, metrics={self.metrics!r}, on_undefined={self.on_undefined!r})"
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


RankSelectionScorer.__doc__ = """Scores trade-study trials. It is immutable and picklable.

`score(truth, observations)` takes what a simulator's `generate` returns. That is either the true
and the selected ranks, each a rank, a column, or a record or table with its field; or a batch of
runs on one side and None on the other. `maximize` and `minimize` name the metrics by direction.

The options are arguments. A subclass that sets one as a class attribute changes nothing.

Args:
    scenario_groups: As in `score_runs`. Fields are looked for in truth, then in observations, and
        a single label there covers all runs. A plain tuple beside several runs is a column, so
        use a named tuple for one label of several parts.
    on_failure: As in `score_runs`: "raise", "drop" or "penalize".
    fields: The names of the true and the selected rank in records and tables.
    metrics: The metrics wanted, in order. By default those of `score_runs`.
    on_undefined: What a NaN metric does: "warn" (`UndefinedMetricWarning`), "raise" or "nan".

Examples:
    >>> RankSelectionScorer(metrics=["mae"]).score({"true_rank": 3}, [3, 4])
    {'mae': 0.5}
"""


def _score(options: _Options, truth: object, observations: object) -> dict[str, float]:
    request = Request(
        fields=options.fields,
        on_failure=options.on_failure,
        scenario_groups=options.scenario_groups,
    )
    request.doubts.indexes["scenario_groups"] = options._label_keys
    scenarios = tally(read_trial(truth, observations, request), Counts)[None]
    names = metric_names(options.metrics, options.on_failure)
    terms = {name: terms_of(name, scenarios, options.on_failure) for name in names}
    scores = {name: exact_mean(terms[name]) for name in names}
    if options.on_undefined != "nan" and any(map(math.isnan, scores.values())):
        message = (
            f"{' '.join(why_undefined(terms, scenarios))} Add such runs to the trial, name only "
            "defined metrics in metrics=, or accept NaN with on_undefined='nan'"
        )
        if options.on_undefined == "raise":
            raise ValueError(message)
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return scores
