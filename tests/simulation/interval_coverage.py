"""How often nominal 95% intervals cover the truth: python3 noxfile.py -s intervals.

A design is a list of null scenarios, each (false alarm rate, runs). All draws are seeded and use
only random.random, whose stream is the same in every Python.
"""

import statistics
from random import Random

from rank_scorer import summarize

DESIGNS = {
    "unequal sizes": [(0.05, 200), (0.3, 20), (0.1, 50)],
    "rare events": [(0.002, 100), (0.01, 40), (0.005, 60)],
    "very different scenarios": [(0.01, 20), (0.5, 10), (0.99, 40)],
    "one run per scenario": [(0.04 * i, 1) for i in range(1, 13)],
}


def estimates(design, repeats, *, shared_seed=False):
    """Yield the scenario-equal type I rate of each simulated study."""
    rng = Random(0)
    labels = [label for label, (_, runs) in enumerate(design) for _ in range(runs)]
    for _ in range(repeats):
        seed = rng.random()
        alarms = []
        for rate, runs in design:
            source = Random(seed) if shared_seed else rng
            alarms += [int(source.random() < rate) for _ in range(runs)]
        yield summarize(0, alarms, scenario_groups=labels)["type_i_rate"]


def share_covering(results, truth):
    return statistics.fmean(estimate.low <= truth <= estimate.high for estimate in results)


def coverage(design, repeats, **options):
    truth = statistics.fmean(rate for rate, _ in design)
    return share_covering(estimates(design, repeats, **options), truth)


def random_design(rng):
    """Draw 2 to 6 scenarios of 1 to 200 runs, with rates from 0.001 to 0.999."""
    design = []
    for _ in range(2 + int(5 * rng.random())):
        rate = 0.5 * 0.002 ** rng.random()
        design.append((1 - rate if rng.random() < 0.25 else rate, round(200 ** rng.random())))
    return design


def rare_large_errors(repeats):
    """Return the coverage of mae over 50 runs, when 2% of runs are off by 20."""
    rng = Random(0)
    studies = ([20 * (rng.random() < 0.02) for _ in range(50)] for _ in range(repeats))
    return share_covering((summarize(0, study)["mae"] for study in studies), 0.4)


def main():
    for name, design in DESIGNS.items():
        print(f"{name}: {coverage(design, 2000):.1%}")
    tiny = coverage([(0.05, 200), (0.3, 8), (0.1, 30)], 2000)
    print(f"unequal sizes, where 8 runs carry most of the variance: {tiny:.1%}")
    shared = coverage([(0.2, 50)] * 5, 2000, shared_seed=True)
    print(f"five like scenarios on one seed: {shared:.1%}")
    print(f"mae with rare, large errors: {rare_large_errors(2000):.1%}", flush=True)
    rng = Random(1)
    shares = [coverage(random_design(rng), 500) for _ in range(200)]
    print(f"200 random designs: mean {statistics.fmean(shares):.1%}, worst {min(shares):.1%}")


if __name__ == "__main__":
    main()
