"""Decide whether the rows of a table can be compared, since one could win by lacking hard runs.

Rows that share a scenario must have the same scenarios, and as many runs in each, failed or not.
Pooled runs are one scenario.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import compress
from typing import Any

from .._input.request import Request
from .._input.values import SEE_CAUSES, in_scenario, quote
from .._tally import Methods

# Why the rows differ cannot be seen here, so each step must be right whatever the cause.
_STEPS = (
    "Mend any mistyped label. Name each data factor's field in scenario_groups, even if it is in "
    f"by. Name the method's settings in by alone. {SEE_CAUSES}"
)
_DIFFERENT_SCENARIOS = (
    "The rows are averaged over different scenarios. For a breakdown by a factor of the data, name "
    "its field in both by and scenario_groups, and not a list of its labels. Name the method's "
    f"settings in by alone. {SEE_CAUSES}."
)


def check_rows(rows: Methods, request: Request) -> dict[Hashable, list[str]]:
    """Refuse rows that break the rule, or return each row's notes. "drop" allows fewer runs."""
    most: Counter[Hashable] = Counter()  # By scenario, the most runs that any row has in it.
    fullest: dict[Hashable, Hashable] = {}  # And the first row that has so many.
    levels = _levels(rows, request)
    scenarios_at: dict[Hashable, set[Hashable]] = defaultdict(set)  # By level.
    for row, own in rows.items():
        # The earlier rows have passed, so any one that shares a scenario stands for the others.
        earlier = next((fullest[label] for label in own if label in fullest), row)
        _refuse_lack(rows, row, earlier)
        _refuse_lack(rows, earlier, row)
        scenarios_at[levels[row]].update(own)
        for label, scenario in own.items():
            if scenario.runs > most[label]:
                most[label] = scenario.runs
                fullest[label] = row

    notes: dict[Hashable, list[str]] = {row: [] for row in rows}
    for row, own in rows.items():
        if len(own) < len(scenarios_at[levels[row]]):
            notes[row].append(_DIFFERENT_SCENARIOS)
        if short := [label for label in own if own[label].runs < most[label]]:
            label = short[0]
            gap = (
                f"has fewer runs than {quote(fullest[label])}{in_scenario(label)}: "
                f"{own[label].runs} against {most[label]}"
            )
            if request.on_failure != "drop":
                raise ValueError(f"the row {quote(row)} {gap}. {_STEPS}")
            if len(short) > 1:
                gap += f". It is short in {len(short)} scenarios"
            # The row is not named, so that equal notes merge in print.
            notes[row].append(f"This row {gap}. The cure depends on the cause: see help(compare).")
    return notes


def _refuse_lack(rows: Methods, row: Hashable, other: Hashable) -> None:
    for label in rows[other]:
        if label not in rows[row]:
            raise ValueError(
                f"the row {quote(row)} shares some scenarios with {quote(other)}, but lacks "
                f"{quote(label)}. {_STEPS}"
            )


def _levels(rows: Iterable[Any], request: Request) -> dict[Hashable, Hashable]:
    """Give each row its level in a breakdown: its parts whose fields are in scenario_groups too."""
    groups = _fields(request, "scenario_groups")
    is_shared = [field in groups for field in _fields(request, "by")]
    return {row: tuple(compress(row if len(is_shared) > 1 else [row], is_shared)) for row in rows}


def _fields(request: Request, option: str) -> list[str]:
    """Spell the fields that an option names as the input does."""
    names = request.names.get(option, ())
    return [source.find(name) or name for source in request.sources for name in names]
