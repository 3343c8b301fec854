"""Print a study's report from its folder alone: python report.py FOLDER.

This never simulates, so edit it and run it again as often as you like.
"""

import csv
import json
import sys
from argparse import ArgumentParser
from pathlib import Path

from rank_scorer import compare, difference


def report(folder):
    if not (folder / "study.json").exists():
        sys.exit(f"{folder} holds no finished study. Finish it: python study.py {folder} --resume")
    study = json.loads((folder / "study.json").read_text(encoding="utf-8"))
    metrics = ["exact_rate", "mae", "type_i_rate", "power_rate"]
    if study["options"].get("on_failure", "raise") != "raise":
        metrics.append("failure_rate")
    options = {**study["options"], "metrics": metrics}

    def runs(phase, *names):
        return saved_runs(folder / phase, names, study["replicates"])

    print(study["description"])
    screening = compare(runs("screen", *study["configs"]), by="config", **options)
    print(f"\n1. Screening, with seed {study['seeds']['screen']}\n\n{screening}\n")
    explain_screen(study, screening)
    passed = [name for name in study["configs"] if name not in study["dropped"]]
    if not passed:
        print(
            "\nNo config passed the screen. One that is near the limit may pass with more runs: "
            "raise REPLICATES, and give study.py a new folder, since this one would be refused."
        )
        return

    # The ranking is by exact_rate, since power rewards picking too many.
    confirmed = compare(runs("confirm", *passed), by="config", **options)
    ranking = sorted(passed, key=lambda name: confirmed[name]["exact_rate"].value, reverse=True)
    print(f"\n2. Confirmation, with seed {study['seeds']['confirm']}, best first\n")
    print(compare(runs("confirm", *ranking), by="config", **options))
    if len(ranking) == 1:
        print("\nOnly one config is left, so there is no lead to measure.")
        return

    best, second, *_ = ranking
    gap = difference(runs("confirm", best), runs("confirm", second), **options)
    pairing = options.get("replicate") or "position"
    print(f"\n3. ({best}) minus ({second}), paired by {pairing}\n\n{gap}\n")
    lead = gap["exact_rate"]
    if lead.low > 0:
        print(f"({best}) leads ({second}) in exact_rate by {lead:.3f}.")
    else:
        print(f"The runs do not show that ({best}) is ahead: exact_rate differs by {lead:.3f}.")


def explain_screen(study, screening):
    if not study["screened"]:
        print("There are no null runs, so type I errors were not screened.")
        return
    print(f"A config passes if its mean type I rate is shown to be at most {study['limit']},")
    print("and no null scenario's rate is shown to be above that.")
    if study["options"].get("on_failure") == "penalize":
        print("A run that fails on null data counts as a type I error.")
    for name, reason in study["dropped"].items():
        print(f"- Dropped ({name}): {reason}.")
        for scenario, own in screening[name].scenarios.items():
            if own["type_i_rate"].n:
                print(f"  - {scenario!r}: {own['type_i_rate']:.3f}")


def trial_file(phase_folder, name, rep):
    number, _, _ = name.partition(":")
    return phase_folder / f"config{number}-rep{rep}.csv"


def saved_runs(phase_folder, names, replicates):
    """Read each trial's file by its name, so that a lost one is an error."""
    for name in names:
        for rep in range(replicates):
            with trial_file(phase_folder, name, rep).open(newline="", encoding="utf-8") as file:
                yield from csv.DictReader(file, strict=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    report(parser.parse_args().folder)
