"""Which rule finds the number of principal components? A study to copy, with `design.py`.

It screens a grid of configs, keeps those whose type I error is acceptable, confirms them on fresh
seeds, and compares the best two. One trial is one config on a batch of runs from every scenario,
and the scenarios count equally although their sizes differ.

trade-study keeps scores and not runs, so each trial saves its runs to a file, and the error bars
come from the files. `python study.py FOLDER` keeps them and the checkpoint, and resumes from there.
So you can edit the report, from `describe` down, and simulate nothing again.
"""

import csv
import hashlib
import site
import sys
import sysconfig
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import design
import numpy as np
from trade_study import Direction, Observable, Phase, Study

from rank_scorer import RankSelectionScorer, compare, difference, summarize

WORKERS = 2


def name_config(number, config):
    """Spell a config, with a function by its name. The number keeps any two apart."""
    factors = (f"{key}={getattr(value, '__name__', value)!r}" for key, value in config.items())
    return f"{number}: {', '.join(factors)}"


# trade-study is given only the names, since its checkpoint cannot hold every kind of value.
CONFIGS = {name_config(number, config): config for number, config in enumerate(design.GRID, 1)}


def own_code():
    """Hash each loaded module, by name, unless it is installed or is this script."""
    homes = map(sysconfig.get_path, ["stdlib", "purelib", "platlib"])
    installed = (*homes, site.getusersitepackages())
    hashes = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None) or ""
        if not file.startswith(installed) and Path(file).is_file() and not name.startswith("__"):
            hashes[name] = hashlib.sha256(Path(file).read_bytes()).hexdigest()
    return hashes


def record_code(folder):
    """Keep the first hash of each module that a trial loads. A checkpoint sees none of them."""
    records = folder / "checkpoint" / "code"
    records.mkdir(exist_ok=True)
    for name, digest in own_code().items():
        if not (records / name).exists():
            (records / name).write_text(digest)


def refuse_edited_code(folder):
    for record in sorted(folder.glob("checkpoint/code/*")):
        with suppress(ImportError):  # A module that is gone counts as edited.
            import_module(record.name)
        if own_code().get(record.name) != record.read_text():
            refuse(folder, f"another version of {record.name}")


def refuse(folder, cause):
    sys.exit(f"{folder} holds runs of {cause}. Use a new folder, or undo the edit.")


# Not a dataclass: the screen's `partial` holds it, so a checkpoint would record its fields. For a
# Path, that is the source of its class, which differs between Pythons.
class Simulator:
    def __init__(self, folder, seed):
        self.folder = folder
        self.seed = seed

    def path(self, name, rep):
        number, _, _ = name.partition(":")
        return self.folder / "runs" / f"seed{self.seed}-config{number}-rep{rep}.csv"

    def generate(self, point, *, rep=0):
        name = point["name"]
        record_code(self.folder)
        runs = [{**run, "config": name} for run in design.trial(CONFIGS[name], self.seed, rep)]
        record_code(self.folder)  # A selector may import more as it runs.
        with self.path(name, rep).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(runs[0]))
            writer.writeheader()
            writer.writerows(runs)
        return None, runs

    def saved_runs(self, *names):
        """Read each trial's file by its name, so that a lost one is an error."""
        for name in names:
            for rep in range(design.REPLICATES):
                with self.path(name, rep).open(newline="", encoding="utf-8") as file:
                    yield from csv.DictReader(file, strict=True)


def acceptable_type_i(world, results, observables):
    """Keep the configs whose type I rate is shown to be within the limit. NaN fails."""
    passed = []
    for point in results.configs:
        summary = summarize(world.saved_runs(point["name"]), **design.OPTIONS)
        passed.append(summary["type_i_rate"].high <= design.TYPE_I_LIMIT)
    return np.flatnonzero(passed)


def run_study(screening, confirming, folder):
    """Name the configs that passed the screen, best first by their confirmed exact rate."""
    rates = ["exact_rate", "type_i_rate", "power_rate"]  # "penalize" keeps these from being NaN.
    scorer = RankSelectionScorer(metrics=rates, on_undefined="raise", **design.SCORING)
    observables = [Observable(name, Direction.MAXIMIZE) for name in scorer.maximize]
    observables += [Observable(name, Direction.MINIMIZE) for name in scorer.minimize]
    grid = [{"name": name} for name in CONFIGS]
    screen = partial(acceptable_type_i, screening)
    phases = [
        Phase("screen", grid, filter_fn=screen, n_reps=design.REPLICATES),
        Phase("confirm", "carry", n_reps=design.REPLICATES, world=confirming),
    ]
    study = Study(screening, scorer, observables, phases, checkpoint_key=repr(scorer))
    refuse_edited_code(folder)
    try:
        study.run(n_jobs=WORKERS, checkpoint_dir=folder / "checkpoint")
    except ValueError as error:
        if str(error).startswith("Checkpoint at"):
            refuse(folder, "another study")
        raise
    confirmed = study.results("confirm")
    if not confirmed.configs:
        return []
    means = confirmed.aggregate_replicates()
    exact = means.scores[:, means.observable_names.index("exact_rate")]
    return [means.configs[index]["name"] for index in np.argsort(-exact)]


def describe():
    print("Scenarios, which count equally. The data are unit noise plus a spike per component:")
    for name, (samples, variables, spikes, size) in design.SCENARIOS.items():
        shape = f"{samples} samples of {variables} variables"
        print(f"- {name}: {shape}, spikes {spikes}, {size * design.REPLICATES} runs per phase")


def report(screening, confirming, ranking):
    on_failure = design.OPTIONS.get("on_failure", "raise")
    metrics = ["exact_rate", "mae", "type_i_rate", "power_rate"]
    if on_failure != "raise":
        metrics.append("failure_rate")
    options = {**design.OPTIONS, "metrics": metrics}

    print("\n1. Screening\n")
    print(compare(screening.saved_runs(*CONFIGS), by="config", **options))
    print(f"\nPower rewards over-selection, so the type I rate is held to {design.TYPE_I_LIMIT}.")
    if on_failure == "penalize":
        print("A run that fails on null data counts as a type I error.")
    for name in CONFIGS:
        if name not in ranking:
            print(f"- Dropped, as its type I rate may exceed that: {name}")
    if not ranking:
        print("\nNo config passed the screen. One that is near the limit may pass with more runs.")
        return

    print("\n2. Confirmation on fresh seeds\n")
    print(compare(confirming.saved_runs(*ranking), by="config", **options))
    if len(ranking) == 1:
        print(f"\nOnly ({ranking[0]}) passed the screen, so there is no lead to measure.")
        return

    best, second, *_ = ranking
    gap = difference(confirming.saved_runs(best), confirming.saved_runs(second), **options)
    print(f"\n3. ({best}) minus ({second}), paired on the same data\n\n{gap}")
    lead = gap["exact_rate"]
    if lead.low > 0:
        print(f"\n({best}) leads ({second}) in exact_rate by {lead:.3f}.")
    else:
        print(f"\nThe runs do not show that ({best}) is ahead: exact_rate differs by {lead:.3f}.")


def main(folder):
    describe()
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    screening = Simulator(folder, design.SCREENING_SEED)
    confirming = Simulator(folder, design.CONFIRMING_SEED)
    ranking = run_study(screening, confirming, folder)
    report(screening, confirming, ranking)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
