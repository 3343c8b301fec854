"""`pair_by` pairs the several runs of one scenario and replicate, and does nothing else."""

import re
import statistics
from collections import namedtuple
from functools import partial
from itertools import product
from random import Random

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pytest
import textbook
from forms import CONTAINERS
from oracle import METRICS, POLICIES
from shared_bars import assert_matches

from rank_scorer import RankSelectionScorer, compare, difference, score_runs, summarize

Row = namedtuple("Row", "true_rank selected_rank scenario seed start")
OPTIONS = {"scenario_groups": "scenario", "replicate": "seed", "pair_by": "start"}
GOOD = [Row(2, 2 + start, *labels, start) for *labels, start in product("ab", (7, 8), (1, 2))]
FRAME = pd.DataFrame(GOOD)


def rivals(rng, failures):
    """Return two methods' runs, in one order. Scenarios differ in their seeds and their starts."""
    rows = []
    for scenario in ("null", "weak", "é"):
        starts = rng.choice([1, 2, 10])
        for seed in rng.sample(range(9), rng.randint(2, 6)):
            true = rng.choice([0, 2, 2])
            rows += [Row(true, None, scenario, seed, start) for start in range(1, starts + 1)]
    answers = [0, 1, 2, 2, 5, None] if failures else [0, 1, 2, 2, 5]
    return ([row._replace(selected_rank=rng.choice(answers)) for row in rows] for _ in range(2))


def exact_values(runs, baseline, policy):
    values = {}
    for name in METRICS:
        batches = ([row[:3] for row in batch] for batch in (runs, baseline))
        parts = oracle.paired_samples(name, *batches, policy, grouped=True)
        is_defined = parts and all(parts)
        values[name] = float(oracle.mean(list(map(oracle.mean, parts))) if is_defined else "nan")
    return oracle.exactly(values)


def refused(message, kind=ValueError):
    return pytest.raises(kind, match=f"^{re.escape(message)}$")


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("ours", CONTAINERS)
def test_shuffled_rows_in_any_two_containers_give_the_exact_fractions(ours, policy):
    for theirs in CONTAINERS:
        rng = Random(ours + theirs + policy)
        runs, baseline = rivals(rng, policy != "raise")
        left = CONTAINERS[ours](rng.sample(runs, len(runs)))
        right = CONTAINERS[theirs](rng.sample(baseline, len(runs)))
        gap = difference(left, right, on_failure=policy, metrics=METRICS, **OPTIONS)
        values = {name: estimate.value for name, estimate in gap.items()}
        assert oracle.exactly(values) == exact_values(runs, baseline, policy)


@pytest.mark.parametrize("policy", POLICIES)
def test_intervals_and_scenarios_come_from_the_scenario_and_the_replicate(policy):
    z = statistics.NormalDist().inv_cdf(0.975)
    for seed in range(20):
        runs, baseline = rivals(Random(seed), policy != "raise")
        gap = difference(runs, baseline[::-1], on_failure=policy, **OPTIONS)
        assert_matches(gap, textbook.paired_bar, policy, z, runs, baseline)
        assert list(gap.scenarios) == ["null", "weak", "é"]
        for label, own in gap.scenarios.items():
            batches = ([row for row in rows if row.scenario == label] for rows in (runs, baseline))
            assert_matches(own, textbook.paired_bar, policy, z, *batches)


def test_with_one_run_for_each_replicate_it_changes_nothing():
    runs = [row for row in GOOD if row.start == 1]
    baseline = [row._replace(selected_rank=row.seed) for row in runs]
    assert difference(runs, baseline, **OPTIONS) == difference(
        runs, baseline, scenario_groups="scenario", replicate="seed"
    )


@pytest.mark.parametrize("make", [list, iter, np.array, pd.Series, pl.Series])
def test_it_takes_the_forms_of_replicate(make):
    runs, baseline = rivals(Random(1), failures=False)
    named = difference(runs, baseline, **OPTIONS)
    columns = {option: [getattr(row, name) for row in runs] for option, name in OPTIONS.items()}
    listed = {option: make(column) for option, column in columns.items()}
    assert difference(runs, baseline, **listed) == named
    assert difference(runs, baseline[::-1], **OPTIONS | {"pair_by": ["seed", "start"]}) == named


@pytest.mark.parametrize("spell", [str, " {}.0".format, "{:.2e}".format, float, np.uint8])
def test_its_labels_are_read_as_seeds_are(spell):
    saved = [row._replace(start=spell(row.start)) for row in GOOD]
    assert difference(GOOD, saved[::-1], **OPTIONS) == difference(GOOD, GOOD, **OPTIONS)


def test_it_needs_replicate_and_says_so_before_it_reads_a_run():
    runs = iter(GOOD)
    message = "pair_by needs replicate, which names the seed that drew each run's data"
    with refused(message, TypeError):
        difference(runs, GOOD, scenario_groups="scenario", pair_by=["seed", "start"])
    assert difference(runs, GOOD, **OPTIONS)["mae"].n == 8


@pytest.mark.parametrize(
    "call",
    [
        partial(score_runs, GOOD),
        partial(summarize, GOOD, replicate="seed"),
        partial(compare, GOOD, by="scenario", replicate="seed"),
        RankSelectionScorer,
    ],
)
def test_no_other_function_takes_it(call):
    with pytest.raises(TypeError, match="unexpected keyword argument 'pair_by'"):
        call(pair_by="start")


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"start": 3}, "replicate 8 with pair_by 3 in scenario 'b' of {} has no partner"),
        ({"start": "1"}, "^in {}: run 7 repeats replicate 8 with pair_by 1 in scenario 'b'"),
        ({"true_rank": 3}, "^replicate 8 with pair_by 2 in scenario 'b' has the true .* 3 in {}"),
        ({"start": None}, "^in {}: run 7: pair_by label None is missing.* the failed runs$"),
    ],
    ids=["no partner", "repeated", "true ranks", "missing"],
)
def test_an_error_names_the_batch_and_every_label(last, message):
    bad = [*GOOD[:-1], GOOD[-1]._replace(**last)]
    with pytest.raises(ValueError, match=message.format("runs")):
        difference(bad, GOOD, **OPTIONS)
    with pytest.raises(ValueError, match=message.format("baseline")):
        difference(GOOD, bad, **OPTIONS)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(("lost", "short", "full"), [(4, 7, 8), (7, 8, 7)])
def test_the_replicates_of_a_scenario_need_equally_many_runs(lost, short, full, policy):
    runs = GOOD[:lost] + GOOD[lost + 1 :]
    with refused(
        f"replicate {short} has fewer runs than {full} in scenario 'b': 1 against 2, so it would "
        "have less weight. Name each factor of the data in scenario_groups, and not in pair_by. If "
        "runs are missing or repeated, read help(compare) before you add or delete any. If the "
        "plan itself was uneven, read help(difference)"
    ):
        difference(runs, runs, on_failure=policy, **OPTIONS)


EVEN = {
    "fewer starts in one scenario": FRAME.query("scenario == 'a' or start == 1"),
    "fewer seeds in one scenario": FRAME.query("scenario == 'a' or seed == 7"),
    "other labels in each replicate": FRAME.assign(start=FRAME.index),
    "a failed start": FRAME.assign(selected_rank=FRAME.selected_rank.mask(FRAME.index == 0)),
}


@pytest.mark.parametrize("runs", EVEN.values(), ids=EVEN)
def test_what_is_even_within_each_scenario_is_scored(runs):
    gap = difference(runs, runs[::-1], on_failure="drop", **OPTIONS)["mae"]
    assert (gap.value, gap.n) == (0, runs.selected_rank.count())


def test_a_scenario_in_two_spellings_is_not_taken_for_an_uneven_one():
    runs = [GOOD[0]._replace(scenario="A"), *GOOD[1:]]
    with pytest.raises(ValueError, match="look alike"):
        difference(runs, runs, **OPTIONS)


@pytest.mark.parametrize("option", OPTIONS)
def test_a_column_of_one_batch_is_told_to_be_a_name(option):
    name = OPTIONS[option]
    with pytest.raises(ValueError, match=f"^in runs: {option} is the column .* {option}='{name}'"):
        difference(FRAME, FRAME[::-1], **OPTIONS | {option: FRAME[name]})
    assert difference(FRAME, FRAME[::-1], **OPTIONS)["mae"].se == 0


@pytest.mark.parametrize("listed", [*([option] for option in OPTIONS), [*OPTIONS][:2]], ids=str)
def test_a_label_per_run_is_refused_beside_a_name_that_pairs_in_any_order(listed):
    def with_lists(*options):
        return OPTIONS | {option: list(FRAME[OPTIONS[option]]) for option in options}

    with refused(
        f"in runs: {min(listed)} is a label per run, which would label both batches by position. "
        "To pair their runs in any order, make the labels a field of both, and give its name. Only "
        "if both are in one order, give replicate as a list, and pair_by and any other column of "
        "labels too"
    ):
        difference(GOOD, GOOD[::-1], **with_lists(*listed))
    in_any_order = difference(GOOD, GOOD[::-1], **OPTIONS)
    assert difference(GOOD, GOOD, **with_lists(*listed, "replicate", "pair_by")) == in_any_order


def test_listed_labels_need_frames_in_one_order():
    listed = {option: list(FRAME[name]) for option, name in OPTIONS.items()}
    with pytest.raises(ValueError, match="same keys in different orders"):
        difference(FRAME, FRAME[::-1], **listed)
    assert difference(FRAME, FRAME, **listed)["mae"].se == 0
    with pytest.raises(ValueError, match=r"^in runs: the indexes of selected and pair_by "):
        difference(FRAME, FRAME, **listed | {"pair_by": FRAME.start[::-1].rename(None)})
