"""Which rule finds the number of principal components? A study to copy and adapt.

It screens four selectors, keeps those whose type I error is acceptable, confirms them on fresh
seeds, and measures the winner's lead. One trial is one selector on a batch of runs from every
scenario, and the scenarios count equally although their sizes differ.
"""

from functools import cache

import numpy as np
from trade_study import Direction, Observable, Phase, Study

from rank_scorer import RankSelectionScorer, compare, difference, summarize

REPLICATES = 5
TYPE_I_LIMIT = 0.10
METRICS = ["exact_rate", "mae", "type_i_rate", "power_rate"]
OPTIONS = {"scenario_groups": "scenario", "metrics": METRICS}
SCREENING_SEED, CONFIRMING_SEED = 1, 2
# name: (samples, variables, variance added along each true component, runs per trial)
SCENARIOS = {
    "null, small": (60, 12, [], 60),
    "null, large": (200, 30, [], 30),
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


@cache  # trade-study keeps only the scores, and the error bars need the runs.
def trial(method, seed, rep):
    runs = []
    for index, (scenario, (samples, variables, spikes, size)) in enumerate(SCENARIOS.items()):
        for run in range(size):
            # The seed leaves out the method, so that all methods face the same data.
            rng = np.random.default_rng([seed, rep, index, run])
            data = simulate(samples, variables, spikes, rng)
            ranks = {"true_rank": len(spikes), "selected_rank": SELECTORS[method](data, rng)}
            runs.append({"method": method, "scenario": scenario, **ranks})
    return runs


def runs_of(methods, seed):
    return [run for name in methods for rep in range(REPLICATES) for run in trial(name, seed, rep)]


class Simulator:
    def __init__(self, seed):
        self.seed = seed

    def generate(self, config, *, rep=0):
        return None, trial(config["method"], self.seed, rep)


def acceptable_type_i(results, observables):
    """Keep the selectors whose type I rate is shown to be within the limit. NaN fails."""
    summaries = (
        summarize(runs_of([config["method"]], SCREENING_SEED), **OPTIONS)
        for config in results.configs
    )
    return np.flatnonzero([summary["type_i_rate"].high <= TYPE_I_LIMIT for summary in summaries])


def run_study():
    """Return the selectors that passed the screen, best first by their confirmed exact rate."""
    scorer = RankSelectionScorer(on_undefined="raise", **OPTIONS)
    observables = [Observable(name, Direction.MAXIMIZE) for name in scorer.maximize]
    observables += [Observable(name, Direction.MINIMIZE) for name in scorer.minimize]
    grid = [{"method": method} for method in SELECTORS]
    phases = [
        Phase("screen", grid, filter_fn=acceptable_type_i, n_reps=REPLICATES),
        Phase("confirm", "carry", n_reps=REPLICATES, world=Simulator(CONFIRMING_SEED)),
    ]
    study = Study(Simulator(SCREENING_SEED), scorer, observables, phases)
    study.run()
    means = study.results("confirm").aggregate_replicates()
    exact = means.scores[:, means.observable_names.index("exact_rate")]
    return [means.configs[index]["method"] for index in np.argsort(-exact)]


def main():
    print("Scenarios, which count equally. The data are unit noise plus a spike per component:")
    for name, (samples, variables, spikes, size) in SCENARIOS.items():
        shape = f"{samples} samples of {variables} variables"
        print(f"- {name}: {shape}, spikes {spikes}, {size * REPLICATES} runs per phase")
    print("\n± is the wider side of a 95% interval for the Monte Carlo error.")

    ranking = run_study()
    print("\n1. Screening\n")
    print(compare(runs_of(SELECTORS, SCREENING_SEED), by="method", **OPTIONS))
    dropped = ", ".join(method for method in SELECTORS if method not in ranking)
    print(f"\nDropped, as their type I rate may exceed {TYPE_I_LIMIT}: {dropped}")
    print("Power rewards over-selection, so it means little without that limit.")

    print("\n2. Confirmation on fresh seeds\n")
    print(compare(runs_of(ranking, CONFIRMING_SEED), by="method", **OPTIONS))

    winner, runner_up, *_ = ranking
    gap = difference(
        runs_of([winner], CONFIRMING_SEED), runs_of([runner_up], CONFIRMING_SEED), **OPTIONS
    )
    print(f"\n3. {winner} minus {runner_up}, paired on the same data\n\n{gap}")
    lead = gap["exact_rate"]
    interval = f"95% interval {lead.low:.3f} to {lead.high:.3f}"
    print(f"\n{winner} leads {runner_up} in exact_rate by {lead.value:.3f} ({interval}).")


if __name__ == "__main__":
    main()
