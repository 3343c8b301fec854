"""Which rule finds the number of principal components? Copy this, `design.py` and `report.py`.

The study screens a grid of configs for type I errors, and runs those that pass again on fresh
seeds. The report then ranks them, and compares the best two. It reuses no run unless told to.
"""

import csv
import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import design
from report import report, saved_runs, trial_file
from trade_study import Direction, Observable, run_grid

from rank_scorer import RankSelectionScorer, summarize

WORKERS = 2


def reason_to_drop(runs):
    """Say why a config fails the screen, or return None if it passes."""
    summary = summarize(runs, **design.OPTIONS)
    # A mean can hide one bad scenario. One scenario has few runs, so drop only on evidence of
    # excess: to demand proof in each, with `high`, would drop valid methods.
    rates = {scenario: own["type_i_rate"] for scenario, own in summary.scenarios.items()}
    excessive = [repr(name) for name, rate in rates.items() if rate.low > design.TYPE_I_LIMIT]
    if excessive:
        return f"its type I rate is above the limit in {' and '.join(excessive)}"
    mean = summary["type_i_rate"]
    if not mean.high <= design.TYPE_I_LIMIT:  # So NaN fails.
        return f"its mean type I rate, {mean:.3f}, may be above the limit"
    return None


def has_null_runs(runs):
    options = {**design.OPTIONS, "on_failure": "penalize"}  # So failed runs are counted too.
    return summarize(runs, **options)["type_i_rate"].n > 0


def name_config(number, config):
    """Spell a config, with a function by its name. The number keeps any two apart."""
    factors = (f"{key}={getattr(value, '__name__', value)!r}" for key, value in config.items())
    return f"{number}: {', '.join(factors)}"


CONFIGS = {name_config(number, config): config for number, config in enumerate(design.GRID, 1)}
SETTINGS = {  # The report reads these, and a study resumes only if they are unchanged.
    "configs": list(CONFIGS),
    "description": design.describe(),
    "seeds": {"screen": design.SCREENING_SEED, "confirm": design.CONFIRMING_SEED},
    "replicates": design.REPLICATES,
    "limit": design.TYPE_I_LIMIT,
    "options": design.OPTIONS,
}


def run_study(folder):
    """Screen every config, confirm those that pass, and save what the report needs."""

    def screening_runs(*names):
        return saved_runs(folder / "screen", names, design.REPLICATES)

    run_phase(folder, "screen", CONFIGS)
    screened = has_null_runs(screening_runs(*CONFIGS))
    dropped = {}
    for name in CONFIGS:
        if screened and (reason := reason_to_drop(screening_runs(name))):
            dropped[name] = reason
    run_phase(folder, "confirm", [name for name in CONFIGS if name not in dropped])
    finished = {**SETTINGS, "screened": screened, "dropped": dropped}
    (folder / "study.json").write_text(json.dumps(finished, indent=2), encoding="utf-8")


def run_phase(folder, phase, names):
    """Make each trial that the phase's checkpoint lacks. A trial is one config on one replicate."""
    # The scorer stops the study at the first bad run, or when a trial loses a whole scenario.
    scorer = RankSelectionScorer(metrics=["exact_rate"], **design.SCORING)
    run_grid(
        Simulator(folder / phase, SETTINGS["seeds"][phase]),
        scorer,
        [{"name": name} for name in names],  # A checkpoint cannot hold every kind of value.
        [Observable("exact_rate", Direction.MAXIMIZE)],
        n_reps=design.REPLICATES,
        n_jobs=WORKERS,
        checkpoint_path=folder / phase / "checkpoint.sqlite",
        checkpoint_key=f"{json.dumps(SETTINGS, sort_keys=True)}|{scorer!r}",
    )


class Simulator:
    """Saves each trial's runs, since error bars need them and trade-study keeps only scores."""

    def __init__(self, folder, seed):
        self.folder = folder
        self.seed = seed

    def generate(self, point, *, rep=0):
        name = point["name"]
        runs = [{**run, "config": name} for run in design.trial(CONFIGS[name], self.seed, rep)]
        with trial_file(self.folder, name, rep).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(runs[0]))
            writer.writeheader()
            writer.writerows(runs)
        return None, runs


def main(folder, resume):
    if not any(folder.glob("*/config*-rep*.csv")):
        # With no runs to keep, the settings of an earlier attempt must not bind this one.
        for leftover in ("screen/checkpoint.sqlite", "confirm/checkpoint.sqlite", "study.json"):
            (folder / leftover).unlink(missing_ok=True)
    elif resume:
        print(f"Keeping the trials saved in {folder}. They come from the code as it was then.")
        print("If a setting has changed, trade-study will refuse them: use a new folder.\n")
    else:
        sys.exit(
            f"{folder} already holds runs. Give a new folder to start afresh, add --resume to keep "
            f"them and make the rest, or print their report: python report.py {folder}"
        )
    run_study(folder)
    report(folder)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="where to save the runs, if at all")
    parser.add_argument("--resume", action="store_true", help="keep the folder's saved trials")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(arguments.folder or Path(scratch), arguments.resume)
