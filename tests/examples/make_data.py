"""Simulate the example files: python make_data.py [FOLDER], which is this one by default.

Every scenario uses the same seeds, as many studies do, so the files call for `replicate="seed"`.
"""

import csv
import sys
from itertools import product
from pathlib import Path

import numpy as np
from design import gavish_donoho, kaiser, parallel_analysis, simulate

VARIABLES = 12
GATE_SEEDS = 400
SPIKES = {"null": [], "strong": [8.0, 5.0], "weak": [2.5, 1.5]}
METHODS = {"horn": parallel_analysis, "gavish": gavish_donoho, "kaiser": kaiser}


def runs(select, sizes, seeds, version=0):
    for (scenario, spikes), n, seed in product(SPIKES.items(), sizes, range(seeds)):
        data = simulate(n, VARIABLES, spikes, np.random.default_rng(seed))
        rank = select(data, np.random.default_rng([seed, 1 + version]))
        yield [scenario, n, seed, len(spikes), rank]


def write(path, rows, *first_headings):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*first_headings, "scenario", "n", "seed", "true_rank", "selected_rank"])
        writer.writerows(rows)


def main(folder):
    rows = ([name, *run] for name, f in METHODS.items() for run in runs(f, [50, 200], seeds=100))
    write(folder / "results.csv", rows, "method")
    # Two versions of one method, which are equally good but draw different shuffles.
    for version, name in enumerate(["old.csv", "new.csv"]):
        write(folder / name, runs(parallel_analysis, [100], GATE_SEEDS, version=version))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
