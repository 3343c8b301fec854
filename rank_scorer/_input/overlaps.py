"""Refuse rows of a table that share only some scenarios: one could win by lacking the hard ones."""

from collections.abc import Mapping, Sequence
from typing import Any

from .values import quote


def refuse_overlaps(rows: Mapping[Any, Any], fields: Sequence[str]) -> None:
    """Check each row's scenarios. `fields` name the parts of a row's label."""
    # It is enough to hold a row against the first to have each of its scenarios.
    first_with: dict[Any, Any] = {}
    for row, scenarios in rows.items():
        for first in dict.fromkeys(first_with.setdefault(label, row) for label in scenarios):
            _refuse_lack(rows, row, first, fields)
            _refuse_lack(rows, first, row, fields)


def _refuse_lack(rows: Any, row: Any, other: Any, fields: Sequence[str]) -> None:
    lacking = [label for label in rows[other] if label not in rows[row]]
    if not lacking:
        return
    if len(fields) > 1:
        fields = [name for name, a, b in zip(fields, row, other, strict=True) if a != b]
    named = " and ".join(map(repr, fields)) or "their labels"
    raise ValueError(
        f"the row {quote(row)} shares some scenarios with {quote(other)}, but lacks "
        f"{quote(lacking[0])}. A row could win by lacking the hard ones. Mend a mistyped label, "
        "add the lost runs as failures, with no selected rank, or keep only the shared scenarios. "
        f"The rows differ in {named}. Only if that includes a factor of the data, and not the "
        "method, add that factor to scenario_groups"
    )
