"""Sentences that say why a figure is NaN, short however many scenarios there are."""

from collections.abc import Hashable, Mapping, Sequence

from .._formulas import METRICS, Scenarios, Terms
from .._input import show


def label_text(label: Hashable) -> str:
    """Spell a label for a reader."""
    return ", ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def some_of(labels: Sequence[Hashable]) -> str:
    """Quote the first few labels and count the rest."""
    quoted = [show(label_text(label)) for label in labels[:3]]
    return _and([*quoted, f"{len(labels) - 3} more"] if len(labels) > 3 else quoted)


def _and(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _where(labels: Sequence[Hashable]) -> str:
    if labels[0] is None:  # The runs are pooled.
        return ""
    return f" in scenario{'s' * (len(labels) > 1)} {some_of(labels)}"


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


def why_incomparable(lacking: Sequence[Hashable]) -> str:
    """Warn that a method's means are over fewer scenarios than another's."""
    return f"Runs are lacking{_where(lacking)}, so the means do not compare with other methods'."
