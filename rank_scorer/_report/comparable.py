"""Decide whether the rows of a table can be compared, since one could win by lacking hard runs.

Rows that share a scenario must have the same scenarios, and as many runs in each, failed or not.
Pooled runs are one scenario.
"""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from .._input.request import Request
from .._input.values import in_scenario, quote
from .._tally import Methods

_LOST = "If runs were lost, add them with no selected rank, and give on_failure='penalize'"
_COPIES = "If some runs are there twice, remove the later copies"
_BREAKDOWN = "In a breakdown by a factor of the data, name its field in both by and scenario_groups"
_PLANNED = "If a label is mistyped, mend it. If the gap was planned, keep only what the rows share"


def check_rows(rows: Methods, request: Request) -> dict[Hashable, list[str]]:
    """Refuse rows that break the rule, or return each row's notes. "drop" allows fewer runs."""
    most: Counter[Hashable] = Counter()  # By scenario, the most runs that any row has in it.
    fullest: dict[Hashable, Hashable] = {}  # And the first row that has so many.
    for row, own in rows.items():
        # The earlier rows have passed, so any one that shares a scenario stands for the others.
        earlier = next((fullest[label] for label in own if label in fullest), row)
        _refuse_lack(rows, row, earlier, request)
        _refuse_lack(rows, earlier, row, request)
        for label, scenario in own.items():
            if scenario.runs > most[label]:
                most[label] = scenario.runs
                fullest[label] = row

    is_breakdown = _fields(request, "by") & _fields(request, "scenario_groups")
    notes: dict[Hashable, list[str]] = {row: [] for row in rows}
    for row, own in rows.items():
        if len(own) < len(most) and not is_breakdown:
            notes[row].append(f"The rows are averaged over different scenarios. {_BREAKDOWN}.")
        if short := [label for label in own if own[label].runs < most[label]]:
            label = short[0]
            gap = (
                f"row {quote(row)} has fewer runs than {quote(fullest[label])}"
                f"{in_scenario(label)}: {own[label].runs} against {most[label]}"
            )
            if len(short) > 1:
                gap += f". It is short in {len(short)} scenarios"
            if request.on_failure != "drop":
                raise ValueError(
                    f"the {gap}. {_first_cures(row, fullest[label], request)}. {_COPIES}. "
                    f"{_PLANNED}. If it is only in the number of seeds, and no run failed, you may "
                    "instead name the scenarios in scenario_groups and give on_failure='drop'"
                )
            notes[row].append(f"The {gap}. {_LOST}. {_COPIES}. {_BREAKDOWN}.")
    return notes


def _refuse_lack(rows: Methods, row: Hashable, other: Hashable, request: Request) -> None:
    for label in rows[other]:
        if label not in rows[row]:
            raise ValueError(
                f"the row {quote(row)} shares some scenarios with {quote(other)}, but lacks "
                f"{quote(label)}. {_first_cures(row, other, request)}. {_PLANNED}"
            )


def _first_cures(row: Any, other: Any, request: Request) -> str:
    """Give the two likeliest cures. A table by several fields is most often a breakdown."""
    by = request.names.get("by", ())
    differing = by
    if len(by) > 1:
        differing = [name for name, a, b in zip(by, row, other, strict=True) if a != b]
    factor = (
        f"If {' or '.join(map(repr, differing)) or 'the label'}, in which the rows differ, is a "
        "factor of the data and not of the method, add it to scenario_groups"
    )
    return f"{factor}. {_LOST}" if len(by) > 1 else f"{_LOST}. {factor}"


def _fields(request: Request, option: str) -> set[str]:
    """Spell the fields that an option names as the input does."""
    names = request.names.get(option, ())
    return {source.find(name) or name for source in request.sources for name in names}
