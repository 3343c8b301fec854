"""Which rule finds the number of principal components? A study to copy, with `design.py`.

It screens the selectors, keeps those whose type I error is acceptable, confirms them on fresh
seeds, and measures the winner's lead. One trial is one selector on a batch of runs from every
scenario, and the scenarios count equally although their sizes differ.

trade-study keeps scores and not runs, so each trial saves its runs to a file, and the error bars
come from the files. `python study.py FOLDER` keeps them and the checkpoint, and resumes from there.
So you can edit the report, from `describe` down, and simulate nothing again.
"""

import csv
import hashlib
import inspect
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import design
import numpy as np
from trade_study import Direction, Observable, Phase, Study

from rank_scorer import RankSelectionScorer, compare, difference, summarize

WORKERS = 2


# Not a dataclass, whose fields a checkpoint would record. For a Path, that is the source of its
# class, which differs between Pythons.
class Simulator:
    def __init__(self, folder, seed):
        self.folder = folder
        self.seed = seed

    def path(self, method, rep):
        return self.folder / f"seed{self.seed}-{method}-rep{rep}.csv"

    def generate(self, config, *, rep=0):
        runs = list(design.trial(config["method"], self.seed, rep))
        with self.path(config["method"], rep).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(runs[0]))
            writer.writeheader()
            writer.writerows(runs)
        return None, runs

    def saved_runs(self, *methods):
        """Read each trial's file by its name, so that a lost one is an error."""
        for method in methods:
            for rep in range(design.REPLICATES):
                with self.path(method, rep).open(newline="", encoding="utf-8") as file:
                    yield from csv.DictReader(file)


def acceptable_type_i(world, results, observables):
    """Keep the selectors whose type I rate is shown to be within the limit. NaN fails."""
    passed = []
    for config in results.configs:
        summary = summarize(world.saved_runs(config["method"]), **design.OPTIONS)
        passed.append(summary["type_i_rate"].high <= design.TYPE_I_LIMIT)
    return np.flatnonzero(passed)


def run_study(screening, confirming, folder):
    """Return the selectors that passed the screen, best first by their confirmed exact rate."""
    scorer = RankSelectionScorer(on_undefined="raise", **design.SCORING)
    observables = [Observable(name, Direction.MAXIMIZE) for name in scorer.maximize]
    observables += [Observable(name, Direction.MINIMIZE) for name in scorer.minimize]
    grid = [{"method": method} for method in design.SELECTORS]
    screen = partial(acceptable_type_i, screening)
    phases = [
        Phase("screen", grid, filter_fn=screen, n_reps=design.REPLICATES),
        Phase("confirm", "carry", n_reps=design.REPLICATES, world=confirming),
    ]
    # A checkpoint sees no selector, no global and no option of the scorer, so they go in its key.
    revision = hashlib.sha256(inspect.getsource(design).encode()).hexdigest()
    study = Study(screening, scorer, observables, phases, checkpoint_key=f"{revision}|{scorer!r}")
    try:
        study.run(n_jobs=WORKERS, checkpoint_dir=folder / "checkpoint")
    except ValueError as error:
        if str(error).startswith("Checkpoint at"):
            sys.exit(f"{folder} holds runs of another design. Use a new folder, or undo the edit.")
        raise
    confirmed = study.results("confirm")
    if not confirmed.configs:
        return []
    means = confirmed.aggregate_replicates()
    exact = means.scores[:, means.observable_names.index("exact_rate")]
    return [means.configs[index]["method"] for index in np.argsort(-exact)]


def describe():
    print("Scenarios, which count equally. The data are unit noise plus a spike per component:")
    for name, (samples, variables, spikes, size) in design.SCENARIOS.items():
        shape = f"{samples} samples of {variables} variables"
        print(f"- {name}: {shape}, spikes {spikes}, {size * design.REPLICATES} runs per phase")


def report(screening, confirming, ranking):
    options = {**design.OPTIONS, "metrics": ["exact_rate", "mae", "type_i_rate", "power_rate"]}
    print("\n1. Screening\n")
    print(compare(screening.saved_runs(*design.SELECTORS), by="method", **options))
    dropped = ", ".join(method for method in design.SELECTORS if method not in ranking)
    print(f"\nDropped, as their type I rate may exceed {design.TYPE_I_LIMIT}: {dropped or 'none'}")
    print("Power rewards over-selection, so it means little without that limit.")
    if not ranking:
        print("\nNo selector passed the screen. One that is near the limit may with more runs.")
        return

    print("\n2. Confirmation on fresh seeds\n")
    print(compare(confirming.saved_runs(*ranking), by="method", **options))
    if len(ranking) == 1:
        print(f"\nOnly {ranking[0]} passed the screen, so there is no lead to measure.")
        return

    winner, runner_up, *_ = ranking
    gap = difference(confirming.saved_runs(winner), confirming.saved_runs(runner_up), **options)
    print(f"\n3. {winner} minus {runner_up}, paired on the same data\n\n{gap}")
    print(f"\n{winner} leads {runner_up} in exact_rate by {gap['exact_rate']:.3f}.")


def main(folder):
    describe()
    runs = folder / "runs"
    runs.mkdir(parents=True, exist_ok=True)
    screening = Simulator(runs, design.SCREENING_SEED)
    confirming = Simulator(runs, design.CONFIRMING_SEED)
    ranking = run_study(screening, confirming, folder)
    report(screening, confirming, ranking)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
