"""Metrics with their Monte Carlo error, for one method, a table of them, or a difference."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field
from functools import partial
from typing import Any, TypeVar

from ._input.batches import chunks_from_arguments
from ._input.fields import RANK_FIELDS
from ._input.pairs import count_pairs
from ._input.request import Request
from ._options import (
    SUMMARY_METRICS,
    Groups,
    OnFailure,
    choose_metrics,
    make_request,
    normal_quantile,
)
from ._report import intervals, markdown, notes, replicates
from ._report.comparable import check_rows
from ._tally import RATE, Scenarios, Tally, Terms, exact_mean
from .metrics import METRICS

_K = TypeVar("_K")
_V = TypeVar("_V")


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    """A metric and its Monte Carlo error. Two are equal if their figures are, NaN included.

    `a - b` is the difference of two estimates from independent runs, by Newcombe's method:

        low = value - hypot(a.value - a.low, b.high - b.value)      se = hypot(a.se, b.se)
        high = value + hypot(a.high - a.value, b.value - b.low)     n = a.n + b.n

    Both must be over the same scenarios, which it cannot check. It errs wide if the two methods saw
    the same data and agree. For those, use `difference`.

    A format such as `f"{estimate:.3f}"` gives `value [low, high]`.

    Attributes:
        value: What `score_runs` gives.
        se: The standard error. With `replicate`, it is the cluster-robust one if that is larger.
            It is NaN if a scenario has only one run, or one replicate.
        low: The lower end of the two-sided confidence interval.
        high: The upper end.
        n: The number of runs, or pairs of runs, that the metric was taken over.
    """

    value: float
    se: float
    low: float
    high: float
    n: int

    def _key(self) -> tuple[float | None, ...]:
        return tuple(None if math.isnan(figure) else figure for figure in astuple(self))

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Estimate) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        value, low, high = (markdown.number(x, spec) for x in (self.value, self.low, self.high))
        return f"{value} [{low}, {high}]"

    def __sub__(self, other: "Estimate") -> "Estimate":
        if not isinstance(other, Estimate):
            return NotImplemented
        value = self.value - other.value
        low = value - math.hypot(self.value - self.low, other.high - other.value)
        high = value + math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(value, math.hypot(self.se, other.se), low, high, self.n + other.n)


def _margin(estimate: Estimate) -> float:
    return max(estimate.value - estimate.low, estimate.high - estimate.value)


@dataclass(frozen=True, eq=False, repr=False)
class _Results(Mapping[_K, _V]):
    """A read-only mapping that notebooks show as it prints. Pickles hold the fields' names."""

    _items: dict[_K, _V]
    _confidence: float | None = field(default=None, kw_only=True)  # Unknown before 0.3.0.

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
    """A read-only mapping of metrics to their estimates, made by `summarize` or `difference`.

    Attributes:
        scenarios: A summary of each scenario. It is empty if the runs were pooled.
        notes: Why a value or se is NaN, and which scenarios or runs were lost.
    """

    scenarios: "SummaryTable"
    notes: tuple[str, ...]

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict per metric, with the keys metric, value, se, low, high and n."""
        return [{"metric": metric, **asdict(estimate)} for metric, estimate in self.items()]

    def __repr__(self) -> str:
        values = ", ".join(f"{metric}={estimate.value:.4g}" for metric, estimate in self.items())
        return f"<Summary: {values}>"

    def __str__(self) -> str:
        spec = markdown.decimals(map(_margin, self.values()))
        rows = [["metric", "value", "se", "low", "high", "n"]]
        for metric, e in self.items():
            figures = (markdown.number(x, spec) for x in (e.value, e.se, e.low, e.high))
            rows.append([metric, *figures, str(e.n)])
        key = markdown.legend("low and high are the ends", self._confidence)
        return markdown.render(rows, key, self.notes)


@dataclass(frozen=True, eq=False, repr=False)
class SummaryTable(_Results[Any, Summary]):
    """A read-only mapping of methods or scenarios to summaries, in order of first appearance.

    It prints as `value ±margin`, where the margin is the wider side of the interval.
    """

    _title: str
    _printed_metrics: tuple[str, ...]
    _label_fields: tuple[str, ...] = ()  # Pickles from 0.1.0 lack it, and fall back on this.

    def to_records(self) -> list[dict[str, Any]]:
        """Return the records of every summary, each with its label first."""
        return [
            {"label": label, **record}
            for label, summary in self.items()
            for record in summary.to_records()
        ]

    def __repr__(self) -> str:
        labels = notes.some_of(self) if self else "empty"
        headings = ", ".join(self._label_fields) or self._title
        return f"<SummaryTable by {headings}: {labels}>"

    def __str__(self) -> str:
        columns = []
        for metric in self._printed_metrics:
            estimates = [summary[metric] for summary in self.values()]
            columns.append([(estimate.value, _margin(estimate)) for estimate in estimates])
        spec = markdown.decimals(margin for column in columns for _, margin in column)
        cells = (markdown.with_margins(column, spec) for column in columns)
        headings = self._label_fields or [self._title]
        rows = [[*headings, *self._printed_metrics]]
        if not self:
            remark = "The runs were pooled. Give scenario_groups to see each scenario."
            return markdown.render(rows, "", [remark])
        for label, *figures in zip(self, *cells, strict=True):
            parts = label if len(headings) > 1 else [label]
            rows.append([notes.label_text(part) for part in parts] + figures)
        remarks = notes.merge({label: summary.notes for label, summary in self.items()})
        key = markdown.legend("± is the wider side", self._confidence)
        return markdown.render(rows, key, remarks, labels=len(headings))


def summarize(
    runs: object,
    /,
    selected: object = None,
    *,
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
    confidence: float = 0.95,
    metrics: Iterable[str] | None = None,
    replicate: Groups = None,
) -> Summary:
    """Estimate each metric, with a standard error and a confidence interval.

    `confidence` is two-sided, and `metrics` is all eight by default. The other arguments are those
    of `score_runs`. Intervals are for the scenarios that were run.

    `replicate` names the seed that drew each run's data, or the data set itself, in any form that
    `scenario_groups` takes. A method's own seed, as for random starts, goes here only if each
    scenario is one fixed data set. Runs that share a replicate may be dependent, and intervals
    widen to allow for it. Without it, runs are assumed to be independent. Even with no errors, 20
    shared seeds give a rate an upper bound of 0.17. More seeds lower it, and more scenarios do not.
    If a counter restarts in each scenario but the seeds differ, name the scenario's fields as well:
    `replicate=["scenario", "rep"]`. Text that is a whole number as programs save one, such as "7",
    "7.0", "1e+05" or "2e3", is that number, so a file's seeds are those held in memory. Other
    text, such as "1E3" or "12e4", may be an id, and stays text.

    A rate gets Wilson's interval in one scenario, and a corrected score interval over several.
    `mae` and `bias` get value ± z·se, widened for errors that no run happened to show. The
    docstrings of `_report/intervals.py` and `_report/replicates.py` give the formulas.

    Examples:
        >>> estimate = summarize([(0, 0)] * 10)["type_i_rate"]
        >>> estimate.value, round(estimate.high, 3)
        (0.0, 0.278)
    """
    request = make_request(scenario_groups, on_failure, fields, replicate=replicate)
    summarizer = _Summarizer(request, metrics, confidence)
    methods = summarizer.read(chunks_from_arguments(runs, selected, request))
    return summarizer.summary(methods[None])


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
    metrics: Iterable[str] | None = None,
    replicate: Groups = None,
) -> SummaryTable:
    """Summarize each method of a long table, in one pass.

    `by` gives each run's method, in any form that `scenario_groups` takes. The other arguments are
    those of `summarize`.

    Rows that share a scenario must have the same scenarios, and as many runs in each, failed or
    not, or one could win by lacking the hard runs. Pooled runs are one scenario. Under
    `on_failure="drop"`, a row may have fewer runs, and gets a note. Rows that share no scenario get
    a note too, unless they differ in a field that is in both `by` and `scenario_groups`.

    If runs are missing, blank or repeated, take these steps in order, until each planned run is in
    the table once. A blank selected rank may be a failure, so do not use `dropna`, `ffill` or
    `groupby().first()`, which would erase it.

    1. Mend mistyped labels. Name each factor of the data, such as the sample size, in
       `scenario_groups`, even if it is in `by`. Name the method and its settings in `by` alone.
    2. If you changed any code, discard all the runs that it affects, and run them again. If a limit
       on time or memory was only a guess, raise it for every method. Then discard the attempts that
       hit the old limit, and run them under the new one.
    3. A run has *failed* if the method was at fault: it gave up, crashed, hung, or hit a per-run
       limit on time or memory. Give it a row with no selected rank, and use
       `on_failure="penalize"`. Rank by `exact_rate`, since `mae`, `bias`, `over_rate` and
       `under_rate` leave failed runs out. Discard its retries, and any seeds that were drawn in
       its place. But a run that ended well and found nothing has not failed. Give it a row with its
       true rank, and a selected rank of 0. Look for such runs in your plan, since every method may
       lack them.
    4. A run is *lost* if it never started, or if an outside fault stopped it, such as a bad machine
       or the batch job's time limit. Delete its row, if it has one, and run it. Run it too if you
       cannot tell. Never drop scattered seeds, which are often the hard ones. Only if one long job
       was stopped from outside may you instead cut every method off at that seed or scenario. Then
       name the scenarios in `scenario_groups`, and claim nothing of those that were cut.
    5. A run is repeated only if its data set, its random start if it has one, and every field in
       `by` and `scenario_groups`, are the same. Keep the first attempt, even if it failed. Without
       a column of seeds, different runs can be equal rows, so drop none: leave out the repeated
       file, or run the job again.
    6. If a method was planned on fewer seeds or starts, `summarize` each method with the same
       options, and name the scenarios in `scenario_groups`. If it was planned on fewer scenarios,
       keep those that all methods share, and claim nothing of the others.

    `compare` counts runs, and does not match their seeds. So it cannot see repeats that every
    method has, or replaced seeds. Confirm a winner with `difference`, on the seeds planned for both
    methods, with their field in `replicate`. Neither call sees runs that every method lacks, so
    count the runs against your plan.

    Raises:
        ValueError: Two rows that share a scenario break that rule.

    Examples:
        >>> table = compare(2, [2, 2, 2, 4], by=["horn", "horn", "kaiser", "kaiser"])
        >>> {method: summary["mae"].value for method, summary in table.items()}
        {'horn': 0.0, 'kaiser': 1.0}
    """
    if by is None:
        raise TypeError("by must be field names or labels, not None. For one method, use summarize")
    request = make_request(scenario_groups, on_failure, fields, by=by, replicate=replicate)
    summarizer = _Summarizer(request, metrics, confidence)
    methods = summarizer.read(chunks_from_arguments(runs, selected, request))
    with request:  # A used iterator is told to be made again.
        remarks = check_rows(methods, request)
    summaries = {row: summarizer.summary(own, remarks[row]) for row, own in methods.items()}
    return summarizer.table(summaries, "method", "by")


def difference(
    runs: object,
    baseline: object,
    /,
    *,
    scenario_groups: Groups = None,
    on_failure: OnFailure = "raise",
    fields: Sequence[str] = RANK_FIELDS,
    confidence: float = 0.95,
    metrics: Iterable[str] | None = None,
    replicate: Groups = None,
    pair_by: Groups = None,
) -> Summary:
    """Estimate each metric of `runs` minus that of `baseline`, from runs on the same data sets.

    The batches may have any form. Runs pair by scenario, `replicate` and `pair_by`, in any order.
    Without `replicate` they pair by position, which cannot see rows out of order. Per-run labels
    serve both batches by position, so if one of these options names fields, the others must too.
    The other options are those of `summarize`. A pair counts in a metric if both of its runs do, so
    with failures the value need not be one summary minus the other. The interval is that of `bias`.

    `pair_by` tells apart the runs of one scenario and replicate, such as random starts, resamples
    or several draws from one seed. Number them 1, 2, ... within each method, scenario and
    replicate. It only pairs, so scenarios still count equally, and the interval still allows for
    the replicate that the runs share. The replicates of a scenario need equally many runs.

    - If only one method has random starts, copy each run of the other once for each start.
    - If the plan gave some replicates more runs, keep the first that was planned for each, even if
      it failed.
    - If each scenario is one fixed data set, give the start as `replicate`, and no `pair_by`.

    Raises:
        ValueError: A run has no partner or several, the true ranks of a pair differ, or two
            replicates of a scenario have different numbers of runs.
        TypeError: `pair_by` is given without `replicate`.

    Examples:
        >>> lead = difference([(2, 2)] * 50, [(2, 2)] * 40 + [(2, 1)] * 10)["power_rate"]
        >>> lead.value, round(lead.low, 3)
        (0.2, 0.067)
    """
    if pair_by is not None and replicate is None:  # A seed in pair_by would not widen the interval.
        raise TypeError("pair_by needs replicate, which names the seed that drew each run's data")
    request = make_request(
        scenario_groups, on_failure, fields, replicate=replicate, pair_by=pair_by
    )
    summarizer = _Summarizer(request, metrics, confidence, unit="pair")
    methods = summarizer.by_method(count_pairs(runs, baseline, request))
    return summarizer.summary(methods[None])


class _Summarizer(Tally):
    """A tally that turns its sums into summaries, under the options of one call."""

    def __init__(
        self, request: Request, metrics: Iterable[str] | None, confidence: float, unit: str = "run"
    ) -> None:
        self.z = normal_quantile(confidence)
        self.confidence = float(confidence)
        self.printed = choose_metrics(METRICS, metrics, request.on_failure)
        eight = choose_metrics(METRICS, SUMMARY_METRICS, request.on_failure)
        super().__init__(eight if metrics is None else self.printed, request, unit)

    def summary(self, scenarios: Scenarios, remarks: Sequence[str] = ()) -> Summary:
        terms = self.terms(scenarios)
        shared = {name: replicates.shared_error(parts) for name, parts in terms.items()}
        estimates = {name: self._estimate(name, terms[name], shared[name]) for name in terms}
        own = (
            *notes.why_undefined(terms, self.unit),
            *notes.why_no_se(scenarios, terms, shared, self.unit),
            *notes.left_out(terms, self.unit),
            *remarks,
        )
        each = {
            label: self.summary({None: scenario})
            for label, scenario in scenarios.items()
            if label is not None  # Pooled runs have no table.
        }
        table = self.table(each, "scenario", "scenario_groups")
        return Summary(estimates, table, own, _confidence=self.confidence)

    def table(self, rows: dict[Hashable, Summary], title: str, option: str) -> SummaryTable:
        fields = tuple(self.request.names.get(option, ())) if rows else ()
        return SummaryTable(rows, title, tuple(self.printed), fields, _confidence=self.confidence)

    def _estimate(self, name: str, terms: Terms, shared: replicates.SharedError | None) -> Estimate:
        value = exact_mean(terms)
        n = sum(sums.n for sums in terms.values())
        if math.isnan(value) or (shared and shared.unreplicated):
            return Estimate(value, math.nan, math.nan, math.nan, n)
        metric = METRICS[name]
        paired = self.unit == "pair"
        bar_at = partial(intervals.error_bar, metric, value, terms.values(), paired=paired)
        bar = replicates.widen(bar_at, self.z, shared) if shared else bar_at(self.z)
        if shared and not paired and metric.bounds == RATE:
            bar = replicates.floor_rate(bar, terms.values(), self.z, shared)
        return Estimate(value, *bar, n)
