"""Sentences that qualify the figures, short however many scenarios there are."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import islice

from .._formulas import METRICS, Scenarios, Terms
from .._input import show

_MOST_NOTES = 10


def label_text(label: Hashable) -> str:
    """Spell a label for a reader."""
    return ", ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def some_of(labels: Iterable[Hashable], count: int) -> str:
    """Quote the first few of `count` labels, and count the rest."""
    quoted = [show(label_text(label)) for label in islice(labels, 3)]
    return _and([*quoted, f"{count - 3} more"] if count > 3 else quoted)


def _and(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _where(labels: Sequence[Hashable]) -> str:
    return "" if labels[0] is None else _in_scenarios(labels, len(labels))  # None: they are pooled.


def _in_scenarios(labels: Iterable[Hashable], count: int) -> str:
    return f" in scenario{'s' * (count > 1)} {some_of(labels, count)}"


def why_undefined(
    terms: Mapping[str, Terms], scenarios: Scenarios, *, paired: bool = False
) -> list[str]:
    """Explain each metric that has no value."""
    loss = "pair has a failed run" if paired else "run failed"
    causes: dict[str, list[str]] = {}
    for name, parts in terms.items():
        over = METRICS[name].over
        if not parts:
            rank = "0" if over == "null" else "above 0"
            causes.setdefault(f"there are no {over} runs (true rank {rank})", []).append(name)
        elif lost := [label for label, sums in parts.items() if sums.n == 0]:
            sizes = (scenarios[label].among("all") for label in lost)
            kind = "" if all(runs == failed for runs, failed in sizes) else f"{over} "
            causes.setdefault(f"every {kind}{loss}{_where(lost)}", []).append(name)
    return [
        f"{_and(names)} {'are' if len(names) > 1 else 'is'} NaN because {cause}."
        for cause, names in causes.items()
    ]


def why_no_se(terms: Mapping[str, Terms], *, paired: bool) -> list[str]:
    """Explain each metric that has a value but no standard error."""
    unit = "pair" if paired else "run"
    causes: dict[str, list[str]] = {}
    for name, parts in terms.items():
        single = [label for label, sums in parts.items() if sums.n == 1]
        if single and all(sums.n for sums in parts.values()):
            causes.setdefault(_where(single), []).append(name)
    notes = []
    for where, names in causes.items():
        note = f"se is NaN for {_and(names)} because only one {unit} counts{where}."
        if paired:
            note += " Without it, a difference has no interval."
        elif means := [name for name in names if METRICS[name].mean]:
            note += f" Without it, {_and(means)} {'have' if len(means) > 1 else 'has'} no interval."
        notes.append(note)
    return notes


def pairs_left_out(terms: Mapping[str, Terms], scenarios: Scenarios) -> list[str]:
    """Count the pairs that each metric lost to failed runs."""
    losses: dict[int, list[str]] = {}
    for name, parts in terms.items():
        pairs = sum(scenarios[label].among(METRICS[name].over)[0] for label in parts)
        if lost := pairs - sum(sums.n for sums in parts.values()):
            losses.setdefault(lost, []).append(name)
    return [
        f"{lost} {'pairs were' if lost > 1 else 'pair was'} left out of {_and(names)} "
        "because a run failed."
        for lost, names in losses.items()
    ]


def why_incomparable(own: Collection[Hashable], expected: Collection[Hashable]) -> list[str]:
    """Warn if a method's means are over only some of the scenarios that are expected."""
    if len(own) == len(expected):
        return []
    # Only a few are looked for, since thousands of methods may each lack thousands.
    lacking = (label for label in expected if label not in own)
    where = _in_scenarios(lacking, len(expected) - len(own))
    return [f"Runs are lacking{where}, so the means do not compare with other methods'."]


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
