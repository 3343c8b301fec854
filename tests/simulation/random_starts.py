"""How often a nominal 95% interval of `difference` covers the truth when a seed has several starts.

Two methods face an easy and a hard scenario on the same seeds. A run is right if a normal draw is
below its threshold, and the draw mixes the luck of the seed, for that method, with the start's own.
The command fails if a design covers under 93% with `pair_by`.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rank_scorer import difference

REPEATS = 2000
LEAST_COVERAGE = 0.93
CHANCES = [(0.9, 0.4), (0.5, 0.6)]  # Of being right: by method, then by scenario.
TRUE_LEAD = np.mean(CHANCES[0]) - np.mean(CHANCES[1])
ADVISED = {"replicate": "seed", "pair_by": "start"}
TEMPTING = {"replicate": ["seed", "start"]}


class Design(NamedTuple):
    starts: tuple[int, int]  # Per seed, in each scenario.
    copied: bool  # The baseline has no starts, so its run is copied for each.
    seeds: int
    dependence: float  # The seed's share of the variance of the draw.


PLANS = [((5, 5), False), ((10, 10), False), ((2, 10), False), ((5, 5), True), ((2, 10), True)]
DESIGNS = [
    Design(*plan, seeds, dependence)
    for plan, seeds, dependence in product(PLANS, (20, 100), (0, 0.8, 1))
]


def simulate(design, rng):
    """Return a method's runs and its baseline's."""
    planned = np.arange(max(design.starts)) < np.reshape(design.starts, (2, 1, 1))
    scenario, seed, start = np.nonzero(planned.repeat(design.seeds, axis=1))
    labels = {"scenario": scenario, "seed": seed, "start": start}

    def runs(chances, dependence):
        draws = dependence**0.5 * rng.standard_normal(design.seeds)[seed]
        draws += (1 - dependence) ** 0.5 * rng.standard_normal(len(seed))
        limits = np.array([NormalDist().inv_cdf(chance) for chance in chances])
        return {"true_rank": 2, "selected_rank": 2 + (draws > limits[scenario]), **labels}

    ours, theirs = CHANCES
    return runs(ours, design.dependence), runs(theirs, 1 if design.copied else design.dependence)


def cover(design, options, repeats=REPEATS):
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(repeats):
        batches = simulate(design, rng)
        gap = difference(*batches, scenario_groups="scenario", metrics=["exact_rate"], **options)
        covered += gap["exact_rate"].low <= TRUE_LEAD <= gap["exact_rate"].high
    return covered / repeats


def measure(design):
    return cover(design, ADVISED), cover(design, TEMPTING)


def main():
    print(f"{REPEATS} studies each. Coverage with the start in pair_by, then in replicate.")
    print("  starts copied seeds dependence")
    short = []
    with ProcessPoolExecutor() as pool:
        for design, (advised, tempting) in zip(DESIGNS, pool.map(measure, DESIGNS), strict=True):
            plan = f"{design.starts!s:>8} {design.copied!s:>6}"
            figures = f"{advised:7.1%} {tempting:7.1%}"
            print(f"{plan} {design.seeds:5} {design.dependence:10} {figures}", flush=True)
            if advised < LEAST_COVERAGE:
                short.append(design)
    if short:
        sys.exit(f"A difference covers less than {LEAST_COVERAGE:.0%} in {short}")


if __name__ == "__main__":
    main()
