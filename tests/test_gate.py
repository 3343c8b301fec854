"""The manual's gate goes red for a worse method, in any scenario, and not for an equal one."""

import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from subprocess import PIPE, STDOUT

import numpy as np
import pandas as pd
import pytest
from gates import beside, gate, replaced
from recipes import EXAMPLES, GATE, GATE_OUTPUT, ROOT

from rank_scorer import summarize

OLD, NEW = (pd.read_csv(EXAMPLES / name, keep_default_na=False) for name in ("old.csv", "new.csv"))
FLAWLESS = NEW.assign(selected_rank=NEW.true_rank)
NULL, STRONG, WEAK = (NEW.scenario == name for name in ("null", "strong", "weak"))
WRONG = NEW.selected_rank != NEW.true_rank
SIMULATIONS = (ROOT / "tests/simulation/README.md").read_text(encoding="utf-8")
SLACK = re.findall(r"(?m)^\| (\d+) \| (\d+) \| (\d+) \|$", SIMULATIONS)
either_setting = pytest.mark.parametrize("may_fail", [False, True])


def picking(rank, where, runs=NEW):
    return runs.assign(selected_rank=runs.selected_rank.mask(where, rank))


def first(count, where):
    return where & (where.cumsum() <= count)


def with_null_scenarios(*alarms):
    """Give each null scenario so many type I errors in its 400 runs, on seeds of its own."""
    parts = [NEW[~NULL]]
    for number, (name, count) in enumerate(zip("abcd", alarms, strict=True)):
        null = NEW[NULL].assign(scenario=name)
        errs = null.seed.between(100 * number, 100 * number + count, inclusive="left")
        parts.append(null.assign(selected_rank=errs.astype(int)))
    return pd.concat(parts)


def as_script(new, old):
    """Run the gate as it is printed, under -O, with both of its streams in one log."""
    command = [sys.executable, "-O", "-Xutf8", "-Werror", "gate.py"]
    with beside(new, old):
        Path("gate.py").write_text(GATE, encoding="utf-8")
        return subprocess.run(command, stdout=PIPE, stderr=STDOUT, encoding="utf-8", check=False)


def test_it_is_green_on_shuffled_rows():
    process = as_script(NEW.sample(frac=1, random_state=0), OLD.sort_values("selected_rank"))
    assert (process.returncode, process.stdout) == (0, GATE_OUTPUT)


def test_with_random_starts_it_gives_pair_by_to_difference_alone():
    def with_starts(runs):
        return pd.concat([runs.assign(start=1), runs[WEAK].assign(start=2)])

    old = with_starts(OLD)
    with pytest.raises(ValueError, match="name that field in pair_by"):
        gate(with_starts(NEW), old)
    code = replaced('on_failure="penalize", ', 'on_failure="penalize", pair_by="start", ')
    green = gate(with_starts(NEW), old, code)
    assert green.failed == []
    assert green.output.split("[")[0] == GATE_OUTPUT.split("[")[0]
    assert "exact_rate in 'weak'" in gate(with_starts(picking(9, WEAK)), old, code).failed


def test_a_red_gate_shows_its_evidence_and_ends_with_each_check_and_place():
    process = as_script(picking(np.nan, WEAK), OLD)
    checks = ["failure_rate", "exact_rate", "mae", "mae ceiling"]
    failed = "; ".join(f"{c} in {place}" for place in ("the mean", "'weak'") for c in checks)
    assert (process.returncode, process.stdout.splitlines()[-1]) == (1, f"Failed: {failed}")
    _, new, old, change = re.split("(?m)^(?:New|Old|New minus old):$", process.stdout)
    assert "NaN because every run failed in scenario 'weak'" in new
    assert re.search(r"\| weak +\| +0\.8\d\d ±", old)
    assert re.search(r"\| weak +\| +-0\.8\d\d ±", change)


# For each check, a new and an old version that no other check tells apart.
ONLY = {
    "failure_rate": (picking(np.nan, first(1, WEAK & WRONG)), NEW),
    "type_i_rate": [with_null_scenarios(36, 7, 7, 7)] * 2,
    "exact_rate": (picking(3, first(90, WEAK), FLAWLESS), picking(7, first(30, WEAK), FLAWLESS)),
    "mae": (picking(4, first(25, WEAK & WRONG)), NEW),
    "mae ceiling": (picking(999, first(12, STRONG & ~WRONG)), NEW),
}


@pytest.mark.parametrize("check", ONLY)
def test_each_check_is_needed(check):
    assert {failed.partition(" in ")[0] for failed in gate(*ONLY[check]).failed} == {check}
    (line,) = re.findall(f'(?m)^ +"{check}": .*', GATE)
    assert gate(*ONLY[check], replaced(line, "")).failed == []


def test_the_mean_and_the_scenarios_are_both_needed():
    one = with_null_scenarios(36, 7, 7, 7)  # 0.09, and 0.036 on average.
    assert gate(one, one).failed == ["type_i_rate in 'a'"]
    each = with_null_scenarios(30, 30, 30, 30)  # 0.075
    assert gate(each, each).failed == ["type_i_rate in the mean"]
    assert gate(each, each, type_i_limit=0.1).failed == []


@pytest.mark.parametrize(
    ("runs", "found"),
    [
        (NEW[:-12], (3, 1188)),
        (NEW[~WEAK], (2, 800)),
        (NEW.assign(scenario="a", seed=NEW.index), (1, 1200)),
    ],
    ids=["lost runs", "a lost scenario", "merged scenarios"],
)
def test_it_counts_what_both_files_lack(runs, found):
    verdict = gate(runs, runs, planned_scenarios=3, planned_runs=1200)
    assert verdict.failed == [f"scenarios and runs: planned (3, 1200), found {found}"]


@pytest.mark.parametrize("plan", [(3, 1199), (2, 1200)], ids=["runs", "scenarios"])
def test_more_than_was_planned_is_red_too(plan):
    scenarios, runs = plan
    verdict = gate(NEW, OLD, planned_scenarios=scenarios, planned_runs=runs)
    assert verdict.failed == [f"scenarios and runs: planned {plan}, found (3, 1200)"]


def test_the_chance_of_a_false_alarm_is_split_among_all_the_checks():
    runs = with_null_scenarios(0, 0, 0, 0)
    assert gate(runs, runs).output.endswith(f" at {1 - 0.05 / (len(ONLY) * (6 + 1)):.2%}\n")


def random_version(rng, true_ranks, *, fails=False):
    """Simulate a method whose type I rate is within the limit. Scenarios differ in size."""
    parts = []
    for scenario, true in enumerate(true_ranks):
        size = rng.integers(100, 160)
        errors = rng.choice([-1, 1, 2], size) * (rng.random(size) < rng.uniform(0, 0.3))
        ranks = true + errors if true else rng.permutation(size) < rng.integers(4)
        ranks = np.where(fails & (rng.random(size) < 0.05), np.nan, ranks)
        columns = {"seed": range(size), "true_rank": true, "selected_rank": ranks}
        parts.append(pd.DataFrame({"scenario": scenario, **columns}))
    return pd.concat(parts, ignore_index=True)


DESIGNS = {"no null": [2, 3], "only null": [0, 0], "one null": [0], "one": [4], "many": [0, 2] * 5}


@either_setting
@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_a_file_against_itself_is_green(design, may_fail):
    by_two_columns = replaced('"scenario",', '["half", "odd"],')
    for seed in range(3):
        runs = random_version(np.random.default_rng(seed), design, fails=may_fail)
        runs = runs.assign(half=runs.scenario // 2 * 0.5, odd=runs.scenario % 2)
        flawless = runs.assign(selected_rank=runs.true_rank)
        for own, code in [(runs, GATE), (runs, by_two_columns), (flawless, GATE)]:
            assert gate(own, own, code, may_fail=may_fail).failed == []


HARMS = {  # Each takes the runs, and the 40% of one scenario's that it may spoil.
    "too many": lambda runs, some: picking(runs.true_rank + 3, some, runs),
    "crashes": lambda runs, some: picking(np.nan, some, runs),
    "a wild answer": lambda runs, some: picking(999, first(1, some), runs),
}


@either_setting
@pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)
def test_harm_in_one_scenario_is_red_whatever_improves_in_the_others(harm, may_fail):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        runs = random_version(rng, [0, 2, 3, 5], fails=may_fail)
        harmed = runs.scenario == seed % 4
        new = harm(runs, harmed & (runs.seed % 5 < 2))
        new = picking(new.true_rank, ~harmed, new)
        flaw = rng.choice([np.nan, 9, 5000])
        old = picking(flaw, ~harmed & (rng.random(len(runs)) < rng.uniform(0, 0.8)), runs)
        places = {
            failed.partition(" in ")[2] for failed in gate(new, old, may_fail=may_fail).failed
        }
        assert places - {"the mean"} == {f"'{seed % 4}'"}


@either_setting
@pytest.mark.parametrize("seed", range(4))
def test_above_its_ceiling_no_larger_error_turns_a_scenario_green(seed, may_fail):
    rng = np.random.default_rng(seed)
    old = random_version(rng, [2, 10**6], fails=may_fail)
    harmed = (old.scenario == 1) & old.selected_rank.notna()
    new = picking(10**6 + 150, first(2, harmed), old)
    for step in range(6):
        assert "mae ceiling in '1'" in gate(new, old, may_fail=may_fail).failed
        grows = new.index == rng.choice(new.index[harmed][:4])
        error = (new.selected_rank - new.true_rank).abs() + 10**step
        new = picking(new.true_rank + rng.choice([-1, 1]) * error, grows, new)


def test_the_ceiling_is_the_baselines_mae_and_two_of_its_margins():
    old = picking(3, first(40, WEAK), FLAWLESS)
    mae = summarize(old[WEAK], confidence=1 - 0.05 / 20)["mae"]
    room = int(400 * 2 * (mae.high - mae.value))
    assert gate(picking(3 + room, first(1, WEAK), old), old).failed == []
    assert gate(picking(4 + room, first(1, WEAK), old), old).failed == ["mae ceiling in 'weak'"]


def test_one_wilder_answer_does_not_excuse_the_others():
    assert (WEAK & WRONG).sum() == 55
    worse = picking(4, WEAK & WRONG)
    assert "mae in 'weak'" in gate(worse, OLD).failed
    assert "mae ceiling in 'weak'" in gate(picking(25, first(1, WEAK & WRONG), worse), OLD).failed


@pytest.mark.parametrize(("usual", "worse", "check"), [(2, np.nan, "failure_rate"), (3, 11, "mae")])
def test_two_scenarios_cannot_swap_their_faults(usual, worse, check):
    count = 160 if check == "failure_rate" else 40  # Crashes of 40%, or an mae of 0.9 for 0.1.
    sound = picking(usual, first(count, WEAK) | first(count, STRONG), FLAWLESS)
    new, old = (picking(worse, first(count, where), sound) for where in (WEAK, STRONG))
    failed = gate(new, old, may_fail=True).failed
    assert f"{check} in 'weak'" in failed
    assert all(place.endswith("'weak'") for place in failed)


@either_setting
def test_failures_may_be_mended_but_may_not_become_wild_answers(may_fail):
    note = "80 pairs were left out of mae, over_rate, under_rate and bias because a run failed."
    tenth = ~NULL & (NEW.seed % 10 == 0)
    old = picking(np.nan, tenth, OLD)
    wild = gate(picking(11, tenth), old, may_fail=may_fail)
    assert wild.failed == [
        f"mae ceiling in {place}" for place in ("the mean", "'strong'", "'weak'")
    ]
    mended = gate(NEW, old, may_fail=may_fail)
    assert (mended.failed, mended.output.splitlines()[1:]) == ([], [note])


@pytest.mark.parametrize("percent", [3, 20])
def test_the_usual_failures_of_a_method_that_may_fail_are_no_type_i_errors(percent):
    runs = picking(np.nan, NEW.seed >= 4 * (100 - percent))
    assert gate(runs, runs, may_fail=True).failed == []
    assert {failed.split()[0] for failed in gate(runs, runs).failed} == {"failure_rate"}


def test_a_method_that_may_fail_is_green_if_chance_explains_its_further_failures():
    old = picking(np.nan, NEW.seed < 12)
    new = picking(np.nan, NEW.seed.between(100, 113))  # 14 other seeds.
    assert gate(new, old, may_fail=True).failed == []


def test_a_method_that_may_fail_is_red_for_new_failures_and_a_real_excess():
    usual = picking(np.nan, NEW.seed < 12)
    more = picking(np.nan, NULL & (NEW.seed < 36), usual)
    failed = gate(more, usual, may_fail=True).failed
    assert failed[-2:] == ["failure_rate in 'null'", "exact_rate in 'null'"]
    excess = picking(1, NULL & (NEW.seed >= 380), usual)
    failed = gate(excess, excess, may_fail=True).failed
    assert failed == ["type_i_rate in the mean", "type_i_rate in 'null'"]


def test_null_runs_that_all_failed_are_not_taken_for_none():
    runs = picking(np.nan, NULL).assign(scenario="mixed", seed=NEW.index)
    assert "type_i_rate in 'mixed'" in gate(runs, runs, may_fail=True).failed


@pytest.mark.parametrize("seeds", [100, 400])
def test_it_catches_three_percent_of_seeds_crashing_everywhere(seeds):
    new, old = (runs[runs.seed < seeds] for runs in (NEW, OLD))
    assert gate(new, old).failed == []
    crashing = picking(np.nan, new.seed < 0.03 * seeds, new)
    assert "failure_rate in the mean" in gate(crashing, old).failed


def test_it_catches_a_regression_of_ten_points():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        spoilt = rng.choice(NEW.index[~NULL & ~WRONG], len(NEW) // 10, replace=False)
        assert "exact_rate in the mean" in gate(picking(3, NEW.index.isin(spoilt)), OLD).failed


@pytest.mark.parametrize("row", range(3))
def test_it_lets_through_as_many_seeds_as_the_manual_says(row):
    seeds, broken, wild = map(int, SLACK[row])
    flawless = FLAWLESS[NEW.seed < seeds]

    def changing(count, old, new):
        where = first(count, flawless.scenario == "weak")
        return gate(*(picking(rank, where, flawless) for rank in (new, old))).failed

    assert changing(broken, old=2, new=3) == []
    assert "exact_rate in 'weak'" in changing(broken + 1, old=2, new=3)
    assert changing(wild, old=np.nan, new=11) == []
    assert changing(wild + 1, old=np.nan, new=11) == ["mae ceiling in 'weak'"]


def with_over_rate():
    """Make the edit that the manual gives."""
    page = (EXAMPLES / "choosing-a-gate.md").read_text(encoding="utf-8")
    (line,) = re.findall('`("over_rate": .*?)`', page)
    (count,) = re.findall("change `(.*?)` to `(.*?)`", page)
    return replaced(*count, replaced("    }\n", f"        {line}\n    }}\n"))


def test_a_trade_of_under_for_over_selection_passes_until_over_rate_is_checked():
    new, old = (picking(rank, first(60, WEAK), FLAWLESS) for rank in (3, 1))
    assert gate(new, old).failed == []
    assert gate(new, old, with_over_rate()).failed == [
        "over_rate in the mean",
        "over_rate in 'weak'",
    ]
    assert gate(FLAWLESS, old, with_over_rate()).failed == []


@either_setting
def test_with_over_rate_a_sound_version_is_green_at_the_confidence_for_six_checks(may_fail):
    verdict = gate(NEW, OLD, with_over_rate(), may_fail=may_fail)
    assert verdict.failed == []
    assert verdict.output.endswith(f" at {1 - 0.05 / (6 * (3 + 1)):.2%}\n")


@pytest.mark.parametrize("check", ONLY)
def test_with_over_rate_the_other_checks_still_catch_their_faults(check):
    failed = gate(*ONLY[check], with_over_rate()).failed
    assert check in {place.partition(" in ")[0] for place in failed}


def test_a_mended_type_i_rate_is_red_for_lost_power_until_it_is_the_baseline():
    liberal = picking(1, first(60, NULL), FLAWLESS)
    mended = picking(1, first(30, WEAK), FLAWLESS)
    assert "type_i_rate in 'null'" in gate(liberal, liberal).failed
    failed = gate(mended, liberal).failed
    assert failed == [f"{check} in 'weak'" for check in ("exact_rate", "mae", "mae ceiling")]
    assert gate(mended, mended).failed == []
    assert "type_i_rate in 'null'" in gate(liberal, mended).failed


def test_small_losses_add_up_unless_the_baseline_stays():
    versions = [picking(3, first(seeds, STRONG)) for seeds in range(0, 50, 10)]
    assert not any(gate(new, old).failed for old, new in pairwise(versions))
    assert gate(versions[2], versions[0]).failed
    assert not gate(versions[0], versions[2]).failed  # Swapped, the files show no loss.


def test_a_scenario_that_always_fails_is_red_until_it_is_left_out_or_mended():
    runs = picking(np.nan, WEAK)
    for new in (runs, NEW):
        verdict = gate(new, runs, may_fail=True)
        assert "mae in 'weak'" in verdict.failed
        assert "NaN because every pair has a failed run in scenario 'weak'" in verdict.output
    assert gate(runs[~WEAK], runs[~WEAK]).failed == gate(NEW, NEW).failed == []


def test_leaving_out_a_scenario_would_hide_that_only_the_new_version_fails_in_it():
    broken = picking(np.nan, WEAK)
    assert "failure_rate in 'weak'" in gate(broken, OLD, may_fail=True).failed
    assert gate(broken[~WEAK], OLD[OLD.scenario != "weak"], may_fail=True).failed == []


def test_a_scenario_of_one_seed_is_red_with_the_reason():
    runs = FLAWLESS[~WEAK | (NEW.seed == 0)]
    verdict = gate(runs, runs)
    assert "mae in 'weak'" in verdict.failed
    assert "only one replicate counts in scenario 'weak'" in verdict.output


@pytest.mark.parametrize(
    "other",
    [NEW[1:], NEW[~WEAK], NEW.assign(seed=NEW.seed + 1)],
    ids=["a run", "a scenario", "the seeds"],
)
def test_files_that_hold_different_data_sets_are_told_to_run_what_either_lacks(other):
    for versions in [(NEW, other), (other, OLD)]:
        with pytest.raises(ValueError, match=r"no partner.* for whichever batch lacks them"):
            gate(*versions)
