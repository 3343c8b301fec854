"""Each cause of missing, blank or repeated runs, from the first error to the right winner.

The advice is carried out in the shortest pandas, and the steps are those of `help(compare)`. In the
whole file, horn's exact_rate is 0.898 and gavish's 0.777. Where a cause has a tempting wrong cure,
its test also shows that gavish would win by it.
"""

import csv
import math
from io import StringIO

import pandas as pd
import pytest
from recipes import EXAMPLES

from rank_scorer import compare, difference, summarize

RUNS = pd.read_csv(EXAMPLES / "results.csv", keep_default_na=False).query("method != 'kaiser'")
WHOLE = {"horn": 0.898, "gavish": 0.777}
GROUPS = ["scenario", "n"]
OPTIONS = {"scenario_groups": GROUPS, "replicate": "seed"}
DATA_SET = [*GROUPS, "seed"]
RUN = ["method", *DATA_SET]
HORN = RUNS.method == "horn"
LOST = HORN & (RUNS.seed >= 70)
WEAK = ~HORN & (RUNS.scenario == "weak")
FAILED = WEAK & (RUNS.selected_rank != RUNS.true_rank)  # gavish fails where it would be wrong.
LUCKY = RUNS[FAILED].assign(selected_rank=2)  # Its retries, which pass and are right.


@pytest.fixture(params=[{}, OPTIONS], ids=["default call", "the README's call"])
def options(request):
    return request.param


@pytest.fixture(params=["a blank row", "no row"])
def stop(request):
    """Give what a job leaves of its runs, if those that a mask marks did not finish."""
    return blank if request.param == "a blank row" else lambda runs, where: runs[~where]


def blank(runs, where):
    return runs.assign(selected_rank=runs.selected_rank.mask(where))


def join(*frames):
    return pd.concat(frames, ignore_index=True)


def among(runs, others, keys=RUN):
    return runs.set_index(keys).index.isin(others.set_index(keys).index)


def mark_failed(runs, failed):
    """Step 3: discard any retries, and give each failed run a row with no selected rank."""
    return join(runs[~among(runs, failed)], failed.assign(selected_rank=math.nan))


def run_again(runs, lost):
    """Steps 2 and 4: delete the runs' rows, and take the answers that they would have given."""
    return join(runs[~among(runs, lost)], RUNS[among(RUNS, lost)])


def rates(runs, by="method", **options):
    table = compare(runs, by=by, **options)
    return {label: round(summary["exact_rate"].value, 3) for label, summary in table.items()}


def winner(runs, **options):
    scores = rates(runs, **options)
    return max(scores, key=scores.get)


def by_hand(runs):
    """Return each method's exact_rate, with scenarios counting equally."""
    hits = runs.assign(hit=runs.selected_rank == runs.true_rank)
    means = hits.groupby(["method", *GROUPS]).hit.mean().groupby("method").mean()
    return pytest.approx(means.to_dict(), abs=0.0005)


def lead(runs, **options):
    horn, gavish = (runs[runs.method == method] for method in WHOLE)
    return difference(horn, gavish, **OPTIONS | options)["exact_rate"]


def refusal(call, runs, **options):
    """Return the error, which must lead to the steps."""
    with pytest.raises(ValueError, match=r"(?i)read help\(compare\)") as caught:
        call(runs, **options)
    return str(caught.value)


def assert_both_refuse(runs, **options):
    refusal(rates, runs, **options)
    refusal(lead, runs, **options)


def assert_whole(runs, **options):
    """Check that the figures are those of the sound file, and that horn's win is confirmed."""
    assert rates(runs, **options) == WHOLE
    assert lead(runs, **options) == lead(RUNS)
    assert lead(runs, **options).low > 0


# Step 1: labels and factors.


def test_a_mistyped_label(options):
    typed = RUNS.assign(method=RUNS.method.mask(RUNS.index == 7, "hron"))
    assert "Mend any mistyped label" in refusal(rates, typed, **options)
    assert_whole(typed.replace("hron", "horn"), **options)


def test_a_factor_of_the_data_that_is_only_in_by():
    runs = RUNS[(RUNS.n == 50) | (RUNS.seed < 20)]
    by = ["method", "n"]
    assert "field in scenario_groups, even if it is in by" in refusal(rates, runs, by=by)
    cured = rates(runs, by, scenario_groups="n")
    for n, own in runs.groupby("n"):
        assert {method: cured[method, n] for method in WHOLE} == by_hand(own)
    assert cured["horn", 50] > cured["gavish", 50]


def test_a_method_with_two_settings_under_one_name(options):
    greedy = RUNS[HORN].assign(setting="greedy", selected_rank=5)
    runs = join(RUNS.assign(setting="usual"), greedy)
    assert "settings in by alone" in refusal(rates, runs, **options)
    assert rates(runs, ["method", "setting"], **options) == {
        ("horn", "usual"): WHOLE["horn"],
        ("gavish", "usual"): WHOLE["gavish"],
        ("horn", "greedy"): 0,
    }
    assert "Pass one setting of the method at a time" in refusal(lead, runs)
    assert lead(runs[runs.setting == "usual"]) == lead(RUNS)
    assert winner(runs, **options, on_failure="drop") == "gavish"


# Step 2: changed code, and limits that were guessed.


def test_a_bug_that_was_fixed_and_rerun(stop, options):
    """The bug crashed some of horn's runs in a scenario, and spoilt its other answers there."""
    affected = HORN & (RUNS.scenario == "strong")
    crashed = affected & (RUNS.seed < 20)
    spoilt = RUNS.assign(selected_rank=RUNS.selected_rank.mask(affected, 1))
    runs = join(stop(spoilt, crashed), RUNS[affected])
    assert_both_refuse(runs, **options)
    assert_whole(run_again(runs, RUNS[affected]), **options)
    assert winner(runs.drop_duplicates(RUN), **options, on_failure="penalize") == "gavish"
    assert winner(run_again(stop(spoilt, crashed), RUNS[crashed]), **options) == "gavish"


def test_a_limit_that_was_only_a_guess(stop, options):
    """30% of horn's runs need more memory than was guessed."""
    runs = stop(RUNS, LOST)
    assert_both_refuse(runs, **options)
    assert_whole(run_again(runs, RUNS[LOST]), **options)

    as_failures = mark_failed(runs, RUNS[LOST])
    assert rates(as_failures, **options, on_failure="penalize") == by_hand(as_failures)
    assert winner(as_failures, **options, on_failure="penalize") == "gavish"
    assert lead(as_failures, on_failure="penalize").high < 0


def test_a_guessed_limit_whose_runs_were_already_made_under_a_higher_one(options):
    runs = join(blank(RUNS, LOST), RUNS[LOST])
    assert "by a limit or an outside fault, or was retried" in refusal(rates, runs, **options)
    assert_both_refuse(runs, **options, on_failure="penalize")
    hit_the_old_limit = runs.index[runs.selected_rank.isna()]
    assert_whole(runs.drop(hit_the_old_limit), **options)
    assert winner(runs.drop_duplicates(RUN), **options, on_failure="penalize") == "gavish"


def test_runs_that_hit_the_raised_limit_too_have_failed(stop, options):
    """Both methods hit the guessed limit, and gavish hangs on hard data under any limit."""
    hit = (RUNS.seed >= 70) | FAILED
    raised = join(RUNS[~hit], stop(RUNS[hit], FAILED[hit]))
    assert_both_refuse(raised, **options)
    assert_whole(mark_failed(raised, RUNS[FAILED]), **options, on_failure="penalize")


# Step 3: failed runs.


def test_a_method_that_crashes_or_overruns_a_deliberate_time_budget_on_hard_data(stop, options):
    runs = stop(RUNS, FAILED)
    assert_both_refuse(runs, **options)
    cured = mark_failed(runs, RUNS[FAILED])
    assert_whole(cured, **options, on_failure="penalize")
    table = compare(cured, by="method", **options, on_failure="penalize")
    assert table["gavish"]["mae"].value < table["horn"]["mae"].value  # So rank by exact_rate.

    finished_by_both = runs[~among(runs, RUNS[FAILED], DATA_SET)]
    assert winner(finished_by_both, **options) == "gavish"
    assert lead(finished_by_both, scenario_groups=None, replicate=DATA_SET).high < 0


def test_a_blank_rank_is_offered_penalize_before_drop(options):
    runs = blank(RUNS, FAILED)
    message = refusal(rates, runs, **options)
    assert "If the method failed or could not decide, give on_failure='penalize'" in message
    assert message.index("'penalize'") < message.index("'drop'") < message.index("flatter")
    assert_whole(runs, **options, on_failure="penalize")
    assert winner(runs, **options, on_failure="drop") == "gavish"


def detections():
    """Give two methods' runs. The careful one is right in 92.5% of them, and the eager in 70%."""
    careful = [0] * 19 + [1] + [2] * 18 + [0, 1]
    eager = [0] * 8 + [1] * 12 + [2] * 20
    runs = pd.DataFrame({"method": "careful", "seed": range(40), "true_rank": [0] * 20 + [2] * 20})
    others = runs.assign(method="eager", selected_rank=eager)
    return join(runs.assign(selected_rank=careful), others)


def test_runs_that_found_nothing_and_so_left_a_blank_or_no_row(stop):
    whole = detections()
    log = stop(whole, whole.selected_rank == 0)
    refusal(rates, log)
    planned = whole.drop(columns="selected_rank").merge(log, how="left")
    assert "set the selected rank to 0 in those runs alone" in refusal(rates, planned)
    assert rates(planned.fillna({"selected_rank": 0})) == {"careful": 0.925, "eager": 0.7}
    assert rates(planned, on_failure="penalize") == {"careful": 0.45, "eager": 0.5}


def test_blanks_of_which_only_some_found_nothing():
    whole = detections()
    crashed = (whole.method == "careful") & (whole.seed < 10)
    found_nothing = (whole.selected_rank == 0) & ~crashed
    runs = blank(whole, crashed | found_nothing)
    assert "check every blank" in refusal(rates, runs)
    cured = runs.assign(selected_rank=runs.selected_rank.mask(found_nothing, 0))
    assert rates(cured, on_failure="penalize") == {"careful": 0.675, "eager": 0.7}
    assert winner(runs.fillna({"selected_rank": 0})) == "careful"


def test_only_the_plan_shows_runs_in_which_every_method_found_nothing():
    whole = detections()
    log = whole[whole.groupby("seed").selected_rank.transform("max") > 0]
    assert rates(log) == {"careful": 0.906, "eager": 0.625}
    planned = whole.drop(columns="selected_rank").merge(log, how="left")
    assert rates(planned.fillna({"selected_rank": 0})) == {"careful": 0.925, "eager": 0.7}


def test_one_crash_that_ended_the_script(stop, options):
    """That run has failed. Those after it never started, so they are lost."""
    crash = RUNS[LOST].head(1)
    runs = stop(RUNS, LOST)
    assert_both_refuse(runs, **options)
    cured = run_again(mark_failed(runs, crash), RUNS[LOST].drop(crash.index))
    assert rates(cured, **options, on_failure="penalize") == {**WHOLE, "horn": 0.897}
    assert lead(cured, on_failure="penalize").low > 0
    assert winner(mark_failed(runs, RUNS[LOST]), **options, on_failure="penalize") == "gavish"


@pytest.mark.parametrize("policy", ["raise", "penalize"])
def test_failures_whose_retries_passed(policy, options):
    runs = join(blank(RUNS, FAILED), LUCKY)
    assert_both_refuse(runs, **options, on_failure=policy)
    assert_whole(mark_failed(runs, RUNS[FAILED]), **options, on_failure="penalize")
    assert_whole(runs.drop_duplicates(RUN), **options, on_failure="penalize")  # By step 5 alone.
    assert winner(runs.groupby(RUN, as_index=False).first(), **options) == "gavish"
    assert winner(runs.dropna(), **options) == "gavish"


def test_failures_that_wrote_no_row_and_whose_retries_mostly_passed(options):
    """A row that is added comes last, so step 5 would take the retry for the first attempt."""
    runs = join(RUNS[~FAILED], LUCKY[5:])
    assert_both_refuse(runs, **options)
    assert_whole(mark_failed(runs, RUNS[FAILED]), **options, on_failure="penalize")
    beside_retries = join(runs, RUNS[FAILED].assign(selected_rank=math.nan))
    assert winner(beside_retries.drop_duplicates(RUN), **options, on_failure="penalize") == "gavish"


def test_only_difference_sees_seeds_that_were_drawn_until_the_method_answered(options):
    runs = join(RUNS[~FAILED], LUCKY.assign(seed=LUCKY.seed + 100))
    assert winner(runs, **options) == "gavish"
    assert "has no partner" in refusal(lead, runs)
    planned = runs[runs.seed < 100]
    assert_whole(mark_failed(planned, RUNS[FAILED]), **options, on_failure="penalize")


def test_a_crash_that_left_its_line_unfinished():
    """The script writes a run's labels first, and appends to the file when it is restarted."""
    header = "method,true_rank,selected_rank"
    others = ["horn,2,2", "horn,2,2", "horn,2,1"]

    def read(*lines):
        return csv.DictReader([header, *others, *lines], strict=True)

    assert "split them" in refusal(rates, read("gavish,2,2", "gavish,2gavish,2,1"))
    assert "cut off" in refusal(rates, read("gavish,2,2", "gavish,2", "gavish,2,1"))
    cured = read("gavish,2,2", "gavish,2,", "gavish,2,1")
    assert rates(cured, on_failure="penalize") == {"horn": 0.667, "gavish": 0.333}


# Step 4: lost runs.


def test_a_job_that_was_stopped_from_outside(stop, options):
    runs = stop(RUNS, LOST)
    assert_both_refuse(runs, **options)
    assert_whole(run_again(runs, RUNS[LOST]), **options)
    assert winner(mark_failed(runs, RUNS[LOST]), **options, on_failure="penalize") == "gavish"

    cut_off = runs[runs.seed < 70]
    assert rates(cut_off, scenario_groups=GROUPS) == by_hand(cut_off)
    assert lead(cut_off).low > 0


def test_a_job_that_was_stopped_within_the_hard_scenario():
    unfinished = (RUNS.scenario == "weak") & (RUNS.seed >= 3)
    refusal(rates, RUNS[~(HORN & unfinished)])
    cut_off = RUNS[~unfinished]
    assert rates(cut_off, scenario_groups=GROUPS) == by_hand(cut_off)
    assert winner(cut_off, scenario_groups=GROUPS) == "horn"
    assert winner(cut_off) == "gavish"


@pytest.mark.parametrize("policy", ["raise", "penalize"])
def test_a_bad_machine_whose_retries_succeed(policy, options):
    on_it = HORN & (RUNS.seed % 4 == 0)
    runs = join(blank(RUNS, on_it), RUNS[on_it])
    assert_both_refuse(runs, **options, on_failure=policy)
    first_attempts = runs[runs.selected_rank.isna()]
    cured = runs.drop(first_attempts.index)
    assert_whole(cured, **options, on_failure=policy)
    assert_whole(join(cured, RUNS[on_it]).drop_duplicates(RUN), **options)  # If run once more.
    assert winner(runs.drop_duplicates(RUN), **options, on_failure="penalize") == "gavish"


def test_a_scenario_that_is_missing_for_no_known_reason(options):
    runs = RUNS[~WEAK]
    assert "'method'" not in refusal(rates, runs, **options)
    assert_whole(run_again(runs, RUNS[WEAK]), **options)
    assert winner(runs, scenario_groups=["method", *GROUPS]) == "gavish"
    assert winner(runs[runs.scenario != "weak"], **options) == "gavish"  # As if it were planned.


def test_only_a_count_against_the_plan_sees_runs_that_every_method_lacks(options):
    hard = among(RUNS, RUNS[FAILED], DATA_SET)
    runs = RUNS[~hard]
    assert winner(runs, **options) == "gavish"
    assert lead(runs).value < 0
    assert compare(runs, by="method", **options)["horn"]["failure_rate"].n < HORN.sum()
    assert_whole(run_again(runs, RUNS[hard]), **options)


# Step 5: repeated runs.


def test_a_shard_that_was_copied(options):
    runs = join(RUNS, RUNS[~HORN & ~WEAK])
    assert_both_refuse(runs, **options)
    assert_whole(runs.drop_duplicates(RUN), **options)


def test_a_copied_shard_of_random_starts(options):
    """The first start is a poor one for horn, so the other starts must stay."""
    poor = RUNS.assign(start=1, selected_rank=RUNS.selected_rank.mask(LOST, 9))
    whole = join(poor, RUNS.assign(start=2), RUNS.assign(start=3))
    runs = join(whole, RUNS[~HORN].assign(start=3))
    refusal(rates, runs, **options)
    refusal(lead, runs, pair_by="start")
    cured = runs.drop_duplicates([*RUN, "start"])
    assert rates(cured, **options) == by_hand(whole)
    assert lead(cured, pair_by="start").value > 0
    assert winner(runs.drop_duplicates(RUN), **options) == "gavish"


def test_a_repeated_file_with_no_column_of_seeds():
    horn = pd.DataFrame({"method": "horn", "true_rank": 3, "selected_rank": [3] * 9 + [6]})
    gavish = horn.assign(method="gavish", selected_rank=[3] * 3 + [4] * 7)
    files = [horn, gavish, gavish]
    refusal(rates, join(*files))
    refusal(lead, join(*files), scenario_groups=None, replicate=None)
    cured = compare(join(*files[:2]), by="method")
    assert [(row["exact_rate"].value, row["mae"].value) for row in cured.values()] == [
        (0.9, 0.3),
        (0.3, 0.7),
    ]
    shortcut = compare(join(*files).drop_duplicates(), by="method")
    assert shortcut["horn"]["exact_rate"].value == shortcut["gavish"]["exact_rate"].value == 0.5
    assert shortcut["gavish"]["mae"].value < shortcut["horn"]["mae"].value


def test_only_difference_sees_repeats_that_every_method_has(options):
    easy = RUNS[RUNS.scenario == "null"]
    runs = join(RUNS, *[easy] * 20)
    assert winner(runs) == "gavish"
    refusal(lead, runs)
    assert_whole(runs.drop_duplicates(RUN), **options)


# Step 6: uneven plans.


def test_a_method_that_was_planned_on_fewer_seeds_and_sometimes_fails(options):
    runs = blank(RUNS, FAILED)[~WEAK | (RUNS.seed < 10)]
    assert "give on_failure='penalize'" in refusal(rates, runs, **options)
    assert "has fewer runs" in refusal(rates, runs, **options, on_failure="penalize")

    def alone(**options):
        return {
            method: summarize(own, **options, on_failure="penalize")["exact_rate"].value
            for method, own in runs.groupby("method")
        }

    cured = alone(**options | {"scenario_groups": GROUPS})
    assert cured == by_hand(runs)
    assert cured["horn"] > cured["gavish"]
    planned_for_both = runs[(runs.scenario != "weak") | (runs.seed < 10)]
    assert lead(planned_for_both, on_failure="penalize").value > 0
    pooled = alone()
    assert pooled["horn"] < pooled["gavish"]


def test_a_method_that_was_planned_on_fewer_starts(options):
    runs = join(RUNS, *[RUNS[HORN & (RUNS.scenario == "weak")]] * 9)
    assert "has fewer runs" in refusal(rates, runs, **options)
    for method, own in runs.groupby("method"):
        alone = summarize(own, **options | {"scenario_groups": GROUPS})
        assert round(alone["exact_rate"].value, 3) == WHOLE[method]


def test_a_method_that_was_planned_on_fewer_scenarios(options):
    runs = RUNS[HORN | (RUNS.scenario != "strong")]
    assert_both_refuse(runs, **options)
    shared = runs[runs.scenario != "strong"]
    assert rates(shared, **options) == by_hand(shared)
    assert lead(shared).low > 0


# The cures that only `difference` gives.


@pytest.mark.parametrize(
    "added", [RUNS.seed >= 70, RUNS.scenario == "weak"], ids=["seeds", "a scenario"]
)
@pytest.mark.parametrize("earlier", [HORN, ~HORN], ids=["runs", "baseline"])
def test_seeds_or_a_scenario_that_were_added_after_one_batch_ran(earlier, added):
    lacking = earlier & added
    runs = RUNS[~lacking]
    assert "run them for whichever batch lacks them, even the baseline" in refusal(lead, runs)
    assert_whole(join(runs, RUNS[lacking]))


def test_one_seed_that_drew_several_independent_data_sets_in_turn():
    runs = RUNS.assign(seed=RUNS.seed // 5)
    assert "name that field in pair_by" in refusal(lead, runs)
    cured = lead(runs.assign(draw=runs.groupby(RUN).cumcount() + 1), pair_by="draw")
    assert (cured.value, cured.n) == (lead(RUNS).value, lead(RUNS).n)
    assert cured.low > 0


def test_two_ids_that_spell_one_number():
    runs = RUNS.assign(seed=RUNS.seed.astype(str).replace({"0": "1e2", "1": "100"}))
    assert "as '1e2' and '100' do, rename one" in refusal(lead, runs)
    assert lead(runs.replace("1e2", "id 1e2")) == lead(RUNS)


def test_batches_that_do_not_pair_by_position():
    runs = RUNS[~FAILED]
    assert "Pair them by replicate=" in refusal(lead, runs, replicate=None)
    assert "has no partner" in refusal(lead, runs)
    assert_whole(mark_failed(runs, RUNS[FAILED]), on_failure="penalize")


# Blank labels and true ranks, beside failed runs.

FAILING = blank(RUNS, FAILED)
PENALIZED = {**OPTIONS, "on_failure": "penalize"}


def merged(columns):
    """Blank each cell that repeats the one above, as merged cells do."""
    repeats = (FAILING[columns] == FAILING[columns].shift()).all(axis="columns")
    return FAILING.assign(**FAILING[columns].mask(repeats))


@pytest.mark.parametrize(
    ("columns", "cure"),
    [
        (["method"], "fill down the label columns only"),
        (GROUPS, "fill down the label columns only"),
        (["true_rank"], "In that column alone, .* Fill down only if cells were merged"),
    ],
    ids=["method", "scenario", "true rank"],
)
def test_merged_cells(columns, cure):
    runs = merged(columns)
    with pytest.raises(ValueError, match=cure):
        rates(runs, **PENALIZED)
    assert winner(runs.ffill(), **PENALIZED) == "gavish"
    runs[columns] = runs[columns].ffill()
    assert_whole(runs, **PENALIZED)


@pytest.mark.parametrize("no_rank", ["", "NA"])
def test_a_scenario_called_null_that_pandas_read_as_blank(no_rank):
    text = FAILING.to_csv(index=False, na_rep=no_rank)
    options = {"scenario_groups": "scenario", "on_failure": "penalize"}
    with pytest.raises(ValueError, match=r"keep_default_na=False, na_values=\[''\]\. Then, if"):
        rates(pd.read_csv(StringIO(text)), **options)
    cured = pd.read_csv(StringIO(text), keep_default_na=False, na_values=[""])
    assert rates(cured, **options) == WHOLE
    assert_whole(cured, **PENALIZED)


def test_a_null_scenario_with_no_factor_levels():
    runs = FAILING.assign(snr=FAILING.scenario.map({"weak": 2, "strong": 8}))
    options = {"scenario_groups": "snr", "on_failure": "penalize"}
    with pytest.raises(ValueError, match="such as -1, in the label column only"):
        rates(runs, **options)
    assert rates(runs.fillna({"snr": -1}), **options) == WHOLE


def test_rows_that_have_no_true_rank_to_give():
    remarks = pd.DataFrame({"method": ["horn", "gavish"], "scenario": "real data"})
    runs = join(FAILING, remarks)
    with pytest.raises(ValueError, match="Remove only rows that never had a true rank"):
        rates(runs, **PENALIZED)
    assert_whole(runs.dropna(subset="true_rank"), **PENALIZED)
    assert winner(runs.dropna(), **OPTIONS, on_failure="drop") == "gavish"


def test_failed_runs_that_wrote_neither_rank():
    runs = FAILING.assign(true_rank=FAILING.true_rank.mask(FAILED))
    with pytest.raises(ValueError, match="data were made with, even if the run failed"):
        rates(runs, **PENALIZED)
    assert winner(runs.dropna(subset="true_rank"), **OPTIONS, on_failure="drop") == "gavish"
    runs["true_rank"] = runs.scenario.map({"null": 0, "weak": 2, "strong": 2})
    assert_whole(runs, **PENALIZED)


def test_failed_runs_that_wrote_neither_rank_in_rows_ordered_by_seed():
    """Each failed signal run lies below a null run, whose rank `ffill` would give it."""
    runs = pd.DataFrame(
        {
            "seed": [0, 0, 1, 1],
            "scenario": ["null", "signal"] * 2,
            "true_rank": [0, None] * 2,
            "selected_rank": [0, None] * 2,
        }
    )
    with pytest.raises(ValueError, match="give the rank that the run's data were made with"):
        summarize(runs, on_failure="penalize")
    made_with = runs.scenario.map({"null": 0, "signal": 2})
    cured = summarize(runs.assign(true_rank=made_with), on_failure="penalize")
    assert (cured["type_i_rate"].value, cured["power_rate"].value) == (0, 0)
    assert cured["failure_rate"].value == 0.5
    filled_down = summarize(runs.assign(true_rank=runs.true_rank.ffill()), on_failure="penalize")
    assert filled_down["type_i_rate"].value == 0.5
