"""Sentences that say why a figure is NaN, short however many scenarios there are."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import islice

from .._formulas import METRICS, Scenarios, Terms
from .._input import show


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


def why_undefined(terms: Mapping[str, Terms], scenarios: Scenarios) -> list[str]:
    """Explain each metric that has no value."""
    causes: dict[str, list[str]] = {}
    for name, parts in terms.items():
        over = METRICS[name].over
        if not parts:
            rank = "0" if over == "null" else "above 0"
            causes[f"there are no {over} runs (true rank {rank})"] = [name]
        elif lost := [label for label, sums in parts.items() if sums.n == 0]:
            sizes = (scenarios[label].among("all") for label in lost)
            kind = "run" if all(runs == failed for runs, failed in sizes) else f"{over} run"
            causes.setdefault(f"every {kind} failed{_where(lost)}", []).append(name)
    return [
        f"{_and(names)} {'are' if len(names) > 1 else 'is'} NaN because {cause}."
        for cause, names in causes.items()
    ]


def why_no_se(terms: Mapping[str, Terms]) -> list[str]:
    """Explain each metric that has a value but no standard error."""
    causes: dict[str, list[str]] = {}
    for name, parts in terms.items():
        single = [label for label, sums in parts.items() if sums.n == 1]
        if single and all(sums.n for sums in parts.values()):
            causes.setdefault(_where(single), []).append(name)
    notes = []
    for where, names in causes.items():
        note = f"se is NaN for {_and(names)} because only one run counts{where}."
        if means := [name for name in names if METRICS[name].mean]:
            note += f" Without it, {_and(means)} {'have' if len(means) > 1 else 'has'} no interval."
        notes.append(note)
    return notes


def why_incomparable(own: Collection[Hashable], expected: Collection[Hashable]) -> list[str]:
    """Warn if a method's means are over only some of the scenarios that are expected."""
    if len(own) == len(expected):
        return []
    # Only a few are looked for, since thousands of methods may each lack thousands.
    lacking = (label for label in expected if label not in own)
    where = _in_scenarios(lacking, len(expected) - len(own))
    return [f"Runs are lacking{where}, so the means do not compare with other methods'."]
