"""The README's gate goes red for a broken method, and only then, even under `python -O`."""

import re

import numpy as np
import pandas as pd
import pytest
from processes import try_python
from recipes import EXAMPLES, GATE, GATE_OUTPUT, PAGES

from rank_scorer import summarize

OLD, NEW = (pd.read_csv(EXAMPLES / name, keep_default_na=False) for name in ("old.csv", "new.csv"))
SIGNAL = NEW.true_rank > 0
WRONG = NEW.selected_rank != NEW.true_rank
MANUAL = (EXAMPLES / "README.md").read_text(encoding="utf-8")
SLACK = re.findall(r"(?m)^\| (\d+) \| (\d+) \| (\d+) \|$", PAGES[2].read_text(encoding="utf-8"))


def patched(code):
    """Follow the manual's edit for a method that may fail."""
    (diff,) = re.findall(r"```diff\n(.*?)```", MANUAL, re.DOTALL)
    for old, new in re.findall(r"^-(.*)\n\+(.*)", diff, re.MULTILINE):
        assert old in code
        code = code.replace(old, new)
    return code


MAY_FAIL = patched(GATE)
both_gates = pytest.mark.parametrize("code", [GATE, MAY_FAIL], ids=["strict", "may fail"])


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


def planning(runs, code=GATE):
    """Edit the gate for another design."""
    return re.sub("planned = .*", f"planned = {runs.scenario.value_counts().to_dict()}", code)


def limits_from(trusted, code):
    """Choose the limits on mae as the manual says."""
    summary = summarize(trusted, scenario_groups="scenario", replicate="seed", on_failure="drop")
    hardest = max(own["mae"].high for own in summary.scenarios.values())
    code = re.sub("mean_mae_limit = .*", f"mean_mae_limit = {summary['mae'].high + 0.01}", code)
    return re.sub("scenario_mae_limit = .*", f"scenario_mae_limit = {hardest + 0.01}", code)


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
    new = picking(rank, WRONG & (NEW.scenario == scenario))
    process = gate(new, OLD, limits_from(new, GATE))  # So that no limit can be what catches it.
    assert failed_checks(process) == [check]
    assert process.stdout.startswith(GATE_OUTPUT)  # exact_rate has not moved.


A_TENTH = {
    "the same seeds": SIGNAL & (NEW.seed % 10 == 0),
    "at random": NEW.index.isin(NEW[SIGNAL].sample(frac=0.1, random_state=0).index),
}


@both_gates
@pytest.mark.parametrize("tenth", A_TENTH.values(), ids=A_TENTH)
def test_failures_may_be_mended_but_may_not_become_wild_answers(tenth, code, gate):
    note = "80 pairs were left out of mae, over_rate, under_rate and bias because a run failed."
    old = picking(np.nan, tenth, OLD)
    wild = gate(picking(11, tenth), old, code)
    assert failed_checks(wild) == ["mae limit", "mae limit in strong", "mae limit in weak"]
    assert wild.stdout.count(note) == 1
    mended = gate(NEW, old, code)
    assert (mended.returncode, mended.stdout.splitlines()[1:]) == (0, [note])


@both_gates
def test_one_wild_scenario_cannot_hide_among_many(code, gate):
    easy = [NEW[NEW.scenario == "strong"].assign(scenario=f"easy {n}") for n in range(13)]
    runs = pd.concat([NEW, *easy], ignore_index=True)
    tenth = (runs.scenario == "easy 5") & (runs.seed % 10 == 0)
    old = picking(np.nan, tenth, runs)
    assert gate(runs, old, planning(runs, code)).returncode == 0
    process = gate(picking(11, tenth, runs), old, planning(runs, code))
    assert failed_checks(process) == ["mae limit in easy 5"]


@both_gates
def test_wild_answers_cannot_hide_under_the_limit_of_a_hard_scenario(code, gate):
    runs = picking(0, NEW.scenario == "weak")
    tenth = (runs.scenario == "strong") & (runs.seed % 10 == 0)
    old = picking(np.nan, tenth, runs)
    assert gate(runs, old, limits_from(old, code)).returncode == 0
    process = gate(picking(11, tenth, runs), old, limits_from(old, code))
    assert failed_checks(process) == ["mae limit"]


def test_the_limits_stop_a_drift_whose_steps_are_too_small_to_see(gate):
    def drifted(seeds):
        return picking(3, SIGNAL & (NEW.seed < seeds))

    steps = [gate(drifted(seeds + 10), drifted(seeds)) for seeds in range(0, 50, 10)]
    assert [step.returncode for step in steps] == [0, 0, 0, 0, 1]
    assert failed_checks(steps[-1]) == ["mae limit"]


def test_the_chance_of_a_false_alarm_is_split_among_all_the_checks_on_a_metric(gate):
    runs = NEW.assign(true_rank=0, selected_rank=0)  # Then every scenario has every check.
    counting = "print(len(checks) - 1, round(false_alarm / (1 - options['confidence'])))"
    assert gate(runs, runs, GATE + counting).stdout.splitlines()[-1] == "14 14"


def test_one_failure_is_too_many_unless_the_method_may_fail(gate):
    new, old = (picking(np.nan, runs.index == 500, runs) for runs in (NEW, OLD))
    assert failed_checks(gate(new, old)) == ["failure_rate"]
    assert gate(new, old, MAY_FAIL).returncode == 0
    worse = picking(np.nan, WRONG & (NEW.scenario == "weak"))
    assert failed_checks(gate(worse, old, MAY_FAIL)) == ["failure_rate"]


@pytest.mark.parametrize("percent", [3, 20])
def test_the_usual_failures_of_a_method_that_may_fail_are_no_type_i_errors(percent, gate):
    runs = picking(np.nan, NEW.seed >= 4 * (100 - percent))
    assert "type_i_rate" in failed_checks(gate(runs, runs))
    assert gate(runs, runs, MAY_FAIL).returncode == 0


def test_a_method_that_may_fail_is_red_for_new_failures_and_a_real_excess(gate):
    usual = picking(np.nan, NEW.seed < 12)
    more = picking(np.nan, ~SIGNAL & (NEW.seed < 36), usual)
    assert "exact_rate in null" in failed_checks(gate(more, usual, MAY_FAIL))
    more = picking(np.nan, NEW.seed < 36)
    assert "failure_rate" in failed_checks(gate(more, usual, MAY_FAIL))
    excess = picking(1, ~SIGNAL & (NEW.seed >= 380), usual)
    assert failed_checks(gate(excess, excess, MAY_FAIL)) == ["type_i_rate", "type_i_rate in null"]
    lost = picking(np.nan, ~SIGNAL)
    assert "type_i_rate" in failed_checks(gate(lost, lost, MAY_FAIL))


@pytest.mark.parametrize("row", range(3))
def test_it_lets_through_as_many_seeds_as_the_manual_says(row, gate):
    seeds, broken, wild = map(int, SLACK[row])
    flawless = NEW.assign(selected_rank=NEW.true_rank)[NEW.seed < seeds]

    def changing(count, old, new):
        where = (flawless.scenario == "weak") & (flawless.seed < count)
        versions = (picking(rank, where, flawless) for rank in (new, old))
        return gate(*versions, planning(flawless))

    assert changing(broken, old=2, new=3).returncode == 0
    assert failed_checks(changing(broken + 1, old=2, new=3)) == ["exact_rate in weak"]
    assert changing(wild, old=np.nan, new=11).returncode == 0
    assert "mae limit in weak" in failed_checks(changing(wild + 1, old=np.nan, new=11))


@pytest.mark.parametrize("seeds", [100, 400])
def test_it_catches_three_percent_of_seeds_crashing_everywhere(seeds, gate):
    new, old = (runs[runs.seed < seeds] for runs in (NEW, OLD))
    assert gate(new, old, planning(new)).returncode == 0
    crashing = picking(np.nan, new.seed < 0.03 * seeds, new)
    assert "failure_rate" in failed_checks(gate(crashing, old, planning(new)))


def with_null_scenarios(*alarms):
    """Give each null scenario so many type I errors in its 400 runs, on seeds of its own."""
    parts = [NEW[SIGNAL]]
    for number, (name, count) in enumerate(zip("abcd", alarms, strict=True)):
        null = NEW[~SIGNAL].assign(scenario=name)
        errs = null.seed.between(100 * number, 100 * number + count, inclusive="left")
        parts.append(null.assign(selected_rank=errs.astype(int)))
    return pd.concat(parts)


def test_one_null_scenario_cannot_hide_among_four(gate):
    runs = with_null_scenarios(36, 7, 7, 7)  # 0.09, and 0.036 on average.
    process = gate(runs, runs, planning(runs))
    assert failed_checks(process) == ["type_i_rate in a"]
    assert re.search(r"\| a .* 0\.090 ±", process.stdout)


def test_a_small_excess_in_every_null_scenario_shows_in_the_mean(gate):
    runs = with_null_scenarios(30, 30, 30, 30)  # 0.075
    assert failed_checks(gate(runs, runs, planning(runs))) == ["type_i_rate"]


def test_the_limit_and_the_chance_of_a_false_alarm_are_edited_apart(gate):
    runs = with_null_scenarios(36, 30, 30, 30)
    laxer = gate(runs, runs, planning(runs).replace("limit = 0.05", "limit = 0.1"))
    assert (laxer.returncode, "at 99.8% confidence" in laxer.stdout) == (0, True)
    warier = gate(runs, runs, planning(runs).replace("alarm = 0.05", "alarm = 0.23"))
    assert failed_checks(warier) == ["type_i_rate", "type_i_rate in a"]
    assert "at 99.0% confidence" in warier.stdout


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
    assert failed_checks(gate(new, old, limits_from(old, GATE))) == ["type_i_rate"]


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
