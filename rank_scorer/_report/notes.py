"""Sentences that qualify the figures, short however many scenarios there are."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from .._input.values import quote
from .._tally import Terms
from ..metrics import METRICS

_MOST_NOTES = 10


def label_text(label: Hashable) -> str:
    """Spell a label for a reader."""
    return ", ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def some_of(labels: Iterable[Hashable], count: int) -> str:
    """Quote the first few of `count` labels, and count the rest."""
    quoted = [quote(label_text(label)) for label in islice(labels, 3)]
    return _and([*quoted, f"{count - 3} more"] if count > 3 else quoted)


def _and(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _where(labels: Sequence[Hashable], count: int = 0) -> str:
    count = count or len(labels)  # Pooled runs have the one label None.
    return "" if labels[0] is None else f" in scenario{'s' * (count > 1)} {some_of(labels, count)}"


def why_undefined(terms: Mapping[str, Terms], unit: str = "run") -> list[str]:
    """Explain each metric that has no value. The unit is "run" or "pair"."""
    loss = "pair has a failed run" if unit == "pair" else "run failed"
    lost = {name: [label for label, sums in terms[name].items() if not sums.n] for name in terms}
    wholly = {label for name in terms if METRICS[name].over == "all" for label in lost[name]}
    causes: dict[str, list[str]] = {}
    for name, parts in terms.items():
        over = METRICS[name].over
        if not parts:
            rank = "0" if over == "null" else "above 0"
            causes.setdefault(f"there are no {over} runs (true rank {rank})", []).append(name)
        elif lost[name]:
            kind = "" if wholly.issuperset(lost[name]) else f"{over} "
            causes.setdefault(f"every {kind}{loss}{_where(lost[name])}", []).append(name)
    return [
        f"{_and(names)} {'are' if len(names) > 1 else 'is'} NaN because {cause}."
        for cause, names in causes.items()
    ]


def why_no_se(terms: Mapping[str, Terms], lone: Mapping[str, Any], unit: str) -> list[str]:
    """Explain each metric that has a value but no se. `lone` has its one-replicate scenarios."""
    causes: dict[tuple[str, str], list[str]] = {}
    for name, parts in terms.items():
        single = lone.get(name) or [label for label, sums in parts.items() if sums.n == 1]
        if single and all(sums.n for sums in parts.values()):
            what = "replicate" if lone.get(name) else unit
            causes.setdefault((what, _where(single)), []).append(name)
    notes = []
    for (what, where), names in causes.items():
        note = f"se is NaN for {_and(names)} because only one {what} counts{where}."
        if what != "run":
            note += " Without it, there is no interval."
        elif means := [name for name in names if METRICS[name].bounds]:
            note += f" Without it, {_and(means)} {'have' if len(means) > 1 else 'has'} no interval."
        notes.append(note)
    sizes = {sums.n + sums.dropped for parts in terms.values() for sums in parts.values()}
    if notes and sizes == {1} and max(map(len, terms.values())) > 1:
        notes[0] += f" Every scenario has one {unit}, so pool them: leave out scenario_groups."
    return notes


def left_out(terms: Mapping[str, Terms], unit: str) -> list[str]:
    """Count the runs or pairs that each metric lost to failures."""
    if unit == "run" and any("drop" in METRICS[name].penalty for name in terms):
        return []  # That metric counts every failed run, so they are in sight already.
    losses: dict[int, list[str]] = {}
    for name, parts in terms.items():
        if lost := sum(sums.dropped for sums in parts.values()):
            losses.setdefault(lost, []).append(name)
    return [
        f"{lost} {unit}{'s were' if lost > 1 else ' was'} left out of {_and(names)} because "
        f"{'a run' if unit == 'pair' else 'the method'} failed."
        for lost, names in losses.items()
    ]


def why_incomparable(own: Collection[Hashable], expected: Collection[Hashable]) -> list[str]:
    """Warn if a method's means are over only some of the scenarios that are expected."""
    if len(own) == len(expected):
        return []
    # Only a few are looked for, since thousands of methods may each lack thousands.
    lacking = (label for label in expected if label not in own)
    where = _where(list(islice(lacking, 3)), len(expected) - len(own))
    cure = "In a breakdown by a factor, name its field in both by and scenario_groups"
    return [f"Runs are lacking{where}, so the rows' means are over different scenarios. {cure}."]


def merge(notes: Mapping[Hashable, Sequence[str]]) -> list[str]:
    """Gather the notes of a table's rows, and say to which rows each applies."""
    rows: dict[str, list[Hashable]] = {}
    for label, own in notes.items():
        for note in own:
            rows.setdefault(note, []).append(label)
    merged = [
        note if len(labels) == len(notes) else f"For {some_of(labels, len(labels))}: {note}"
        for note, labels in islice(rows.items(), _MOST_NOTES)
    ]
    if len(rows) > _MOST_NOTES:
        merged.append(f"And {len(rows) - _MOST_NOTES} more: see the notes of each row.")
    return merged
