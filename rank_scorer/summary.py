"""Metrics with their Monte Carlo error, for one method or a table of them."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ._formulas import METRICS, Counts, Scenarios, Terms, exact_mean, terms_of
from ._input import RANK_FIELDS, Request, read_runs, tally
from ._options import Groups, OnFailure, check_options, metric_names, normal_quantile
from ._report import markdown
from ._report.intervals import error_bar
from ._report.notes import label_text, some_of, why_incomparable, why_no_se, why_undefined

_FIGURES = ("value", "se", "low", "high", "n")
_K = TypeVar("_K")
_V = TypeVar("_V")


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    """A metric and its Monte Carlo error. Two are equal if their figures are, NaN included.

    Attributes:
        value: What `score_runs` gives.
        se: The standard error. It is NaN if a scenario has only one run for the metric.
        low: The lower end of the two-sided confidence interval.
        high: The upper end.
        n: The number of runs that the metric was taken over.
    """

    value: float
    se: float
    low: float
    high: float
    n: int

    def _key(self) -> tuple[float | None, ...]:
        figures = (getattr(self, name) for name in _FIGURES)
        return tuple(None if math.isnan(figure) else figure for figure in figures)

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Estimate) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())


def _margin(estimate: Estimate) -> float:
    return max(estimate.value - estimate.low, estimate.high - estimate.value)


@dataclass(frozen=True, eq=False, repr=False)
class _Results(Mapping[_K, _V]):
    """A read-only mapping that notebooks show as it prints. Pickles hold the fields' names."""

    _items: dict[_K, _V]

    def __getitem__(self, key: _K) -> _V:
        return self._items[key]

    def __iter__(self) -> Iterator[_K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def _repr_markdown_(self) -> str:
        return str(self)


@dataclass(frozen=True, eq=False, repr=False)
class Summary(_Results[str, Estimate]):
    """A read-only mapping of the eight metrics to their estimates, made by `summarize`.

    Attributes:
        scenarios: A summary of each scenario. It is empty if the runs were pooled.
        notes: Why a value or se is NaN, and which scenarios were lost or are lacking.
    """

    scenarios: "SummaryTable"
    notes: tuple[str, ...]

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict per metric, with the keys metric, value, se, low, high and n."""
        return [
            {"metric": metric, **{name: getattr(estimate, name) for name in _FIGURES}}
            for metric, estimate in self.items()
        ]

    def __repr__(self) -> str:
        values = ", ".join(f"{metric}={estimate.value:.4g}" for metric, estimate in self.items())
        return f"<Summary of {max(estimate.n for estimate in self.values())} runs: {values}>"

    def __str__(self) -> str:
        places = markdown.decimals(map(_margin, self.values()))
        rows = [
            [
                metric,
                *(markdown.number(x, places) for x in (e.value, e.se, e.low, e.high)),
                str(e.n),
            ]
            for metric, e in self.items()
        ]
        return markdown.render([["metric", *_FIGURES], *rows], self.notes)


@dataclass(frozen=True, eq=False, repr=False)
class SummaryTable(_Results[Any, Summary]):
    """A read-only mapping of methods or scenarios to summaries, in order of first appearance.

    It prints as `value ±margin`, where the margin is the wider side of the interval.
    """

    _title: str
    _printed_metrics: tuple[str, ...]

    def to_records(self) -> list[dict[str, Any]]:
        """Return the records of every summary, each with its label first."""
        return [
            {"label": label, **record}
            for label, summary in self.items()
            for record in summary.to_records()
        ]

    def __repr__(self) -> str:
        return f"<SummaryTable by {self._title}: {some_of(self, len(self)) if self else 'empty'}>"

    def __str__(self) -> str:
        columns = [
            [(summary[metric].value, _margin(summary[metric])) for summary in self.values()]
            for metric in self._printed_metrics
        ]
        places = markdown.decimals(margin for column in columns for _, margin in column)
        cells = (markdown.with_margins(column, places) for column in columns)
        rows = zip(map(label_text, self), *cells, strict=True)
        return markdown.render([[self._title, *self._printed_metrics], *rows], self._notes())

    def _notes(self) -> list[str]:
        if not self:
            return ["The runs were pooled. Give scenario_groups to see each scenario."]
        shared: dict[str, list[Hashable]] = {}
        for label, summary in self.items():
            for note in summary.notes:
                shared.setdefault(note, []).append(label)
        return [
            note if len(labels) == len(self) else f"For {some_of(labels, len(labels))}: {note}"
            for note, labels in shared.items()
        ]


def summarize(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
    confidence: float = 0.95,
) -> Summary:
    """Estimate all eight metrics, each with a standard error and a confidence interval.

    `confidence` is two-sided. The other arguments are those of `score_runs`. Runs are assumed to
    be independent; the README gives the method and its limits.

    Examples:
        >>> estimate = summarize([(0, 0)] * 10)["type_i_rate"]
        >>> estimate.value, round(estimate.high, 3)
        (0.0, 0.278)
    """
    check_options(on_failure, fields)
    z = normal_quantile(confidence)
    request = Request(fields=fields, on_failure=on_failure, scenario_groups=scenario_groups)
    return _summary(tally(read_runs(runs, selected, request), Counts)[None], on_failure, z)


def compare(
    runs: object,
    /,
    selected: object = None,
    *,
    by: str | Iterable[Hashable],
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
    confidence: float = 0.95,
) -> SummaryTable:
    """Summarize each method of a long table, in one pass.

    `by` gives each run's method, in any form that `scenario_groups` takes. The other arguments are
    those of `summarize`. A method that lacks a scenario which another has gets a note.

    Examples:
        >>> table = compare(2, [2, 2, 2, 4], by=["horn", "horn", "kaiser", "kaiser"])
        >>> {method: summary["mae"].value for method, summary in table.items()}
        {'horn': 0.0, 'kaiser': 1.0}
    """
    check_options(on_failure, fields)
    z = normal_quantile(confidence)
    if by is None:
        raise TypeError("by must be field names or labels, not None. For one method, use summarize")
    request = Request(fields=fields, on_failure=on_failure, scenario_groups=scenario_groups, by=by)
    methods = tally(read_runs(runs, selected, request), Counts)
    everywhere = dict.fromkeys(label for scenarios in methods.values() for label in scenarios)
    summaries = {
        method: _summary(scenarios, on_failure, z, why_incomparable(scenarios, everywhere))
        for method, scenarios in methods.items()
    }
    return SummaryTable(summaries, "method", metric_names(None, on_failure))


def _estimate(name: str, terms: Terms, z: float) -> Estimate:
    value = exact_mean(terms)
    bar = error_bar(METRICS[name], value, terms, z)
    return Estimate(value, bar.se, bar.low, bar.high, sum(sums.n for sums in terms.values()))


def _summary(
    scenarios: Scenarios, on_failure: str, z: float, more_notes: Sequence[str] = ()
) -> Summary:
    terms = {name: terms_of(name, scenarios, on_failure) for name in METRICS}
    estimates = {name: _estimate(name, terms[name], z) for name in terms}
    notes = [*why_undefined(terms, scenarios), *why_no_se(terms), *more_notes]
    each = {
        label: _summary({None: counts}, on_failure, z)
        for label, counts in scenarios.items()
        if label is not None
    }
    table = SummaryTable(each, "scenario", metric_names(None, on_failure))
    return Summary(estimates, table, tuple(notes))
