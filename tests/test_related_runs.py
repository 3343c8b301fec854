"""The advice on runs that are related, as random starts on one data set are, done in pandas."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from simulation import random_starts

from rank_scorer import compare, difference, summarize

REPEAT = (
    "Pass one setting of the method at a time, and name each factor of the data in "
    "scenario_groups. If you planned several runs for each replicate, such as random starts, "
    "resamples or draws, number them 1, 2, ... within each method, scenario and replicate, and "
    "name that field in pair_by, as help(difference) explains. If two ids spell one number, as "
    "'1e2' and '100' do, rename one. Read help(compare) before you delete a run"
)
SEEDED = {"scenario_groups": "scenario", "replicate": "data"}
PAIRED = {**SEEDED, "pair_by": "start"}
STUDIES = 400


def plan(**levels):
    return pd.DataFrame(product(*levels.values()), columns=list(levels)).assign(true_rank=2)


def lead(runs, **options):
    new = runs[runs.method == "new"]
    old = runs[runs.method == "old"]
    return difference(new, old, metrics=["exact_rate"], **options)["exact_rate"]


def numbered(runs):
    return runs.assign(start=runs.groupby(["method", "scenario", "data"]).cumcount() + 1)


def refusal(cure, runs, **options):
    with pytest.raises(ValueError, match=re.escape(cure)):
        lead(runs, **options)


def equal_methods(rng, hard_share):
    """Draw five starts on each of 20 data sets. Both methods are right half the time.

    `hard_share` is the share of a start's luck that comes from how its data set suits the method.
    """
    runs = plan(method=["new", "old"], data=range(20), start=range(5))
    of_data = rng.normal(scale=hard_share**0.5, size=40).repeat(5)
    of_start = rng.normal(scale=(1 - hard_share) ** 0.5, size=200)
    return runs.assign(selected_rank=2 + (of_data + of_start > 0))


def two_and_ten_starts():
    """Give the easy scenario 2 starts and the hard one 10. They agree, and the true lead is 0.1."""
    runs = plan(method=["new", "old"], scenario=["easy", "hard"], data=range(100), start=range(10))
    runs = runs.query("scenario == 'hard' or start < 2")
    right = {("new", "easy"): 90, ("new", "hard"): 40, ("old", "easy"): 50, ("old", "hard"): 60}
    limits = [right[key] for key in zip(runs.method, runs.scenario, strict=True)]
    runs = runs.assign(selected_rank=2 + (runs.data >= limits))
    return runs.sample(frac=1, random_state=0)


RUNS = two_and_ten_starts()
ONE_START = lead(RUNS[RUNS.start == 0], **SEEDED)


def assert_right(estimate):
    """Check that the starts neither weigh their scenario nor count as evidence."""
    by_seed = pd.Series([0.5] * 30 + [-0.5] * 10 + [0] * 60)  # Its lead, over the two scenarios.
    assert estimate.value == by_seed.mean() == 0.1
    assert estimate.se == pytest.approx(by_seed.sem())
    assert estimate.low == pytest.approx(ONE_START.low, abs=0.005)
    assert estimate.high == pytest.approx(ONE_START.high, abs=0.005)


def test_more_starts_give_a_scenario_no_more_weight():
    refusal(REPEAT, RUNS, **SEEDED)
    assert_right(lead(RUNS, **PAIRED))


def test_starts_that_are_known_only_by_their_own_seeds():
    runs = RUNS.assign(start=RUNS.index)
    refusal(REPEAT, runs, **SEEDED)
    refusal("has no partner", runs, **PAIRED)
    assert_right(lead(numbered(runs), **PAIRED))


def test_a_method_with_starts_against_one_without():
    new = numbered(RUNS.query("method == 'new'"))
    old = numbered(RUNS.query("method == 'old' and start == 0"))
    refusal(REPEAT, pd.concat([new, old]), **SEEDED)
    refusal("has no partner", pd.concat([new, old]), **PAIRED)
    copied = old.drop(columns="start").merge(new[["scenario", "data", "start"]])
    assert_right(lead(pd.concat([new, copied]), **PAIRED))


@pytest.mark.parametrize(
    ("methods", "error"), [(["new"], "has no partner"), (["new", "old"], "has fewer runs than")]
)
def test_starts_that_crashed_unwritten(methods, error):
    """They crash where they would be wrong, so their blank rows restore the figures."""
    both_wrong = RUNS.groupby(["scenario", "data"]).selected_rank.transform("min") > 2
    written = RUNS[~(both_wrong & (RUNS.start > 0) & RUNS.method.isin(methods))]
    refusal(error, numbered(written), **PAIRED)
    refusal("read help(compare) before you add or delete any", numbered(written), **PAIRED)
    cured = RUNS.drop(columns="selected_rank").merge(written, how="left")
    assert_right(lead(cured, **PAIRED, on_failure="penalize"))


@pytest.mark.parametrize("first_fails", [False, True])
def test_extra_starts_on_chosen_data_sets(first_fails):
    """The new method got them only where it was right, and the old one on the same data sets."""
    chosen = (RUNS.scenario == "easy") & RUNS.data.between(50, 89)
    runs = RUNS[(RUNS.start == 0) | chosen].sort_values("start")
    if first_fails:  # The extra start is then a lucky retry.
        is_failed = (runs.method == "old") & (runs.selected_rank > 2)
        runs["selected_rank"] = runs.selected_rank.mask(is_failed, 2)
        runs["selected_rank"] = runs.selected_rank.mask(is_failed & (runs.start == 0))
    options = {**PAIRED, "on_failure": "penalize"}
    refusal("If the plan itself was uneven, read help(difference)", runs, **options)
    assert lead(runs.drop_duplicates(["method", "scenario", "data"]), **options) == ONE_START


def test_a_factor_that_was_forgotten():
    runs = RUNS.query("scenario == 'hard' or data < 50")
    refusal(REPEAT, runs, replicate="data")
    options = {"replicate": "data", "pair_by": ["scenario", "start"]}
    refusal("Name each factor of the data in scenario_groups, and not in pair_by", runs, **options)
    assert lead(runs, **PAIRED).value == -0.1  # The mean of 0 and -0.2.


def test_conditions_that_were_drawn_at_random():
    rng = np.random.default_rng(0)
    runs = plan(method=["new", "old"], condition=range(40), draw=range(5))
    runs["seed"] = 5 * runs.condition + runs.draw
    runs["selected_rank"] = 2 + (rng.random(400) < rng.beta(0.2, 0.8, 80).repeat(5))
    refusal(REPEAT, runs, replicate="condition")
    cured = lead(runs, replicate="condition", pair_by="seed")
    rates = (runs.selected_rank == 2).groupby([runs.method, runs.condition]).mean()
    leads = rates["new"] - rates["old"]
    assert (cured.value, cured.se) == pytest.approx((leads.mean(), leads.sem()))


def test_fixed_data_sets_have_an_interval_only_with_the_start_as_replicate():
    runs = RUNS.query("data == 55")
    refusal(REPEAT, runs, **SEEDED)
    assert np.isnan(lead(runs, **PAIRED).low)
    cured = lead(runs, scenario_groups="scenario", replicate="start")
    assert cured.low < cured.value == 0 < cured.high  # The mean of 1 and -1.


@pytest.mark.slow
@pytest.mark.no_cover
@pytest.mark.parametrize("plan", random_starts.PLANS, ids=str)
def test_the_lead_is_covered_unless_the_start_is_in_replicate(plan):
    design = random_starts.Design(*plan, seeds=20, dependence=0.8)
    assert random_starts.cover(design, random_starts.ADVISED, STUDIES) >= 0.93
    assert random_starts.cover(design, random_starts.TEMPTING, STUDIES) < 0.85


def test_a_real_lead_is_still_shown():
    runs = equal_methods(np.random.default_rng(0), hard_share=0.8)
    runs.loc[runs.method == "new", "selected_rank"] = 2
    assert lead(runs, replicate="data", pair_by="start").low > 0


def test_one_methods_starts_need_no_count_and_get_the_error_of_their_data_sets():
    runs = equal_methods(np.random.default_rng(0), hard_share=0.8)
    table = compare(runs, by="method", replicate="data")
    for method, own in runs.groupby("method"):
        rates = (own.selected_rank == 2).groupby(own.data).mean()
        estimate = table[method]["exact_rate"]
        assert (estimate.value, estimate.se) == pytest.approx((rates.mean(), rates.sem()))
        assert estimate.se > 1.5 * summarize(own)["exact_rate"].se


@pytest.mark.slow
def test_on_fixed_data_sets_the_start_is_the_replicate_and_the_interval_is_for_those_data():
    runs = plan(method=["new", "old"], data=["a", "b"], start=range(30))
    chance = np.repeat([0.9, 0.6, 0.5, 0.7], 30)  # Of being right. The true lead is 0.15.
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(STUDIES):
        runs["selected_rank"] = 2 + (rng.random(len(runs)) > chance)
        estimate = lead(runs, scenario_groups="data", replicate="start")
        covered.append(estimate.low <= 0.15 <= estimate.high)
    assert np.mean(covered) > 0.93  # 95%, less two standard errors of this simulation.
