"""Sentences that qualify the figures, short however many scenarios there are."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import chain, islice, zip_longest

from .._input.values import quote
from .._tally import RATE, AllTerms, Scenarios
from ..metrics import METRICS
from .replicates import SharedError

_MOST_NOTES = 10


def label_text(label: Hashable) -> str:
    """Spell a label for a reader."""
    return ", ".join(str(part) for part in label) if isinstance(label, tuple) else str(label)


def some_of(labels: Collection[Hashable]) -> str:
    """Quote the first few labels, and count the rest."""
    quoted = [quote(label_text(label)) for label in islice(labels, 3)]
    if len(labels) > 3:
        quoted.append(f"{len(labels) - 3} more")
    return _and(quoted)


def _and(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def _where(labels: Sequence[Hashable]) -> str:
    if labels[0] is None:  # The runs are pooled.
        return ""
    noun = "scenarios" if len(labels) > 1 else "scenario"
    return f" in {noun} {some_of(labels)}"


def why_undefined(terms: AllTerms, unit: str = "run") -> list[str]:
    """Explain each metric that has no value. The unit is "run" or "pair"."""
    loss = "pair has a failed run" if unit == "pair" else "run failed"
    lost = {}
    wholly_lost = set()
    for name, parts in terms.items():
        lost[name] = [label for label, sums in parts.items() if not sums.n]
        if METRICS[name].over == "all":
            wholly_lost.update(lost[name])
    causes = defaultdict(list)
    for name, parts in terms.items():
        over = METRICS[name].over
        if not parts:
            rank = "0" if over == "null" else "above 0"
            causes[f"there are no {over} runs (true rank {rank})"].append(name)
        elif lost[name]:
            kind = "" if wholly_lost.issuperset(lost[name]) else f"{over} "
            causes[f"every {kind}{loss}{_where(lost[name])}"].append(name)
    return [
        f"{_and(names)} {'are' if len(names) > 1 else 'is'} NaN because {cause}."
        for cause, names in causes.items()
    ]


def why_no_se(
    scenarios: Scenarios, terms: AllTerms, shared: Mapping[str, SharedError | None], unit: str
) -> list[str]:
    """Explain each metric that has a value but no se."""
    causes = defaultdict(list)
    for name, parts in terms.items():
        single = [label for label, sums in parts.items() if sums.n == 1]
        error = shared[name]
        if error and error.unreplicated:
            causes["replicate", _where(error.unreplicated)].append(name)
        elif single and all(sums.n for sums in parts.values()):
            causes[unit, _where(single)].append(name)
    notes = []
    for (what, where), names in causes.items():
        note = f"se is NaN for {_and(names)} because only one {what} counts{where}."
        means = [name for name in names if METRICS[name].bounds != RATE]
        if what != "run":
            note += " So there is no interval."
        elif means:
            note += f" So there is no interval for {_and(means)}."
        notes.append(note)
    # Pairs that share a replicate need their scenarios, or they could not be paired.
    can_pool = len(scenarios) > 1 and not (unit == "pair" and any(shared.values()))
    if notes and can_pool and all(scenario.runs == 1 for scenario in scenarios.values()):
        notes[0] += f" Every scenario has one {unit}, so pool them: leave out scenario_groups."
    return notes


def left_out(terms: AllTerms, unit: str) -> list[str]:
    """Count the runs or pairs that each metric lost to failures."""
    if unit == "run" and "failure_rate" in terms:
        return []  # The failed runs are in sight already.
    losses = defaultdict(list)
    for name, parts in terms.items():
        if lost := sum(sums.dropped for sums in parts.values()):
            losses[lost].append(name)
    culprit = "a run" if unit == "pair" else "the method"
    notes = []
    for lost, names in losses.items():
        subject = f"{lost} {unit}s were" if lost > 1 else f"1 {unit} was"
        notes.append(f"{subject} left out of {_and(names)} because {culprit} failed.")
    return notes


def merge(notes: Mapping[Hashable, Sequence[str]]) -> list[str]:
    """Gather the notes of a table's rows, and say to which rows each applies."""
    rows = defaultdict(list)
    for label, own in notes.items():
        for note in own:
            rows[note].append(label)
    # The kinds take turns, so that many notes of one kind cannot crowd out another.
    kinds = defaultdict(list)
    for note in rows:
        first_word = note.partition(" ")[0]
        kinds["a count" if first_word.isdigit() else first_word].append(note)
    in_turn = (note for note in chain(*zip_longest(*kinds.values())) if note is not None)
    merged = [
        note if len(rows[note]) == len(notes) else f"For {some_of(rows[note])}: {note}"
        for note in islice(in_turn, _MOST_NOTES)
    ]
    if len(rows) > _MOST_NOTES:
        merged.append(f"And {len(rows) - _MOST_NOTES} more: see the notes of each row.")
    return merged
