"""How often nominal 95% intervals cover the truth: python3 noxfile.py -s intervals.

A design is a list of scenarios, each with a number of runs and a distribution of scores. The
intervals depend on the runs only through their sums, so a study draws those sums, and not each run.
The command fails if a rate over several scenarios covers less than 92%, beyond the noise.
"""

import math
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rank_scorer import summarize
from rank_scorer._report.intervals import error_bar
from rank_scorer._tally import Sums, exact_mean
from rank_scorer.metrics import METRICS

DESIGNS, REPEATS = 300, 2000
Z = NormalDist().inv_cdf(0.975)
ERRORS = np.arange(-3, 13)  # selected - true, at a true rank of 3
SCORES = {"exact_rate": (ERRORS == 0) * 1, "mae": abs(ERRORS), "bias": ERRORS}


class Family(NamedTuple):
    title: str
    metric: str
    fewest_runs: int
    paired: bool = False


RATES = Family("a rate over several scenarios", "exact_rate", 1)
FAMILIES = [
    RATES,
    Family("mae, 2 or more runs per scenario", "mae", 2),
    Family("mae, 20 or more", "mae", 20),
    Family("bias, 2 or more", "bias", 2),
    Family("bias, 20 or more", "bias", 20),
    Family("a difference of rates, 2 or more", "exact_rate", 2, paired=True),
    Family("a difference of rates, 20 or more", "exact_rate", 20, paired=True),
    Family("a difference of mae, 2 or more", "mae", 2, paired=True),
    Family("a difference of mae, 20 or more", "mae", 20, paired=True),
]


def log_uniform(rng, low, high, size=None):
    return np.exp(rng.uniform(math.log(low), math.log(high), size))


def draw_sizes(rng, family):
    """Draw up to 200 scenarios, mostly few, whose sizes are equal, tiny or very unequal."""
    fewest_scenarios = 2 if family == RATES else 1
    count = round(log_uniform(rng, fewest_scenarios, 200 if rng.random() < 0.2 else 12))
    fewest = family.fewest_runs
    sizes = [
        np.full(count, log_uniform(rng, fewest, 1000)),
        rng.uniform(fewest, fewest + 5, count),
        log_uniform(rng, fewest, 1000, count),
    ]
    return sizes[rng.integers(3)].round().astype(int)


def draw_rates(rng, count):
    """Draw rates from 0.001 to 0.999 that are alike, rare, anywhere, or at both extremes."""
    rare = log_uniform(rng, 0.001, 0.5, count)
    rates = [
        np.full(count, rare[0]),
        rare,
        rng.uniform(0.001, 0.999, count),
        np.where(rng.random(count) < 0.5, rare, 1 - rare),
    ]
    return rates[rng.integers(4)]


def draw_method(rng, count):
    """Draw each scenario's chance of each error. Larger errors fall off geometrically."""
    wrong, over = draw_rates(rng, count)[:, None], rng.random((count, 1))
    shape = rng.uniform(0.01, 0.7) ** abs(ERRORS) * np.where(ERRORS > 0, over, 1 - over)
    shape[:, ERRORS == 0] = 0
    return wrong * shape / shape.sum(axis=1, keepdims=True) + (1 - wrong) * (ERRORS == 0)


def draw_design(rng, family):
    """Return the sizes, the possible scores, and each scenario's chance of each score."""
    sizes = draw_sizes(rng, family)
    scores, chances = SCORES[family.metric], draw_method(rng, len(sizes))
    if family.paired:
        # The baseline gives the same answer on some share of the data, and its own on the rest.
        agree, other = rng.random(), draw_method(rng, len(sizes))
        given = agree * np.eye(len(ERRORS)) + (1 - agree) * other[:, None, :]
        chances = (chances[:, :, None] * given).reshape(len(sizes), -1)
        scores = np.subtract.outer(scores, scores).ravel()
    distinct = np.unique(scores)
    return sizes, distinct, chances @ (scores[:, None] == distinct)


def measure(family, seed, repeats=REPEATS):
    """Return a random design's coverage, and its mean width over that of ±z times the true se."""
    rng = np.random.default_rng([FAMILIES.index(family), seed])
    sizes, y, chances = draw_design(rng, family)
    means = chances @ y
    truth, se = means.mean(), math.sqrt(((chances @ y**2 - means**2) / sizes).sum()) / len(sizes)
    counts = rng.multinomial(sizes, chances, (repeats, len(sizes)))
    bar = partial(error_bar, METRICS[family.metric], paired=family.paired)
    bars = []
    for study in (counts @ np.column_stack([y**0, y, abs(y), y**2])).tolist():
        sums = [Sums(*scenario) for scenario in study]
        bars.append(bar(exact_mean(dict(enumerate(sums))), sums, Z))
    _, low, high = np.transpose(bars)
    return np.mean((low <= truth) & (truth <= high)), np.mean(high - low) / (2 * Z * se)


def floor(repeats):
    """Return 92%, less three standard errors of the simulation."""
    return 0.92 - 3 * math.sqrt(0.92 * 0.08 / repeats)


def share_covering(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


def coverage(design, repeats=REPEATS):
    """Measure the type I rate through `summarize`. A design lists (false alarm rate, runs)."""
    rng = np.random.default_rng(0)
    rates, sizes = zip(*design, strict=True)
    labels = np.repeat(range(len(design)), sizes)

    def study():
        alarms = (rng.random(sum(sizes)) < np.repeat(rates, sizes)).astype(int).tolist()
        return summarize(0, alarms, scenario_groups=labels, metrics=["type_i_rate"])["type_i_rate"]

    return share_covering((study() for _ in range(repeats)), np.mean(rates))


def report_limits():
    tiny = coverage([(0.05, 200), (0.3, 8), (0.1, 30)])
    print(f"a rate whose variance is mostly in a scenario of 8 runs: {tiny:.1%}")
    print(f"one scenario of 100 runs at a rate of 0.00176: {coverage([(0.00176, 100)], 10**4):.1%}")
    studies = 20 * (np.random.default_rng(0).random((REPEATS, 50)) < 0.02)
    rare = share_covering((summarize(0, study)["mae"] for study in studies), 0.4)
    print(f"mae over 50 runs, each off by 20 with a chance of 2%: {rare:.1%}")


def main():
    print(f"{DESIGNS} random designs each, of {REPEATS} studies. The width is the median design's.")
    print(f"{'interval':36}{'mean':>7}{'5th':>7}{'worst':>7}{'width':>7}")
    worst = {}
    with ProcessPoolExecutor() as pool:
        for family in FAMILIES:
            shares, widths = np.transpose(list(pool.map(partial(measure, family), range(DESIGNS))))
            worst[family] = shares.min()
            figures = f"{shares.mean():7.1%}{np.quantile(shares, 0.05):7.1%}{shares.min():7.1%}"
            print(f"{family.title:36}{figures}{np.median(widths):7.2f}", flush=True)
    report_limits()
    if worst[RATES] < floor(REPEATS):
        sys.exit(f"A rate over several scenarios covers only {worst[RATES]:.1%}")


if __name__ == "__main__":
    main()
