"""The metrics written the slow and obvious way, and random runs to try them on.

A run here is a tuple (true, selected, scenario).
"""

import math
from fractions import Fraction
from random import Random

# name: (the runs that count, an answered run's score, a failed run's score under "penalize")
DEFINITIONS = {
    "exact_rate": (lambda t: True, lambda t, s: s == t, 0),
    "mae": (lambda t: True, lambda t, s: abs(s - t), None),
    "over_rate": (lambda t: True, lambda t, s: s > t, None),
    "under_rate": (lambda t: True, lambda t, s: s < t, None),
    "type_i_rate": (lambda t: t == 0, lambda t, s: s > 0, 1),
    "power_rate": (lambda t: t > 0, lambda t, s: s >= t, 0),
    "bias": (lambda t: True, lambda t, s: s - t, None),
    "failure_rate": (lambda t: True, lambda t, s: 0, 1),
}
METRICS = list(DEFINITIONS)
SIX = ["exact_rate", "mae", "over_rate", "under_rate", "type_i_rate", "power_rate"]  # The default.
EIGHT = [*SIX, "bias", "failure_rate"]  # Those that have a function, and a summary's default.
RATES = [name for name in METRICS if name.endswith("_rate")]
POLICIES = ["raise", "drop", "penalize"]


def samples(name, runs, on_failure, grouped):
    """List the scores of the runs that count, for each scenario that has runs of that kind."""
    counts, score, penalty = DEFINITIONS[name]
    scenarios = {}
    for true, selected, label in runs:
        if counts(true):
            sample = scenarios.setdefault(label if grouped else None, [])
            if selected is not None:
                sample.append(Fraction(score(true, selected)))
            elif name == "failure_rate" or (on_failure == "penalize" and penalty is not None):
                sample.append(Fraction(penalty))
    return list(scenarios.values())


def paired_samples(name, runs, baseline, on_failure, grouped):
    """List the differences in score of the pairs that count, for each scenario that has any."""
    scenarios = {}
    for run, other in zip(runs, baseline, strict=True):
        ours, theirs = (samples(name, [each], on_failure, False) for each in (run, other))
        if ours:
            sample = scenarios.setdefault(run[2] if grouped else None, [])
            sample += [a - b for a in ours[0] for b in theirs[0]]
    return list(scenarios.values())


def mean(values):
    return sum(values) / len(values)


def scores(runs, on_failure="raise", grouped=False):
    result = {}
    for name in METRICS:
        parts = samples(name, runs, on_failure, grouped)
        result[name] = float(mean(list(map(mean, parts)))) if parts and all(parts) else math.nan
    return result


def exactly(values):
    """Spell a dict so that == also checks order, types and the sign of zero, and accepts NaN."""
    return [(name, repr(value)) for name, value in values.items()]


def spelt(table):
    """Spell a summary's or a table's records, so that NaN equals NaN whatever its identity."""
    return list(map(exactly, table.to_records()))


def random_runs(seed, failures=True, top=None):
    rng = Random(seed)
    top = top or rng.choice([1, 3, 7, 255, 256, 10**9])
    ranks = [0, 1, top, rng.randint(0, top), rng.randint(0, top)]
    trues = rng.sample(ranks, rng.randint(1, 5))
    labels = rng.sample(["null", "NA", "weak", "n<p", "é"], rng.randint(1, 5))
    failing = rng.choice([0, 0.1, 0.7]) if failures else 0
    return [
        (
            rng.choice(trues),
            None if rng.random() < failing else rng.choice(ranks),
            rng.choice(labels),
        )
        for _ in range(rng.choice([1, 2, 5, 7, 8, 14, 15, 60]))
    ]
