"""The README's gate goes red for a broken method, and only then, even under `python -O`."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from recipes import EXAMPLES, GATE, GATE_OUTPUT

OLD, NEW = (pd.read_csv(EXAMPLES / name, keep_default_na=False) for name in ("old.csv", "new.csv"))
SIGNAL = NEW.true_rank > 0
WRONG = NEW.selected_rank != NEW.true_rank


@pytest.fixture
def gate(tmp_path):
    folder = tmp_path / "tests" / "examples"
    folder.mkdir(parents=True)

    def run(new, old=OLD):
        new.to_csv(folder / "new.csv", index=False)
        old.to_csv(folder / "old.csv", index=False)
        command = [sys.executable, "-O", "-Werror", "-c", GATE]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def failed_checks(process):
    assert process.returncode == 1
    assert process.stderr.startswith("Failed: ")
    return process.stderr.removeprefix("Failed: ").strip().split(", ")


def picking(rank, where, runs=NEW):
    return runs.assign(selected_rank=runs.selected_rank.mask(where, rank))


BROKEN = {
    "too many": (picking(99, SIGNAL), "exact_rate"),
    "too few": (picking(1, SIGNAL), "exact_rate"),
    "fails": (picking(np.nan, SIGNAL & (NEW.seed % 9 > 0)), "exact_rate"),
    "false alarms": (picking(1, ~SIGNAL), "type_i_rate"),
    "never answers, so mae is NaN": (picking(np.nan, NEW.scenario == "weak"), "mae"),
}


@pytest.mark.parametrize(("new", "check"), BROKEN.values(), ids=BROKEN)
def test_it_goes_red_and_says_why(new, check, gate):
    assert check in failed_checks(gate(new))


@pytest.mark.parametrize("scenario", ["null", "weak"])  # "strong" has only one wrong answer.
@pytest.mark.parametrize(("rank", "check"), [(np.nan, "failure_rate"), (50, "mae")])
def test_it_goes_red_when_wrong_answers_get_worse(scenario, rank, check, gate):
    process = gate(picking(rank, WRONG & (NEW.scenario == scenario)))
    assert failed_checks(process) == [check]
    assert process.stdout == GATE_OUTPUT  # exact_rate has not moved.


def test_one_scenario_cannot_pay_for_another(gate):
    gains = WRONG & (NEW.scenario == "weak")
    losses = NEW.index[~WRONG & (NEW.scenario == "strong")][: gains.sum()]
    assert round(100 * gains.sum() / NEW.seed.nunique()) == 14
    new = picking(3, NEW.index.isin(losses), picking(2, gains))
    assert failed_checks(gate(new)) == ["exact_rate in strong"]


def test_it_goes_red_if_both_files_lose_a_scenario_or_their_null_runs(gate):
    new, old = (runs[runs.scenario != "weak"] for runs in (NEW, OLD))
    assert failed_checks(gate(new, old)) == ["scenarios"]
    new, old = (runs.assign(true_rank=2) for runs in (NEW, OLD))
    assert failed_checks(gate(new, old)) == ["type_i_rate"]


@pytest.mark.parametrize(
    "new",
    [NEW[1:], NEW[NEW.scenario != "weak"], NEW.assign(seed=NEW.seed + 1)],
    ids=["a lost run", "a lost scenario", "new seeds"],
)
def test_it_goes_red_unless_the_files_hold_the_same_data_sets(new, gate):
    process = gate(new)
    assert (process.returncode, "no partner" in process.stderr) == (1, True)


def test_it_stays_green_on_shuffled_rows(gate):
    process = gate(NEW.sample(frac=1, random_state=0), OLD.sort_values("selected_rank"))
    assert (process.returncode, process.stdout, process.stderr) == (0, GATE_OUTPUT, "")


def test_it_catches_a_regression_of_ten_points(gate):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        spoilt = rng.choice(NEW.index[SIGNAL & ~WRONG], len(NEW) // 10, replace=False)
        assert "exact_rate" in failed_checks(gate(picking(3, NEW.index.isin(spoilt))))
