"""Each cause in `help(compare)`, from the first error that a user meets to the right winner.

In the whole file, horn's exact_rate is 0.898 and gavish's 0.777. Where a cause has a tempting wrong
cure, its test also shows that gavish would win by it.
"""

import pandas as pd
import pytest
from recipes import EXAMPLES

from rank_scorer import compare, difference, summarize

RUNS = pd.read_csv(EXAMPLES / "results.csv", keep_default_na=False).query("method != 'kaiser'")
WHOLE = {"horn": 0.898, "gavish": 0.777}
GROUPS = ["scenario", "n"]
OPTIONS = {"scenario_groups": GROUPS, "replicate": "seed"}
RUN = ["method", *GROUPS, "seed"]
HORN = RUNS.method == "horn"
KILLED = HORN & (RUNS.seed >= 70)
WEAK = ~HORN & (RUNS.scenario == "weak")
CRASHED = WEAK & (RUNS.selected_rank != RUNS.true_rank)  # gavish quits where it would be wrong.


@pytest.fixture(params=[{}, OPTIONS], ids=["default call", "the README's call"])
def options(request):
    return request.param


def blank(runs, where):
    return runs.assign(selected_rank=runs.selected_rank.mask(where))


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
    """Return the error, which must lead to the list of causes."""
    with pytest.raises(ValueError, match=r"see help\(compare\)") as caught:
        call(runs, **options)
    return str(caught.value)


def listed(cure):
    return cure in " ".join(compare.__doc__.split())


def test_a_mistyped_label(options):
    typed = RUNS.assign(method=RUNS.method.mask(RUNS.index == 7, "hron"))
    assert "mend typos" in refusal(rates, typed, **options)
    assert rates(typed.replace("hron", "horn"), **options) == WHOLE


def test_a_factor_of_the_data_that_is_only_in_by():
    runs = RUNS[(RUNS.n == 50) | (RUNS.seed < 20)]
    by = ["method", "n"]
    assert "factors of the data in scenario_groups, even those in by" in refusal(rates, runs, by=by)
    cured = rates(runs, by, scenario_groups="n")
    for n, own in runs.groupby("n"):
        assert {method: cured[method, n] for method in WHOLE} == by_hand(own)
    assert cured["horn", 50] > cured["gavish", 50]


def test_a_method_with_two_settings_under_one_name(options):
    greedy = RUNS[HORN].assign(setting="greedy", selected_rank=5)
    runs = pd.concat([RUNS.assign(setting="usual"), greedy], ignore_index=True)
    assert "settings of the method in by" in refusal(rates, runs, **options)
    assert rates(runs, ["method", "setting"], **options) == {
        ("horn", "usual"): WHOLE["horn"],
        ("gavish", "usual"): WHOLE["gavish"],
        ("horn", "greedy"): 0,
    }
    assert "pass one setting of the method at a time" in refusal(lead, runs)
    assert lead(runs[runs.setting == "usual"]).low > 0
    assert winner(runs, **options, on_failure="drop") == "gavish"


def test_a_killed_job(options):
    runs = RUNS[~KILLED]
    assert "Make any missing runs" in refusal(rates, runs, **options)
    assert "make any missing runs, since a killed run is not a failure" in refusal(lead, runs)
    made = pd.concat([runs, RUNS[KILLED]])
    assert rates(made, **options) == WHOLE
    assert lead(made).low > 0

    assert listed("keep only the seeds and scenarios that every method finished")
    finished = runs[runs.seed < 70]
    assert rates(finished, **options) == by_hand(finished)
    assert winner(finished, **options) == "horn"
    assert lead(finished).low > 0
    assert winner(blank(RUNS, KILLED), **options, on_failure="penalize") == "gavish"


def test_a_job_that_was_killed_within_the_hard_scenario():
    unfinished = (RUNS.scenario == "weak") & (RUNS.seed >= 3)
    refusal(rates, RUNS[~(HORN & unfinished)])
    assert listed("that every method finished, and name the scenarios in `scenario_groups`")
    finished = RUNS[~unfinished]
    assert rates(finished, scenario_groups=GROUPS) == by_hand(finished)
    assert winner(finished, scenario_groups=GROUPS) == "horn"
    assert winner(finished) == "gavish"


def test_a_killed_job_that_left_blank_ranks(options):
    runs = blank(RUNS, KILLED)
    for call in (rates, lead):
        assert "If the run was killed or retried, see" in refusal(call, runs, **options)
    assert listed("Killed runs are not failures, so delete any rows with a blank rank")
    runs = runs.dropna()
    assert "Make any missing runs" in refusal(rates, runs, **options)
    assert rates(pd.concat([runs, RUNS[KILLED]]), **options) == WHOLE


@pytest.mark.parametrize("policy", ["raise", "penalize"])
def test_retries_after_a_kill(policy, options):
    runs = pd.concat([blank(RUNS, KILLED), RUNS[KILLED]], ignore_index=True)
    refusal(rates, runs, **options, on_failure=policy)
    assert "retr" in refusal(lead, runs, on_failure=policy)
    assert listed("After a kill, keep the retry")
    retries = runs.drop_duplicates(RUN, keep="last")
    assert rates(retries, **options, on_failure=policy) == WHOLE
    assert lead(retries, on_failure=policy).low > 0
    assert winner(runs.drop_duplicates(RUN), **options, on_failure="penalize") == "gavish"


@pytest.mark.parametrize("policy", ["raise", "penalize"])
def test_retries_after_the_methods_own_failures(policy, options):
    lucky = RUNS[CRASHED].assign(selected_rank=2)
    runs = pd.concat([blank(RUNS, CRASHED), lucky], ignore_index=True)
    refusal(rates, runs, **options, on_failure=policy)
    assert "retr" in refusal(lead, runs, on_failure=policy)
    assert listed("After the method's own failure, keep the failure")
    failures = runs.drop_duplicates(RUN)
    assert "If the method failed, give on_failure='penalize'" in refusal(rates, failures, **options)
    assert rates(failures, **options, on_failure="penalize") == WHOLE
    assert lead(failures, on_failure="penalize").low > 0
    assert winner(runs.drop_duplicates(RUN, keep="last"), **options) == "gavish"


def test_a_shard_that_was_copied(options):
    runs = pd.concat([RUNS, RUNS[~HORN & ~WEAK]], ignore_index=True)
    for call in (rates, lead):
        assert "Remove exact copies" in refusal(call, runs, **options)
    assert rates(runs.drop_duplicates(), **options) == WHOLE
    assert lead(runs.drop_duplicates()).low > 0


def test_crashes_that_wrote_no_row(options):
    runs = RUNS[~CRASHED]
    refusal(rates, runs, **options)
    refusal(lead, runs)
    assert listed('add them with no selected rank, and give `on_failure="penalize"`')
    added = pd.concat([runs, RUNS[CRASHED].assign(selected_rank=None)])
    assert rates(added, **options, on_failure="penalize") == WHOLE
    assert lead(added, on_failure="penalize").low > 0
    assert winner(runs, **options, on_failure="drop") == "gavish"

    assert listed("Rank by `exact_rate`")
    table = compare(added, by="method", **options, on_failure="penalize")
    assert table["gavish"]["mae"].value < table["horn"]["mae"].value


def test_a_method_that_quits_on_hard_data_is_first_offered_penalize(options):
    runs = blank(RUNS, CRASHED)
    message = refusal(rates, runs, **options)
    assert message.index("'penalize'") < message.index("'drop'") < message.index("flatter")
    assert rates(runs, **options, on_failure="penalize") == WHOLE
    assert winner(runs, **options, on_failure="drop") == "gavish"


def test_a_method_that_was_planned_on_fewer_seeds_and_sometimes_fails(options):
    runs = blank(RUNS, CRASHED)[~WEAK | (RUNS.seed < 10)]
    assert "give on_failure='penalize'" in refusal(rates, runs, **options)
    assert "has fewer runs" in refusal(rates, runs, **options, on_failure="penalize")

    def alone(**options):
        return {
            method: summarize(own, **options, on_failure="penalize")["exact_rate"].value
            for method, own in runs.groupby("method")
        }

    assert listed("`summarize` each method with the same options, and name the scenarios")
    cured = alone(**options | {"scenario_groups": GROUPS})
    assert cured == by_hand(runs)
    assert cured["horn"] > cured["gavish"]
    pooled = alone()
    assert pooled["horn"] < pooled["gavish"]


def test_a_method_that_was_planned_on_fewer_scenarios(options):
    runs = RUNS[HORN | (RUNS.scenario != "strong")]
    refusal(rates, runs, **options)
    assert listed("Keep those that all methods share. The verdict then holds for them alone")
    shared = runs[runs.scenario != "strong"]
    assert rates(shared, **options) == by_hand(shared)
    assert winner(shared, **options) == "horn"


def test_a_scenario_that_is_missing_for_no_known_reason(options):
    runs = RUNS[~WEAK]
    message = refusal(rates, runs, **options)
    assert "'method'" not in message
    assert "Make any missing runs" in message
    assert rates(pd.concat([runs, RUNS[WEAK]]), **options) == WHOLE
    assert winner(runs, scenario_groups=["method", *GROUPS]) == "gavish"
    assert winner(runs[runs.scenario != "weak"], **options) == "gavish"  # As if it were planned.


def test_only_difference_sees_copies_that_every_row_has(options):
    easy = RUNS[RUNS.scenario == "null"]
    runs = pd.concat([RUNS, *[easy] * 20], ignore_index=True)
    assert winner(runs) == "gavish"
    assert "Remove exact copies" in refusal(lead, runs)
    assert rates(runs.drop_duplicates(), **options) == WHOLE


def test_only_difference_sees_seeds_that_were_drawn_until_the_method_answered(options):
    redrawn = RUNS[CRASHED].assign(seed=RUNS.seed + 100, selected_rank=2)
    runs = pd.concat([RUNS[~CRASHED], redrawn])
    assert winner(runs, **options) == "gavish"
    assert "has no partner" in refusal(lead, runs)

    assert listed("on the seeds that both methods were given")
    given = runs[runs.seed < 100]
    assert "has no partner" in refusal(lead, given)
    added = pd.concat([given, RUNS[CRASHED].assign(selected_rank=None)])
    assert lead(added, on_failure="penalize") == lead(RUNS)


def test_two_ids_that_spell_one_number():
    runs = RUNS.assign(seed=RUNS.seed.astype(str).replace({"0": "1e2", "1": "100"}))
    assert "as '1e2' and '100' do, rename one" in refusal(lead, runs)
    assert lead(runs.replace("1e2", "id 1e2")) == lead(RUNS)
