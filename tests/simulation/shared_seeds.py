"""How often nominal 95% intervals cover the truth when scenarios share their seeds.

A run errs if a normal draw passes its scenario's threshold. `dependence` is the share of that
draw's variance which comes from the seed. Every study goes through `summarize` and `difference`,
with and without `replicate`. The command fails if one of `HELD` covers less than 92% with it.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rank_scorer import difference, summarize

REPEATS = 2000
RATES = tuple(np.linspace(0.1, 0.4, 10))


class Design(NamedTuple):
    dependence: float
    replicates: int
    remark: str = ""
    rates: tuple[float, ...] = RATES  # Each scenario's chance of picking too many.
    smallest: float = 1  # The first scenario's share of the seeds. The last has them all.
    failing: float = 0


FEW = [Design(dependence, count) for count in (5, 10) for dependence in (0.2, 0.6, 1)]
HELD = [
    *(Design(dependence, count) for count in (20, 100) for dependence in (0.2, 0.6, 1)),
    Design(0.6, 40, "5 to 40 seeds per scenario", smallest=1 / 8),
    Design(1, 40, "5 to 40 seeds per scenario", smallest=1 / 8),
    Design(0.6, 20, "a fifth of the runs fail", failing=0.2),
    Design(0, 20, "independent seeds"),
    Design(0, 100, "independent seeds"),
]
RARE = Design(1, 20, "every rate is 5%", rates=(0.05,) * 10)


def measure(design, repeats=REPEATS):
    """Return each figure's coverage without and with `replicate`, and the ratio of mean widths."""
    rng = np.random.default_rng(0)
    sizes = np.rint(np.linspace(design.smallest, 1, len(design.rates)) * design.replicates)
    scenario, seed = np.nonzero(np.arange(design.replicates) < sizes[:, None])

    def select(draws, share):
        """Pick too many at `share` of each rate, and by two in a quarter of those runs."""
        limits = ([NormalDist().inv_cdf(share * k * p) for p in design.rates] for k in (1, 1 / 4))
        ranks = sum(draws < np.array(limit)[scenario] for limit in limits)
        return np.where(rng.random(len(ranks)) < design.failing, None, ranks).tolist()

    rate = np.mean(design.rates)
    truths = {"type_i_rate": rate, "mae": 1.25 * rate, "difference": rate / 2}
    bounds = np.empty((repeats, 2, len(truths), 2))
    for study in bounds:
        draws = design.dependence**0.5 * rng.standard_normal(design.replicates)[seed]
        draws += (1 - design.dependence) ** 0.5 * rng.standard_normal(len(seed))
        runs, baseline = ({"true_rank": 0, "selected_rank": select(draws, s)} for s in (1, 1 / 2))
        for row, replicate in zip(study, (None, seed), strict=True):
            options = {"scenario_groups": scenario, "replicate": replicate, "on_failure": "drop"}
            summary = summarize(runs, metrics=["type_i_rate", "mae"], **options)
            gap = difference(runs, baseline, metrics=["type_i_rate"], **options)
            row[:] = [(e.low, e.high) for e in (*summary.values(), *gap.values())]
    results = {}
    for (name, truth), (low, high) in zip(
        truths.items(), bounds.transpose(2, 3, 0, 1), strict=True
    ):
        without, given = np.mean((low <= truth) & (truth <= high), axis=0)  # NaN does not cover.
        narrow, wide = np.nanmean(high - low, axis=0)
        results[name] = without, given, wide / narrow
    return results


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
    print(f"Ten scenarios, {REPEATS} studies. Coverage without, then with replicate (width ratio).")
    print(f"{'seeds':>5} {'dependence':>10} {'a rate':>21}{'mae':>21}{'a difference':>21}")
    designs, short = [*FEW, *HELD, RARE], []
    with ProcessPoolExecutor() as pool:
        for design, results in zip(designs, pool.map(measure, designs), strict=True):
            cells = "".join(f"{a:7.1%}{b:7.1%} ({c:.2f})" for a, b, c in results.values())
            print(
                f"{design.replicates:5} {design.dependence:10} {cells}  {design.remark}", flush=True
            )
            if design in HELD and min(given for _, given, _ in results.values()) < 0.92:
                short.append(design)
    fixed, pooled = random_conditions()
    print(f"40 random conditions of 5 runs: {fixed:.1%} as scenarios, {pooled:.1%} as replicates")
    if short:
        sys.exit(f"These cover less than 92%: {short}")


if __name__ == "__main__":
    main()
