"""How often the README's gate goes red for an unchanged method: python3 noxfile.py -s alarms.

Parallel analysis runs twice, with different shuffles, on a pool of seeds. Each trial draws as many
seeds as the example files have, and tosses a coin for which of a seed's two answers is the new one.
"""

import os
from collections import Counter
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from make_data import GATE_SEEDS, SPIKES, parallel_analysis, runs
from recipes import GATE, ROOT

POOL = 10_000
TRIALS = 2000


def simulate_pool():
    """Return the selected ranks, by version, scenario and seed."""
    ranks = [[rank for *_, rank in runs(parallel_analysis, [100], POOL, v)] for v in (0, 1)]
    return np.reshape(ranks, (2, len(SPIKES), POOL))


def write(path, ranks):
    """Save ranks that are given by seed and scenario."""
    frame = pd.DataFrame(ranks, columns=list(SPIKES)).reset_index(names="seed")
    frame = frame.melt("seed", var_name="scenario", value_name="selected_rank")
    frame["true_rank"] = frame["scenario"].map(SPIKES).map(len)
    frame.to_csv(path, index=False)


def alarms(pool, folder):
    """Yield the message of each trial that goes red."""
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        seeds = rng.integers(POOL, size=GATE_SEEDS)
        versions = rng.integers(2, size=GATE_SEEDS)
        write(folder / "new.csv", pool[versions, :, seeds])
        write(folder / "old.csv", pool[1 - versions, :, seeds])
        try:
            with redirect_stdout(StringIO()):
                exec(GATE, {})
        except SystemExit as red:
            yield str(red)


def main():
    pool = simulate_pool()
    print(f"The pool's type I rate is {np.mean(pool[:, 0] > 0):.2%}.")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "tests", "examples")
        folder.mkdir(parents=True)
        os.chdir(scratch)
        counts = Counter(alarms(pool, folder))
        os.chdir(ROOT)
    print(f"Red in {counts.total()} of {TRIALS} trials: {dict(counts)}")


if __name__ == "__main__":
    main()
