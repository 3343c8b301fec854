"""Which rule finds the number of principal components? A study to copy and adapt.

Four selectors see the same spiked-covariance data. One trial is one selector on a batch of runs
from every scenario, and the scenarios count equally although their sizes differ.
"""

from functools import cache

import numpy as np
from trade_study import Direction, Observable, extract_front, run_grid

from rank_scorer import RankSelectionScorer, compare

REPLICATES = 5
# name: (samples, variables, variance added along each true component, runs per trial)
SCENARIOS = {
    "null, small": (60, 12, [], 40),
    "null, large": (200, 30, [], 10),
    "strong": (100, 20, [12.0, 8.0, 5.0], 30),
    "weak": (100, 20, [2.0, 1.2], 15),
    "fading": (200, 30, [8.0, 4.0, 2.0, 1.0], 10),
}


def simulate(samples, variables, spikes, rng):
    """Draw unit noise plus a spike along each of a few random orthogonal directions."""
    directions, _ = np.linalg.qr(rng.standard_normal((variables, variables)))
    scores = rng.standard_normal((samples, len(spikes))) * np.sqrt(spikes)
    return scores @ directions[: len(spikes)] + rng.standard_normal((samples, variables))


def correlation_spectrum(data):
    return np.linalg.eigvalsh(np.corrcoef(data, rowvar=False))[::-1]


def parallel_analysis(data, rng):
    """Keep leading eigenvalues while they beat those of 19 column-wise shuffles (a 5% test)."""
    shuffled = [correlation_spectrum(rng.permuted(data, axis=0)) for _ in range(19)]
    return np.cumprod(correlation_spectrum(data) > np.max(shuffled, axis=0)).sum()


def gavish_donoho(data, rng):
    """Keep singular values above the optimal hard threshold for unknown noise."""
    singular = np.linalg.svd(data - data.mean(axis=0), compute_uv=False)
    aspect = min(data.shape) / max(data.shape)
    return np.sum(singular > np.polyval([0.56, -0.95, 1.82, 1.43], aspect) * np.median(singular))


def kaiser(data, rng):
    """Keep eigenvalues of the correlation matrix above 1."""
    return np.sum(correlation_spectrum(data) > 1)


def broken_stick(data, rng):
    """Keep leading eigenvalues while they beat the pieces of a randomly broken stick."""
    pieces = np.cumsum(1 / np.arange(data.shape[1], 0, -1))[::-1]
    return np.cumprod(correlation_spectrum(data) > pieces).sum()


SELECTORS = {f.__name__: f for f in (parallel_analysis, gavish_donoho, kaiser, broken_stick)}


@cache  # The sweep and the table of error bars read the same runs.
def trial(method, rep):
    runs = []
    for index, (scenario, (samples, variables, spikes, size)) in enumerate(SCENARIOS.items()):
        for run in range(size):
            # The seed leaves out the method, so that all methods face the same data.
            rng = np.random.default_rng([rep, index, run])
            data = simulate(samples, variables, spikes, rng)
            ranks = {"true_rank": len(spikes), "selected_rank": SELECTORS[method](data, rng)}
            runs.append({"method": method, "scenario": scenario, **ranks})
    return runs


class Simulator:
    def generate(self, config, *, rep=0):
        return None, trial(config["method"], rep)


def main():
    scorer = RankSelectionScorer(
        scenario_groups="scenario",
        metrics=["power_rate", "type_i_rate", "mae"],
        on_undefined="raise",
    )
    observables = [Observable(name, Direction.MAXIMIZE) for name in scorer.maximize]
    observables += [Observable(name, Direction.MINIMIZE) for name in scorer.minimize]
    grid = [{"method": method} for method in SELECTORS]
    results = run_grid(Simulator(), scorer, grid, observables, n_reps=REPLICATES)
    means = results.aggregate_replicates()
    front = extract_front(means.scores, [observable.direction for observable in observables])

    runs = (run for method in SELECTORS for rep in range(REPLICATES) for run in trial(method, rep))
    print(compare(runs, by="method", scenario_groups="scenario"))
    print(f"\nPareto front on {', '.join(means.observable_names)}:")
    for index in sorted(front):
        print(f"- {means.configs[index]['method']}")


if __name__ == "__main__":
    main()
