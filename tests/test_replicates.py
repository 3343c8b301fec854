"""Runs that share their data: how `replicate` pairs them, and how it widens intervals."""

import math
import statistics
from collections import Counter, namedtuple
from dataclasses import astuple
from itertools import count
from random import Random

import numpy as np
import oracle
import pandas as pd
import pytest
import textbook
from forms import BARE, CONTAINERS, arguments
from oracle import METRICS, POLICIES, RATES, random_runs, spelt
from scipy import stats
from shared_bars import assert_matches
from simulation import shared_seeds

from rank_scorer import (
    RankSelectionScorer,
    compare,
    difference,
    score_runs,
    summarize,
)
from rank_scorer._report.replicates import student_quantile

Row = namedtuple("Row", "true_rank selected_rank scenario seed")
GROUPED = {"scenario_groups": "scenario", "replicate": "seed"}


def rivals(seed, failures):
    """Return two methods' runs on the same data sets, whose seeds restart in each scenario."""
    rng, runs, sizes = Random(seed), random_runs(seed, failures) * 3, Counter()
    rows = []
    for true, selected, label in runs:
        sizes[label] += rng.choice([1, 1, 2])
        rows.append(Row(true, selected, label, f"s{sizes[label]}"))
    return rows, [row._replace(selected_rank=rng.choice([row, *rows[:3]])[1]) for row in rows]


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("policy", POLICIES)
def test_every_figure_matches_the_method(policy):
    for seed in range(30):
        rng, confidence = Random(seed), [0.5, 0.95, 0.999][seed % 3]
        z = statistics.NormalDist().inv_cdf((1 + confidence) / 2)
        options = {"on_failure": policy, "confidence": confidence, "metrics": METRICS, **GROUPED}
        runs, baseline = rivals(seed, policy != "raise")
        gap = difference(runs, baseline, **options)
        assert_matches(gap, textbook.paired_bar, policy, z, runs, baseline)

        runs = [row._replace(seed=rng.randrange(2 + seed)) for row in runs]  # Some repeat.
        summary = summarize(runs, **options)
        assert_matches(summary, textbook.bar, policy, z, runs)
        for label, own in summary.scenarios.items():
            assert_matches(own, textbook.bar, policy, z, [r for r in runs if r.scenario == label])
        plain = score_runs(runs, scenario_groups="scenario", on_failure=policy, metrics=METRICS)
        assert oracle.exactly({m: summary[m].value for m in METRICS}) == oracle.exactly(plain)
        assert summarize(rng.sample(runs, len(runs)), **options) == summary


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("ours", CONTAINERS)
def test_any_order_in_any_two_containers_gives_the_aligned_result(ours, policy):
    for theirs, make in CONTAINERS.items():
        rng, options = Random(ours + theirs), {"on_failure": policy, **GROUPED}
        runs, baseline = rivals(ours + theirs, policy != "raise")
        aligned = difference(runs, baseline, **options)
        mixed, other = rng.sample(runs, len(runs)), rng.sample(baseline, len(runs))
        for left, right in [(mixed, baseline), (runs, other), (mixed, other)]:
            gap = difference(CONTAINERS[ours](left), make(right), **options)
            assert (gap, gap.scenarios) == (aligned, aligned.scenarios)
        by_position = difference(runs, baseline, on_failure=policy, scenario_groups="scenario")
        options["replicate"] = ["scenario", "seed"]
        assert difference(mixed, other, **options) == by_position


@pytest.mark.parametrize("form", BARE)
def test_replicates_may_be_given_one_per_run(form):
    runs = [(2, i % 3, "abcd"[i % 4]) for i in range(24)]
    positional, labels = arguments(form, runs)
    expected = summarize([Row(*run, run[2]) for run in runs], replicate="seed")
    assert summarize(*positional, replicate=labels) == expected


def test_one_shot_replicates_serve_both_batches():
    runs, baseline = [(2, 2), (2, 2), (2, 1)] * 2, [(2, 1), (2, 2), (2, 3)] * 2
    options = {"scenario_groups": "aaabbb", "replicate": "xyzxyz"}
    listed = difference(runs, baseline, **{name: list(x) for name, x in options.items()})
    assert difference(runs, baseline, **{name: iter(x) for name, x in options.items()}) == listed


def test_compare_widens_each_method_on_its_own():
    runs, baseline = rivals(3, failures=False)
    table = compare(runs + baseline, by=["a"] * len(runs) + ["b"] * len(runs), **GROUPED)
    for method, own in [("a", runs), ("b", baseline)]:
        assert spelt(table[method]) == spelt(summarize(own, **GROUPED))


def null_runs(errs, scenarios=6, seeds=20):
    return [Row(0, int(errs(h, r)), h, r) for h in range(scenarios) for r in range(seeds)]


def test_clean_runs_read_twice_get_the_bound_of_one_reading():
    runs = null_runs(lambda h, r: False, scenarios=1, seeds=40)
    once = summarize(runs)["type_i_rate"]
    twice = summarize(runs * 2, replicate="seed")["type_i_rate"]
    assert twice.high == pytest.approx(once.high) == pytest.approx(0.0876, abs=1e-4)


@pytest.mark.parametrize(("seeds", "bound"), [(20, 0.17), (100, 0.04)])
@pytest.mark.parametrize("scenarios", [2, 30])
def test_a_flawless_study_is_worth_its_seeds(scenarios, seeds, bound):
    runs = null_runs(lambda h, r: False, scenarios, seeds)
    assert summarize(runs, **GROUPED)["type_i_rate"].high == pytest.approx(bound, abs=0.005)
    gap = difference(runs, runs, **GROUPED)["type_i_rate"]
    assert -gap.low == gap.high == pytest.approx(bound, abs=0.01)


def test_a_few_errors_earn_no_better_bound_than_none():
    batches = [null_runs(lambda h, r, errors=errors: h == r < errors) for errors in range(6)]
    flawless, *others = (summarize(runs, **GROUPED) for runs in batches)
    for other in others:
        assert other["type_i_rate"].high >= flawless["type_i_rate"].high - 1e-12
        assert other["exact_rate"].low <= flawless["exact_rate"].low + 1e-12


def test_the_shared_error_keeps_its_precision_near_the_limit():
    runs = null_runs(lambda h, r: r % 3 + h % 2, seeds=7)
    raised = [row._replace(selected_rank=row.selected_rank + 10**9 - 3) for row in runs]
    assert summarize(raised, **GROUPED)["mae"].se == summarize(runs, **GROUPED)["mae"].se


def test_a_shard_read_twice_keeps_its_standard_error():
    shard = [Row(2, 2 - (i % 4 == 0), "a", i) for i in range(100)]
    once, twice = (summarize(runs, replicate="seed")["mae"] for runs in (shard, shard * 2))
    assert once == summarize(shard)["mae"]
    assert twice.se == pytest.approx(once.se)


def test_one_replicate_in_a_scenario_gives_no_interval():
    runs = [Row(2, 2, "a", 1), Row(2, 3, "a", 2), Row(2, 2, "b", 1), Row(2, 3, "b", 1)]
    summary = summarize(runs, metrics=["over_rate"], **GROUPED)
    assert repr(astuple(summary["over_rate"])) == "(0.5, nan, nan, nan, 4)"
    assert "only one replicate counts in scenario 'b'" in summary.notes[0]
    assert summary.scenarios["a"].notes == ()


@pytest.mark.parametrize("confidence", [1e-300, 0.95, math.nextafter(1, 0)])
def test_bounds_are_in_order_with_few_replicates(confidence):
    for seed in range(40):
        runs = [Row(*run, i % 2) for i, run in enumerate(random_runs(seed, False) * 3)]
        summary = summarize(runs, confidence=confidence, metrics=RATES, **GROUPED)
        for rate in (summary[name] for name in RATES if not math.isnan(summary[name].se)):
            assert 0 <= rate.low <= rate.value <= rate.high <= 1


def test_wallaces_t_is_near_scipys_and_errs_wide():
    z = statistics.NormalDist().inv_cdf(0.975)
    for df in (1, 1.5, 2, 3, 4, 4.5, 5, 10, 19, 100, 10**6):
        ratio = student_quantile(z, df) / stats.t.ppf(0.975, df)
        assert 0.99 < ratio < 1.01 if df >= 4 else ratio > 1


def test_wallaces_t_errs_narrow_below_ninety_percent():
    def least_ratio(confidence):
        tail = (1 + confidence) / 2
        z = statistics.NormalDist().inv_cdf(tail)
        return min(student_quantile(z, df) / stats.t.ppf(tail, df) for df in range(1, 60))

    assert 0.99 < least_ratio(0.8) < 0.9999 < least_ratio(0.9) < 1 < least_ratio(0.95)


@pytest.mark.parametrize(("scattered", "high"), [(0, 0.053), (7, 0.049)])
def test_a_few_scattered_errors_can_lower_the_upper_bound(scattered, high):
    errors = {(s, 0) for s in range(10)} | {(s, s + 1) for s in range(scattered)}
    runs = [Row(0, int((s, r) in errors), s, r) for s in range(10) for r in range(110)]
    assert round(summarize(runs, **GROUPED)["type_i_rate"].high, 3) == high


@pytest.mark.slow
@pytest.mark.no_cover
def test_shared_seeds_are_covered_only_with_the_option():
    design = shared_seeds.Design(dependence=0.9, replicates=20)
    without, given, _ = shared_seeds.measure(design, repeats=300)["a rate"]
    assert without < 0.8 < 0.92 <= given


@pytest.mark.slow
@pytest.mark.no_cover
@pytest.mark.parametrize("design", shared_seeds.rare_designs(20), ids=lambda design: design.remark)
def test_a_rate_is_covered_when_errors_are_rare(design):
    (rate, _, _), _ = shared_seeds.cover(design, "seed", repeats=200)
    assert rate >= shared_seeds.LEAST_COVERAGE


@pytest.mark.slow
@pytest.mark.no_cover
def test_random_conditions_are_covered_only_as_replicates():
    as_scenarios, as_replicates = shared_seeds.random_conditions(repeats=500)
    assert as_scenarios < 0.85 < 0.92 <= as_replicates


GOOD = [Row(2, 2, scenario, seed) for scenario in "ab" for seed in (7, 8)]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([*GOOD, Row(2, 2, "b", 9)], "^replicate 9 in scenario 'b' of {} has no partner.* help"),
        ([*GOOD, Row(2, 2, "c", 7)], "^replicate 7 in scenario 'c' of {} has no partner"),
        ([*GOOD, GOOD[0]], "^in {}: run 4 repeats replicate 7 in scenario 'a'.* scenario_groups"),
        ([*GOOD[:3], Row(2, 2, "b", "")], "^in {}: run 3: replicate label '' is missing"),
        ([*GOOD[:3], Row(3, 2, "b", 8)], "^replicate 8 in scenario 'b' .* 3 in {}.* same data"),
        ([row[:2] for row in GOOD], "^in {}: run 0: no field "),
    ],
    ids=["no partner", "no scenario", "repeated", "missing", "true ranks", "no field"],
)
def test_runs_that_cannot_be_paired(bad, message):
    with pytest.raises(ValueError, match=message.format("runs")):
        difference(bad, GOOD, **GROUPED)
    with pytest.raises(ValueError, match=message.format("baseline")):
        difference(GOOD, bad, **GROUPED)


def test_a_run_with_no_partner_is_shown_on_both_sides():
    runs = [row._replace(scenario=1 / 3) for row in GOOD[:2]]
    rounded = [row._replace(scenario=0.333) for row in runs]
    with pytest.raises(ValueError, match=r"333333 of runs .* 0.333 of baseline .* type and digits"):
        difference(runs, rounded, **GROUPED)


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize(
    "spell",
    [str, "{}.0".format, " {:04}.00 ".format, "{:.18e}".format, "{:.2E}".format, float, np.int16],
)
@pytest.mark.parametrize("replicate", ["seed", ["true_rank", "seed"]], ids=["whole", "a part"])
def test_a_seed_is_one_seed_however_it_was_saved(replicate, spell):
    runs = [Row(0, int(seed < 0), h, seed) for h in "abcd" for seed in range(-4, 26)]
    saved = [row._replace(seed=spell(row.seed)) for row in runs]
    options = {"scenario_groups": "scenario", "replicate": replicate}
    mixed = summarize(runs[:60] + saved[60:], **options)
    assert mixed == summarize(runs, **options)
    assert mixed["type_i_rate"].se == pytest.approx(math.sqrt(4 / 30 * 26 / 30 / 29))
    assert difference(runs, saved[::-1], **options) == difference(runs, runs, **options)


@pytest.mark.parametrize("spell", ["{}e3".format, "{}.0e3".format])
def test_round_seeds_with_a_bare_exponent_are_shared_with_those_in_memory(spell):
    runs = [Row(0, int(k < 4), h, 1000 * k) for h in "ab" for k in range(1, 10)]
    saved = [row._replace(seed=spell(row.seed // 1000)) for row in runs]
    mixed = summarize(runs[:9] + saved[9:], **GROUPED)
    assert mixed == summarize(runs, **GROUPED)
    assert mixed["type_i_rate"].se == pytest.approx(math.sqrt(1 / 3 * 2 / 3 / 8))


def test_fresh_runs_pair_with_a_baseline_in_a_file():
    runs, baseline = (
        [row._replace(seed=int(row.seed[1:])) for row in own] for own in rivals(1, False)
    )
    in_memory = difference(runs, baseline, **GROUPED)
    assert difference(pd.DataFrame(runs), CONTAINERS["CSV"](baseline[::-1]), **GROUPED) == in_memory


@pytest.mark.parametrize(
    ("seeds", "is_one"),
    [
        *[((2**64 + 1, f"{2**64 + 1}.0"), True), ((10**400, "1" + "0" * 400), True)],
        *[(((1, (2, "a")), ("1", ("2", "a"))), True), (("1.1", "1.10"), False)],
        *[(("0e12", "0e34"), False), ((str(2**53), str(2**53 + 1)), False), ((10, "1_0"), False)],
        *[((f"{2**53}.0", f"{2**53 + 1}.0"), False), ((3, "٣"), False), (("a", "A"), False)],
        *[(("1" * 5000, "2" * 5000), False), (("07", "7"), True)],
        *[((100_000, "1e+05"), True), ((12_000_000, "1.2e+07"), True), ((1000, "1E3"), False)],
        *[((10, "1e+1"), False), ((10, "1e01"), False), ((1, "1.5e+00"), False)],
        *[((2**53 + 1, "9.007199254740993000e+15"), True), (("1.5e+00", "1.50e+00"), False)],
        *[((2000, "2e3"), True), ((10**6, "1.0e6"), True), ((-25, "-2.5e1"), True)],
        *[((7, "7e0"), True), ((12 * 10**18, "1.2e19"), True), ((120_000, "12e4"), False)],
        *[((0, "0e12"), False), ((500, "0.5e3"), False), (("1.25e1", "1.250e1"), False)],
    ],
    ids=count(),
)
def test_only_a_whole_number_as_programs_save_one_is_a_number(seeds, is_one):
    assert math.isnan(summarize(2, [2, 3], replicate=seeds)["mae"].se) == is_one


def test_the_labels_of_scenarios_and_methods_stay_text():
    table = compare(2, [2, 3], by=["7"] * 2, scenario_groups=["50"] * 2, replicate=["7", "50"])
    assert list(table["7"].scenarios) == ["50"]


def test_only_a_batchs_own_columns_must_be_in_step():
    frame = pd.DataFrame(GOOD[:2])
    assert difference(frame, frame[::-1], replicate="seed")["mae"].n == 2
    with pytest.raises(ValueError, match=r"^in baseline: the indexes of .* replicate "):
        difference(frame, frame[::-1], replicate=frame["seed"].rename(None))


def test_plain_scores_do_not_take_it():
    with pytest.raises(TypeError, match="replicate"):
        score_runs(GOOD, replicate="seed")
    with pytest.raises(TypeError, match="replicate"):
        RankSelectionScorer(replicate="seed")
