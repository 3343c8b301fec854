"""The README's gate goes red for a broken method, and only then, even under `python -O`."""

import re

import numpy as np
import pandas as pd
import pytest
from processes import try_python
from recipes import EXAMPLES, GATE, GATE_OUTPUT

OLD, NEW = (pd.read_csv(EXAMPLES / name, keep_default_na=False) for name in ("old.csv", "new.csv"))
SIGNAL = NEW.true_rank > 0
WRONG = NEW.selected_rank != NEW.true_rank
MANUAL = (EXAMPLES / "README.md").read_text(encoding="utf-8")
MAY_FAIL = GATE.replace(*re.search(r"```diff\n-(.*)\n\+(.*)\n```", MANUAL).groups())


@pytest.fixture
def gate(tmp_path):
    folder = tmp_path / "tests" / "examples"
    folder.mkdir(parents=True)

    def run(new, old=OLD, code=GATE):
        new.to_csv(folder / "new.csv", index=False)
        old.to_csv(folder / "old.csv", index=False)
        return try_python("-O", "-Xutf8", "-Werror", "-c", code, cwd=tmp_path)

    return run


def failed_checks(process):
    assert process.returncode == 1
    assert process.stderr.startswith("Failed: ")
    return process.stderr.removeprefix("Failed: ").strip().split(", ")


def planning(runs):
    """Edit the gate for another design."""
    return re.sub("planned = .*", f"planned = {runs.scenario.value_counts().to_dict()}", GATE)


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
    assert process.stdout.startswith(GATE_OUTPUT)  # exact_rate has not moved.


def test_one_failure_is_too_many_unless_the_method_may_fail(gate):
    new, old = (picking(np.nan, runs.index == 500, runs) for runs in (NEW, OLD))
    assert failed_checks(gate(new, old)) == ["failure_rate"]
    assert gate(new, old, MAY_FAIL).returncode == 0
    worse = picking(np.nan, WRONG & (NEW.scenario == "weak"))
    assert failed_checks(gate(worse, old, MAY_FAIL)) == ["failure_rate"]


@pytest.mark.parametrize("seeds", [100, 400])
def test_it_catches_three_percent_of_seeds_crashing_everywhere(seeds, gate):
    new, old = (runs[runs.seed < seeds] for runs in (NEW, OLD))
    assert gate(new, old, planning(new)).returncode == 0
    crashing = picking(np.nan, new.seed < 0.03 * seeds, new)
    assert "failure_rate" in failed_checks(gate(crashing, old, planning(new)))


def test_one_null_scenario_cannot_hide_among_four(gate):
    parts = [NEW[SIGNAL]]
    for name, alarms in {"a": 66, "b": 7, "c": 7, "d": 7}.items():  # 0.165, and 0.054 on average.
        null = NEW[~SIGNAL].assign(scenario=name)
        parts.append(null.assign(selected_rank=(null.seed < alarms).astype(int)))
    runs = pd.concat(parts)
    process = gate(runs, runs, planning(runs))
    assert failed_checks(process) == ["type_i_rate in a"]
    assert re.search(r"\| a .* 0\.165 ±", process.stdout)


def test_a_mended_crash_is_red_with_the_reason_until_it_is_the_baseline(gate):
    process = gate(NEW, picking(np.nan, OLD.scenario == "weak", OLD))
    assert failed_checks(process) == ["mae"]
    changes = process.stdout.partition("New minus old:")[2]
    assert re.search(r"\| exact_rate +\| +0\.2", changes)
    assert "NaN because every pair has a failed run in scenario 'weak'" in changes
    assert gate(NEW, NEW).returncode == 0


def test_it_goes_red_if_crashed_runs_are_absent_from_both_files(gate):
    process = gate(NEW[:-12], OLD[:-12])
    assert failed_checks(process) == ["runs"]
    assert "Runs: {'null': 400, 'strong': 400, 'weak': 388}" in process.stdout


def test_one_scenario_cannot_pay_for_another(gate):
    gains = WRONG & (NEW.scenario == "weak")
    losses = NEW.index[~WRONG & (NEW.scenario == "strong")][: gains.sum()]
    assert round(100 * gains.sum() / NEW.seed.nunique()) == 14
    new = picking(3, NEW.index.isin(losses), picking(2, gains))
    assert failed_checks(gate(new)) == ["exact_rate in strong"]


def test_it_goes_red_if_both_files_lose_a_scenario_or_their_null_runs(gate):
    new, old = (runs[runs.scenario != "weak"] for runs in (NEW, OLD))
    assert failed_checks(gate(new, old)) == ["runs"]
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


@pytest.mark.parametrize(
    "first", [NEW.seed < 300, NEW.scenario != "weak"], ids=["added seeds", "an added scenario"]
)
def test_a_larger_design_is_told_to_run_the_baseline_again(first, gate):
    assert gate(NEW[first], OLD[first], planning(NEW[first])).returncode == 0
    assert "run the baseline again" in gate(NEW, OLD[first]).stderr
    assert gate(NEW, OLD).returncode == 0


def test_it_stays_green_on_shuffled_rows(gate):
    process = gate(NEW.sample(frac=1, random_state=0), OLD.sort_values("selected_rank"))
    assert (process.returncode, process.stdout, process.stderr) == (0, GATE_OUTPUT, "")


def test_it_catches_a_regression_of_ten_points(gate):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        spoilt = rng.choice(NEW.index[SIGNAL & ~WRONG], len(NEW) // 10, replace=False)
        assert "exact_rate" in failed_checks(gate(picking(3, NEW.index.isin(spoilt))))
