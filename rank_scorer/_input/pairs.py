"""Pair the runs of two batches that were made on the same data."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, repeat, tee, zip_longest
from typing import Any

from .batches import chunks_from_batch
from .containers import is_column, is_one_shot, load
from .fields import has_field
from .indexes import add_index
from .outcomes import Counted, Outcome, Ranks, check_runs
from .request import Request
from .twins import refuse_twins
from .values import SEE_CAUSES, in_scenario, quote, reword

_ORDER_CURE = "Pair them by replicate=, with the name of the field that tells their data sets apart"
_CURE = f"{_ORDER_CURE}. {SEE_CAUSES}"
_Runs = Iterator[tuple[int, Outcome]]  # Each with its index in the batch.
# By scenario and draw, then by replicate. A draw is a label of pair_by, or None without it.
_Table = dict[tuple[Hashable, Hashable], dict[Hashable, Ranks]]


def count_pairs(runs: Any, baseline: Any, request: Request) -> Counted:
    """Yield the outcomes of `runs`, each with the baseline's selection as one more rank."""
    our_labels = {}
    their_labels = {}
    for option, given in request.labels.items():
        labels = load(given)
        if is_column(labels) and is_one_shot(labels):
            # Without the chain, tee would need the labels' iterator to have __iter__.
            our_labels[option], their_labels[option] = tee(chain(labels))
        else:
            our_labels[option] = their_labels[option] = labels
    ours = _read("runs", runs, our_labels, request)
    theirs = _read("baseline", baseline, their_labels, request)
    pair_up = _by_position if request.labels["replicate"] is None else _by_replicate
    yield from zip(pair_up(ours, theirs), repeat(1))


def _read(name: str, runs: Any, labels: dict[str, Any], call: Request) -> _Runs:
    """Check one batch, and tell the whole call which fields its labels came from.

    Its errors say which batch it is, but those of the caller's iterators pass unchanged.
    """
    # The copy shares the call's lists of what was drawn, raised and warned of.
    request = replace(
        call,
        labels=labels,
        columns_as="zip(true, selected, strict=True)",
        batch=f"in {name}: ",
        indexes={},
    )
    is_ordered = labels["replicate"] is None
    try:
        if is_ordered and isinstance(runs, (set, frozenset)):
            raise TypeError(
                "a set of runs has no order to be paired by. Collect the runs in a list from the "
                "start, or name the field of each run's data set in replicate="
            )
        chunks = chunks_from_batch(load(runs), request)
        first = next(chunks)  # By now the batch has shown its indexes and its fields.
        if not is_ordered:
            _refuse_labels_by_position(call, request)
        if "replicate" not in request.names:  # A label per run goes by position too.
            for column, index in request.indexes.items():
                add_index(call.indexes, f"{column} in {name}", index.keys, _ORDER_CURE)
        for chunk in chain([first], chunks):
            yield from enumerate(check_runs(chunk, request), chunk.start)
    except Exception as error:
        if error not in call.foreign:
            reword(error, request.batch)
        raise
    call.names |= request.names


def _refuse_labels_by_position(call: Request, batch: Request) -> None:
    """Refuse labels that serve both batches by position, where the runs may be in two orders."""
    others = "any other column of labels"
    if call.labels["pair_by"] is not None:
        others = f"pair_by and {others}"
    for option, labels in call.labels.items():
        if labels is None or option in batch.names:
            continue
        name = getattr(labels, "name", None)
        if isinstance(name, str) and has_field(batch.sources, name):
            form = f"the column {name!r}"
            cure = f"give {option}={name!r}, with that field in both"
        elif "replicate" in batch.names or "pair_by" in batch.names:
            form = "a label per run"
            cure = "make the labels a field of both, and give its name"
        else:
            continue
        raise ValueError(
            f"{option} is {form}, which would label both batches by position. To pair their runs "
            f"in any order, {cure}. Only if both are in one order, give replicate as a list, and "
            f"{others} too"
        )


def _by_position(runs: _Runs, baseline: _Runs) -> Iterator[Outcome]:
    # The two indexes differ if a batch has blank rows. One that has ended gives None for a run.
    for (index, ours), (other_index, theirs) in zip_longest(runs, baseline, fillvalue=(0, None)):
        if theirs is None:
            raise ValueError(f"baseline ends before run {index} of runs. {_CURE}")
        if ours is None:
            raise ValueError(f"runs ends before run {other_index} of baseline. {_CURE}")
        (true, selected), _, scenario, _, _ = ours
        (other_true, other), _, other_scenario, _, _ = theirs
        if true != other_true or scenario != other_scenario:
            _refuse_copies([scenario], [other_scenario])
            raise ValueError(
                f"run {index} of runs has the true rank {true}{in_scenario(scenario)}, but "
                f"run {other_index} of baseline has the true rank {other_true}"
                f"{in_scenario(other_scenario)}. {_CURE}"
            )
        yield (true, selected, other), None, scenario, None, None


def _by_replicate(runs: _Runs, baseline: _Runs) -> Iterator[Outcome]:
    ours = _by_labels("runs", runs)
    theirs = _by_labels("baseline", baseline)
    if fault := _why_unpaired(ours, theirs) or _why_uneven(ours):
        _refuse_copies([scenario for scenario, _ in ours], [scenario for scenario, _ in theirs])
        raise ValueError(fault)
    for scenario, draw in list(ours):  # Each is let go once it is paired, to save memory.
        partners = theirs.pop((scenario, draw))
        for replicate, (true, selected) in ours.pop((scenario, draw)).items():
            other_true, other = partners[replicate]
            if true != other_true:
                raise ValueError(
                    f"{_data_set(scenario, replicate, draw)} has the true rank {true} in runs, but "
                    f"{other_true} in baseline. Give replicate labels that mean the same data"
                )
            yield (true, selected, other), None, scenario, replicate, draw


def _refuse_copies(ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> None:
    """Refuse a scenario that the two batches spell in two ways, as when one was saved."""
    batch = dict.fromkeys(ours, "runs") | dict.fromkeys(theirs, "baseline")
    refuse_twins("scenario_groups", batch, lambda label: f"{quote(label)} of {batch[label]}")


def _by_labels(name: str, runs: _Runs) -> _Table:
    table: _Table = defaultdict(dict)
    for index, (ranks, _, scenario, replicate, draw) in runs:
        replicates = table[scenario, draw]
        if replicate in replicates:
            raise ValueError(
                f"in {name}: run {index} repeats {_data_set(scenario, replicate, draw)}. Pass one "
                "setting of the method at a time, and name each factor of the data in "
                "scenario_groups. If you planned several runs for each replicate, such as random "
                "starts, resamples or draws, number them 1, 2, ... within each method, scenario "
                "and replicate, and name that field in pair_by, as help(difference) explains. If "
                "two ids spell one number, as '1e2' and '100' do, rename one. Read help(compare) "
                "before you delete a run"
            )
        replicates[replicate] = ranks
    return table


def _why_unpaired(ours: _Table, theirs: _Table) -> str:
    """Give the error for runs that have no partner, if there are any."""
    if unpaired := _no_partner("runs", ours, theirs) + _no_partner("baseline", theirs, ours):
        return (
            f"{unpaired}First check that labels have the same type and digits in both batches. "
            "If seeds or scenarios were added to the plan, run them for whichever batch lacks "
            f"them, even the baseline. {SEE_CAUSES}"
        )
    return ""


def _no_partner(name: str, table: _Table, other: _Table) -> str:
    """Name the first run of a table that the other lacks, if there is one."""
    for (scenario, draw), replicates in table.items():
        partners = other.get((scenario, draw), ())
        for replicate in replicates:
            if replicate not in partners:
                return f"{_data_set(scenario, replicate, draw)} of {name} has no partner. "
    return ""


def _why_uneven(table: _Table) -> str:
    """Give the error for a scenario whose replicates differ in their numbers of runs, if any."""
    sizes: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for (scenario, draw), replicates in table.items():
        if draw is not None:  # Without pair_by, each has one run.
            sizes[scenario].update(replicates.keys())
    for scenario, runs in sizes.items():
        short = min(runs, key=runs.__getitem__)
        full = max(runs, key=runs.__getitem__)
        if runs[short] < runs[full]:
            return (
                f"replicate {quote(short)} has fewer runs than {quote(full)}"
                f"{in_scenario(scenario)}: {runs[short]} against {runs[full]}, so it would have "
                "less weight. Name each factor of the data in scenario_groups, and not in pair_by. "
                f"{SEE_CAUSES}. If the plan itself was uneven, read help(difference)"
            )
    return ""


def _data_set(scenario: Hashable, replicate: Hashable, draw: Hashable) -> str:
    with_draw = "" if draw is None else f" with pair_by {quote(draw)}"
    return f"replicate {quote(replicate)}{with_draw}{in_scenario(scenario)}"
