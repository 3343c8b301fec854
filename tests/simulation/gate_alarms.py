"""How often the manual's gate goes red for an unchanged method: python3 noxfile.py -s alarms."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from gates import gate
from make_data import GATE_SEEDS, SPIKES, parallel_analysis, runs

POOL = 10_000
TRIALS = 2000
DESIGNS = [  # The kind of each scenario.
    ["null", "strong", "weak"],
    ["null"] * 4 + ["strong", "weak"],
    ["null"] * 6 + ["strong", "weak"] * 7,
]
RESEEDED_TRIALS = 400
SIZES = [(3, 50), (3, 400), (20, 100), (20, 400)]  # Scenarios, and seeds in each.
ERRORS = [{1: 0.1}, {1: 0.1, 100: 0.1}, {1: 0.1, 100: 0.02}]  # Size: chance.


def as_frame(true, selected):
    """List the runs, given a true rank per scenario, and selected ranks by scenario and seed."""
    scenario, seed = np.indices(np.shape(selected)).reshape(2, -1)
    ranks = {"true_rank": np.take(true, scenario), "selected_rank": np.ravel(selected)}
    return pd.DataFrame({"scenario": scenario, "seed": seed, **ranks})


def simulate_pool():
    """Run parallel analysis twice, with different shuffles. Give ranks by version and seed."""
    ranks = [[rank for *_, rank in runs(parallel_analysis, [100], POOL, v)] for v in (0, 1)]
    by_kind = np.reshape(ranks, (2, len(SPIKES), POOL)).swapaxes(0, 1)
    return dict(zip(SPIKES, by_kind, strict=True))


def reshuffled_trial(pool, design, number):
    """Draw seeds from the pool, and toss a coin for which of a seed's two answers is the new one.

    The first scenario of each kind shares one draw, the second another, and so on.
    """
    new, old = [], []
    for index, kind in enumerate(design):
        rng = np.random.default_rng([number, design[:index].count(kind)])
        seeds = rng.integers(POOL, size=GATE_SEEDS)
        versions = rng.integers(2, size=GATE_SEEDS)
        new.append(pool[kind][versions, seeds])
        old.append(pool[kind][1 - versions, seeds])
    true = [len(SPIKES[kind]) for kind in design]
    return gate(as_frame(true, new), as_frame(true, old)).failed


def reseeded_trial(size, errors, number):
    """Let each version err on its own, with the same chances."""
    rng = np.random.default_rng(number)
    chances = [*errors.values(), 1 - sum(errors.values())]
    new, old = 2 + rng.choice([*errors, 0], (2, *size), p=chances)
    true = [2] * len(new)
    return gate(as_frame(true, new), as_frame(true, old)).failed


def report(title, trial, trials):
    with ProcessPoolExecutor() as workers:
        reds = list(filter(None, workers.map(trial, range(trials), chunksize=50)))
    checks = Counter(check.partition(" in ")[0] for failed in reds for check in failed)
    print(f"{title}: red in {len(reds)} of {trials} trials, by {dict(checks)}", flush=True)


def main():
    pool = simulate_pool()
    print(f"The pool's type I rate is {np.mean(pool['null'] > 0):.2%}.")
    for design in DESIGNS:
        report(dict(Counter(design)), partial(reshuffled_trial, pool, design), TRIALS)
    for errors, size in product(ERRORS, SIZES):
        trial = partial(reseeded_trial, size, errors)
        report(f"errors {errors}, size {size}", trial, RESEEDED_TRIALS)


if __name__ == "__main__":
    main()
