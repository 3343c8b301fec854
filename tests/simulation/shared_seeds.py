"""How often nominal 95% intervals cover the truth when scenarios share their seeds.

A run errs if a normal draw passes its scenario's threshold, or if its seed is one that breaks every
scenario. The baseline errs half as often on the same draws, and no seed breaks it. Every study goes
through `summarize` and `difference`, with and without `replicate`. The command fails if a rate
covers under 93% with it, in a design of `HELD`.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rank_scorer import difference, summarize

REPEATS = 2000
LEAST_COVERAGE = 0.93
FIGURES = ["a rate", "mae", "a difference"]


class Design(NamedTuple):
    dependence: float  # The seed's share of the variance of the draw.
    replicates: int
    remark: str = ""
    rates: tuple[float, ...] = tuple(np.linspace(0.1, 0.4, 10))  # Of picking too many, by scenario.
    smallest: float = 1  # The first scenario's share of the seeds. The last has them all.
    failing: float = 0  # The share of runs that give no rank.
    breaking: float = 0  # The share of seeds that make every scenario err.


def rare_designs(seeds):
    return [
        Design(1, seeds, "5% errors, repeated", rates=(0.05,) * 10),
        Design(1, seeds, "1% errors, repeated", rates=(0.01,) * 10),
        Design(0, seeds, "1% scattered, and 4% of seeds break", rates=(0.01,) * 30, breaking=0.04),
        Design(1, seeds, "half always wrong, half 5% repeated", rates=(1, 0.05) * 5),
    ]


SEEDS = (5, 10, 20, 40, 100)
HELD = [
    *(Design(dependence, seeds) for seeds in SEEDS for dependence in (0, 0.2, 0.6, 1)),
    Design(0.6, 40, "5 to 40 seeds per scenario", smallest=1 / 8),
    Design(1, 40, "5 to 40 seeds per scenario", smallest=1 / 8),
    Design(0.6, 20, "a fifth of the runs fail", failing=0.2),
    *(design for seeds in SEEDS for design in rare_designs(seeds)),
]
# A known limit: among this many errors, neither one more nor the floor widens an interval enough.
BEYOND = [
    Design(0, seeds, "10% scattered, and 4% of seeds break", rates=(0.1,) * 30, breaking=0.04)
    for seeds in SEEDS
]
DESIGNS = HELD + BEYOND


def thresholds(design, share):
    """Scale the scenarios' rates by a share. One that is always wrong stays so."""
    return [NormalDist().inv_cdf(share * p) if p < 1 else np.inf for p in design.rates]


def error_rate(design, share, breaking):
    scattered = np.mean([NormalDist().cdf(limit) for limit in thresholds(design, share)])
    return 1 - (1 - scattered) * (1 - share * breaking)


def simulate(design, rng):
    """Return a method's runs and its baseline's."""
    sizes = np.rint(np.linspace(design.smallest, 1, len(design.rates)) * design.replicates)
    scenario, seed = np.nonzero(np.arange(design.replicates) < sizes[:, None])
    draws = design.dependence**0.5 * rng.standard_normal(design.replicates)[seed]
    draws += (1 - design.dependence) ** 0.5 * rng.standard_normal(len(seed))
    luck = rng.random(design.replicates)[seed]

    def errs(share, breaking):
        limits = np.array(thresholds(design, share))
        return (draws < limits[scenario]) | (luck < share * breaking)

    def runs(share, breaking):
        ranks = 1 * errs(share, breaking) + errs(share / 4, breaking)  # A quarter err by two.
        ranks = np.where(rng.random(len(ranks)) < design.failing, None, ranks)
        return {"true_rank": 0, "selected_rank": ranks.tolist(), "scenario": scenario, "seed": seed}

    return runs(1, design.breaking), runs(1 / 2, breaking=0)


def estimate(runs, baseline, replicate):
    options = {"scenario_groups": "scenario", "replicate": replicate, "on_failure": "drop"}
    summary = summarize(runs, metrics=["type_i_rate", "mae"], **options)
    gap = difference(runs, baseline, metrics=["type_i_rate"], **options)
    return summary["type_i_rate"], summary["mae"], gap["type_i_rate"]


def cover(design, replicate, repeats):
    """Return each figure's coverage and mean width."""
    rng = np.random.default_rng(0)
    studies = [estimate(*simulate(design, rng), replicate) for _ in range(repeats)]
    low = np.array([[figure.low for figure in study] for study in studies])
    high = np.array([[figure.high for figure in study] for study in studies])
    rate = error_rate(design, 1, design.breaking)
    by_two = error_rate(design, 1 / 4, design.breaking)
    truths = [rate, rate + by_two, rate - error_rate(design, 1 / 2, breaking=0)]
    covered = (low <= truths) & (truths <= high)  # NaN does not cover.
    return covered.mean(axis=0), np.nanmean(high - low, axis=0)


def measure(design, repeats=REPEATS):
    """Return each figure's coverage without and with `replicate`, and the ratio of mean widths."""
    without, narrow = cover(design, None, repeats)
    given, wide = cover(design, "seed", repeats)
    return dict(zip(FIGURES, zip(without, given, wide / narrow, strict=True), strict=True))


def random_conditions(conditions=40, runs=5, repeats=REPEATS):
    """Cover the mean rate of a population of conditions: as scenarios, then as replicates."""
    rng, labels = np.random.default_rng(0), np.repeat(range(conditions), runs)
    covered = []
    for _ in range(repeats):
        alarms = 1 * (rng.random(len(labels)) < rng.beta(0.2, 0.8, conditions)[labels])  # Mean 0.2
        for option in ("scenario_groups", "replicate"):
            (rate,) = summarize(0, alarms, metrics=["type_i_rate"], **{option: labels}).values()
            covered.append(rate.low <= 0.2 <= rate.high)
    return np.mean(covered[::2]), np.mean(covered[1::2])


def main():
    print(f"{REPEATS} studies each. Coverage without, then with replicate (ratio of widths).")
    print("seeds dependence " + "".join(f"{figure:>21}" for figure in FIGURES))
    short = []
    with ProcessPoolExecutor() as pool:
        for design, results in zip(DESIGNS, pool.map(measure, DESIGNS), strict=True):
            start = f"{design.replicates:5} {design.dependence:10}"
            cells = "".join(f"{a:7.1%}{b:7.1%} ({c:.2f})" for a, b, c in results.values())
            print(f"{start} {cells}  {design.remark}", flush=True)
            _, coverage, _ = results["a rate"]
            if design in HELD and coverage < LEAST_COVERAGE:
                short.append(design)
    fixed, pooled = random_conditions()
    print(f"40 random conditions of 5 runs: {fixed:.1%} as scenarios, {pooled:.1%} as replicates")
    if short:
        sys.exit(f"A rate covers less than {LEAST_COVERAGE:.0%} in {short}")


if __name__ == "__main__":
    main()
