"""How often the README's gate goes red for an unchanged method: python3 noxfile.py -s alarms.

Parallel analysis runs twice, with different shuffles, on a pool of seeds. Each trial draws as many
seeds as the example files have, and tosses a coin for which of a seed's two answers is the new one.
A second design has three more null scenarios, which draw from the same pool on their own.
"""

import os
import re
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
    """Save the ranks of each scenario, which are in the order of their seeds."""
    frame = pd.DataFrame(ranks).reset_index(names="seed")
    frame = frame.melt("seed", var_name="scenario", value_name="selected_rank")
    frame["true_rank"] = [len(SPIKES.get(name, [])) for name in frame["scenario"]]
    frame.to_csv(path, index=False)


def draw(pool, rng):
    """Return the new version's ranks and the old one's, each by scenario and seed."""
    seeds = rng.integers(POOL, size=GATE_SEEDS)
    versions = rng.integers(2, size=GATE_SEEDS)
    return [dict(zip(SPIKES, pool[v, :, seeds].T, strict=True)) for v in (versions, 1 - versions)]


def alarms(pool, folder, more_nulls):
    """Yield the message of each trial that goes red."""
    planned = dict.fromkeys([*SPIKES, *more_nulls], GATE_SEEDS)
    gate = re.sub("planned = .*", f"planned = {planned}", GATE)
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        new, old = draw(pool, rng)
        for name in more_nulls:
            new[name], old[name] = (ranks["null"] for ranks in draw(pool, rng))
        write(folder / "new.csv", new)
        write(folder / "old.csv", old)
        try:
            with redirect_stdout(StringIO()):
                exec(gate, {})
        except SystemExit as red:
            yield str(red)


def main():
    pool = simulate_pool()
    print(f"The pool's type I rate is {np.mean(pool[:, 0] > 0):.2%}.")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "tests", "examples")
        folder.mkdir(parents=True)
        os.chdir(scratch)
        for more_nulls in ([], ["null 2", "null 3", "null 4"]):
            counts = Counter(alarms(pool, folder, more_nulls))
            print(f"Null scenarios: {1 + len(more_nulls)}")
            print(f"Red in {counts.total()} of {TRIALS} trials: {dict(counts)}")
        os.chdir(ROOT)


if __name__ == "__main__":
    main()
