"""The advice on runs that are related, as random starts on one data set are, done in pandas."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from rank_scorer import compare, difference, summarize

REPEAT = (
    "If two ids spell one number, as '1e2' and '100' do, rename one. Pass one setting of the "
    "method at a time, and name each factor of the data in scenario_groups. Random starts, "
    "resamples and draws from one random model are related: count them 1, 2, ... within each "
    "method, scenario and seed of the data, and name that count in scenario_groups. Add a field to "
    "replicate only to tell independent data sets apart. Read help(compare) before you delete a run"
)
STUDIES = 400


def plan(**levels):
    return pd.DataFrame(product(*levels.values()), columns=list(levels)).assign(true_rank=2)


def lead(runs, **options):
    new = runs[runs.method == "new"]
    old = runs[runs.method == "old"]
    return difference(new, old, metrics=["exact_rate"], **options)["exact_rate"]


def shows_a_lead(runs, **options):
    estimate = lead(runs, **options)
    return not estimate.low <= 0 <= estimate.high


def equal_methods(rng, hard_share):
    """Draw five starts on each of 20 data sets. Both methods are right half the time.

    `hard_share` is the share of a start's luck that comes from how its data set suits the method.
    """
    runs = plan(method=["new", "old"], data=range(20), start=range(5))
    of_data = rng.normal(scale=hard_share**0.5, size=40).repeat(5)
    of_start = rng.normal(scale=(1 - hard_share) ** 0.5, size=200)
    return runs.assign(selected_rank=2 + (of_data + of_start > 0))


@pytest.mark.parametrize("own_seeds", ["shared", "all different"])
def test_starts_that_always_agree_add_no_evidence_once_they_are_counted(own_seeds):
    runs = plan(method=["new", "old"], scenario=["weak", "strong"], data=range(20), start=range(5))
    runs["selected_rank"] = 2 + ((runs.method == "old") & (runs.data < 2))
    if own_seeds == "all different":
        runs["start"] = runs.index
    runs = runs.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match=f"{re.escape(REPEAT)}$"):
        lead(runs, scenario_groups="scenario", replicate="data")

    runs["count"] = runs.groupby(["method", "scenario", "data"]).cumcount() + 1
    cured = lead(runs, scenario_groups=["scenario", "count"], replicate="data")
    one_start = lead(runs[runs["count"] == 1], scenario_groups="scenario", replicate="data")
    assert (cured.value, cured.n) == (0.1, 200)
    assert cured.se == pytest.approx(one_start.se)
    assert cured.low < 0
    assert lead(runs, scenario_groups="scenario", replicate=["data", "count"]).low > 0


@pytest.mark.slow
@pytest.mark.parametrize("hard_share", [0.8, 1])
def test_equal_methods_seldom_show_a_lead_unless_the_start_is_in_replicate(hard_share):
    rng = np.random.default_rng(0)
    studies = [equal_methods(rng, hard_share) for _ in range(STUDIES)]
    advised = [shows_a_lead(runs, replicate="data", scenario_groups="start") for runs in studies]
    tempting = [shows_a_lead(runs, replicate=["data", "start"]) for runs in studies]
    assert np.mean(advised) < 0.05
    assert np.mean(tempting) > 0.2


def test_a_real_lead_is_still_shown():
    runs = equal_methods(np.random.default_rng(0), hard_share=0.8)
    runs.loc[runs.method == "new", "selected_rank"] = 2
    assert lead(runs, replicate="data", scenario_groups="start").low > 0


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
