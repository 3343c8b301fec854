"""Which rule finds the number of principal components? A study to copy and adapt.

It screens four selectors, keeps those whose type I error is acceptable, confirms them on fresh
seeds, and measures the winner's lead. One trial is one selector on a batch of runs from every
scenario, and the scenarios count equally although their sizes differ.

trade-study keeps scores and not runs, so each trial saves its runs to a file, and the error bars
come from the files. `python study.py FOLDER` keeps them and the checkpoint, and resumes from there.
"""

import csv
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from trade_study import Direction, Observable, Phase, Study

from rank_scorer import RankSelectionScorer, compare, difference, summarize

REVISION = 1  # Raise it, and use a new folder, when a selector or the simulation changes.
WORKERS = 2
REPLICATES = 5
TYPE_I_LIMIT = 0.10
METRICS = ["exact_rate", "mae", "type_i_rate", "power_rate"]
SCORING = {"scenario_groups": "scenario", "metrics": METRICS}
# These fields name a data set. Leave "scenario" out if you give every scenario the same seeds.
OPTIONS = {**SCORING, "replicate": ["scenario", "rep", "run"]}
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


def trial(method, seed, rep):
    for index, (scenario, (samples, variables, spikes, size)) in enumerate(SCENARIOS.items()):
        for run in range(size):
            # The seed leaves out the method, so that all methods face the same data.
            rng = np.random.default_rng([seed, rep, index, run])
            data = simulate(samples, variables, spikes, rng)
            ranks = {"true_rank": len(spikes), "selected_rank": SELECTORS[method](data, rng)}
            yield {"method": method, "scenario": scenario, "rep": rep, "run": run, **ranks}


@dataclass(frozen=True)
class Simulator:
    folder: Path
    seed: int

    def path(self, method, rep):
        return self.folder / f"seed{self.seed}-{method}-rep{rep}.csv"

    def generate(self, config, *, rep=0):
        runs = list(trial(config["method"], self.seed, rep))
        with self.path(config["method"], rep).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(runs[0]))
            writer.writeheader()
            writer.writerows(runs)
        return None, runs

    def saved_runs(self, *methods):
        """Read each trial's file by its name, so that a lost one is an error."""
        for method in methods:
            for rep in range(REPLICATES):
                with self.path(method, rep).open(newline="", encoding="utf-8") as file:
                    yield from csv.DictReader(file)


def acceptable_type_i(world, results, observables):
    """Keep the selectors whose type I rate is shown to be within the limit. NaN fails."""
    summaries = (summarize(world.saved_runs(c["method"]), **OPTIONS) for c in results.configs)
    return np.flatnonzero([summary["type_i_rate"].high <= TYPE_I_LIMIT for summary in summaries])


def run_study(screening, confirming, checkpoint):
    """Return the selectors that passed the screen, best first by their confirmed exact rate."""
    scorer = RankSelectionScorer(on_undefined="raise", **SCORING)
    observables = [Observable(name, Direction.MAXIMIZE) for name in scorer.maximize]
    observables += [Observable(name, Direction.MINIMIZE) for name in scorer.minimize]
    grid = [{"method": method} for method in SELECTORS]
    phases = [
        Phase("screen", grid, filter_fn=partial(acceptable_type_i, screening), n_reps=REPLICATES),
        Phase("confirm", "carry", n_reps=REPLICATES, world=confirming),
    ]
    # A checkpoint sees no global and no option of the scorer, so they go in its key.
    key = repr((REVISION, scorer, SCENARIOS, TYPE_I_LIMIT, screening.seed, confirming.seed))
    study = Study(screening, scorer, observables, phases, checkpoint_key=key)
    study.run(n_jobs=WORKERS, checkpoint_dir=checkpoint)
    means = study.results("confirm").aggregate_replicates()
    exact = means.scores[:, means.observable_names.index("exact_rate")]
    return [means.configs[index]["method"] for index in np.argsort(-exact)]


def main(folder):
    print("Scenarios, which count equally. The data are unit noise plus a spike per component:")
    for name, (samples, variables, spikes, size) in SCENARIOS.items():
        shape = f"{samples} samples of {variables} variables"
        print(f"- {name}: {shape}, spikes {spikes}, {size * REPLICATES} runs per phase")

    (runs := folder / "runs").mkdir(parents=True, exist_ok=True)
    screening, confirming = Simulator(runs, SCREENING_SEED), Simulator(runs, CONFIRMING_SEED)
    ranking = run_study(screening, confirming, folder / "checkpoint")
    print("\n1. Screening\n")
    print(compare(screening.saved_runs(*SELECTORS), by="method", **OPTIONS))
    dropped = ", ".join(method for method in SELECTORS if method not in ranking)
    print(f"\nDropped, as their type I rate may exceed {TYPE_I_LIMIT}: {dropped}")
    print("Power rewards over-selection, so it means little without that limit.")

    print("\n2. Confirmation on fresh seeds\n")
    print(compare(confirming.saved_runs(*ranking), by="method", **OPTIONS))

    winner, runner_up, *_ = ranking
    gap = difference(confirming.saved_runs(winner), confirming.saved_runs(runner_up), **OPTIONS)
    print(f"\n3. {winner} minus {runner_up}, paired on the same data\n\n{gap}")
    print(f"\n{winner} leads {runner_up} in exact_rate by {gap['exact_rate']:.3f}.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
