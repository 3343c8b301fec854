"""Differences between methods: paired on the same data, and between independent estimates."""

import math
import pickle
import re
import statistics
from dataclasses import astuple
from random import Random

import oracle
import pandas as pd
import pytest
import textbook
from forms import FORMS, LABELLED, arguments
from oracle import METRICS, POLICIES, random_runs

from rank_scorer import Estimate, Run, difference, summarize

BATCHES = [form for form in FORMS if len(arguments(form, [(1, 1, "a")] * 4)[0]) == 1]


def rivals(seed, failures=True):
    """Return two methods' runs on the same data. They agree about half the time."""
    rng, runs = Random(seed), random_runs(seed, failures) * 2
    answers = [selected for _, selected, _ in runs]
    return runs, [(t, rng.choice([s, rng.choice(answers)]), label) for t, s, label in runs]


def as_runs(*batches):
    return ([Run(*run) for run in batch] for batch in batches)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("grouped", [False, True])
def test_every_figure_matches_the_oracle(policy, grouped):
    for seed in range(60):
        batches = rivals(seed, failures=policy != "raise")
        confidence = [0.5, 0.95, 0.999][seed % 3]
        z = statistics.NormalDist().inv_cdf((1 + confidence) / 2)
        options = {"on_failure": policy, "scenario_groups": "scenario" if grouped else None}
        gap = difference(*as_runs(*batches), confidence=confidence, metrics=METRICS, **options)
        assert list(gap) == METRICS
        for name, estimate in gap.items():
            samples = oracle.paired_samples(name, *batches, policy, grouped)
            value, *bar, n = astuple(estimate)
            expected, wanted = math.nan, [math.nan] * 3
            if samples and all(samples):
                expected = float(oracle.mean(list(map(oracle.mean, samples))))
                wanted = textbook.paired_bar(name, samples, z)
            assert (repr(value), n) == (repr(expected), sum(map(len, samples)))
            assert bar == pytest.approx(wanted, rel=1e-9, abs=1e-12, nan_ok=True)
            causes = [note.split(" because ")[0] for note in gap.notes if "NaN" in note]
            assert sum(name in cause for cause in causes) == math.isnan(estimate.se)


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize("form", BATCHES)
def test_any_form_pairs_with_any_other(form):
    for seed in range(4):
        runs, baseline = rivals(f"{form} {seed}")
        other = Random(f"{form} {seed}").choice(list(LABELLED))
        (ours,), labels = arguments(form, runs)
        (theirs,), _ = arguments(other, baseline)
        if form not in LABELLED:
            labels = iter([label for *_, label in runs])  # Read once, they must serve both.
        gap = difference(ours, theirs, scenario_groups=labels, on_failure="drop")
        plain = difference(*as_runs(runs, baseline), scenario_groups="scenario", on_failure="drop")
        assert (gap, gap.scenarios) == (plain, plain.scenarios)


def test_each_scenario_is_a_difference_of_its_own():
    runs = {"k": [0, 0, 2, 2], "j": [0, 1, 2, 5], "n": [5, 5, 9, 9], "p": 1}
    options = {"fields": ("k", "j"), "metrics": ["mae"], "confidence": 0.8}
    gap = difference(runs, {**runs, "j": [0, 0, 1, 2]}, scenario_groups=["n", "p"], **options)
    assert gap.scenarios[9, 1] == difference([(2, 2), (2, 5)], [(2, 1), (2, 2)], **options)
    assert (gap["mae"].value, str(gap.scenarios)[:10]) == (0.75, "| n | p | ")
    assert pickle.loads(pickle.dumps(gap)) == gap


def test_dropping_pairs_is_not_one_summary_minus_the_other():
    runs, baseline = [(2, 2), (2, None)], [(2, 2), (2, 6)]
    ours, theirs = (summarize(batch, on_failure="drop")["mae"] for batch in (runs, baseline))
    assert (ours - theirs).value == -2
    assert difference(runs, baseline, on_failure="drop")["mae"].value == 0


def test_notes_count_the_pairs_left_out():
    runs, baseline = [(2, None), (2, 2), (2, 2), (0, 0)], [(2, 2), (2, 2), (2, 3), (0, None)]
    assert difference(runs, baseline, on_failure="penalize").notes == (
        "se is NaN for type_i_rate because only one pair counts. So there is no interval.",
        "2 pairs were left out of mae, over_rate, under_rate and bias because a run failed.",
    )
    assert difference(runs, baseline, on_failure="drop", metrics=["type_i_rate"]).notes == (
        "type_i_rate is NaN because every null pair has a failed run.",
        "1 pair was left out of type_i_rate because a run failed.",
    )


@pytest.mark.usefixtures("chunking")
@pytest.mark.parametrize(
    ("last", "other", "message"),
    [
        ([Run(1, 1, "a")], [], "baseline ends before run 14 of runs"),
        ([], [Run(1, 1, "a")], "runs ends before run 14 of baseline"),
        (
            [Run(1, 1, "a")],
            [Run(2, 1, "a")],
            "run 14 of runs has the true rank 1 in scenario 'a', "
            "but run 14 of baseline has the true rank 2 in scenario 'a'",
        ),
        (
            [Run(1, 1, 50)],
            [{"true_rank": "", "selected_rank": ""}, Run(1, 1, "60")],
            "run 14 of runs has the true rank 1 in scenario 50, "
            "but run 15 of baseline has the true rank 1 in scenario '60'",
        ),
    ],
)
def test_runs_that_do_not_pair_up(last, other, message):
    same = [Run(1, 1, "a")] * 14
    with pytest.raises(ValueError, match=f"^{message}. .*replicate="):
        difference(same + last, same + other, scenario_groups="scenario")


@pytest.mark.parametrize(
    ("kind", "bad", "message"),
    [
        (ValueError, [(1, 1), (1, -1)], "run 1: selected rank -1 is not a rank"),
        (ValueError, [(1, 1), (1, None)], "run 1: there is no selected rank"),
        (TypeError, [(1, 1), (1, True)], "run 1: selected rank True is not a rank"),
        (ValueError, {"true_rank": [1, 1]}, "no field 'selected_rank'"),
        (ValueError, [], "there are no runs"),
        (TypeError, 3, "3 is not a batch of runs"),
        (TypeError, {(1, 1), (1, 2)}, "a set of runs has no order"),
    ],
)
def test_an_error_names_its_batch(kind, bad, message):
    good = [(1, 1)] * 2
    with pytest.raises(kind, match=f"^in runs: {message}"):
        difference(bad, good)
    with pytest.raises(kind, match=f"^in baseline: {message}"):
        difference(good, bad)


def test_bare_columns_are_given_a_cure_that_works():
    wide = pd.DataFrame({"true_rank": 2, "horn": [2, 2], "kaiser": [3, 5]})
    with pytest.raises(
        TypeError, match=r"^in runs: run 0: .* as zip\(true, selected, strict=True\) "
    ):
        difference(wide.horn, wide.kaiser)
    with pytest.raises(ValueError, match=r"as zip\(true, selected, strict=True\)\."):
        difference(([2, 2], [2, 2]), [(2, 2)] * 2)
    batches = (zip(wide.true_rank, wide[name], strict=True) for name in ("horn", "kaiser"))
    assert difference(*batches)["mae"].value == -2


def test_the_zip_that_is_offered_does_not_hide_a_short_column():
    columns = {"true": [0, 0, 2], "selected": [0, 0]}
    with pytest.raises(ValueError, match="Pass columns") as caught:
        difference(tuple(columns.values()), [(0, 0), (0, 1)])
    (cure,) = re.findall(r"zip\(.*?\)", str(caught.value))
    with pytest.raises(ValueError, match=r"^zip\(\) argument 2 is shorter"):
        difference(eval(cure, columns), [(0, 0), (0, 1)])


def test_subtraction_is_right_only_over_the_same_scenarios():
    def rate(runs):
        return summarize(runs, scenario_groups="scenario")["exact_rate"]

    easy = [Run(2, 2, "easy")] * 4
    stored = easy + [Run(2, rank, "hard") for rank in (2, 1, 1, 1)]
    assert (rate(easy) - rate(stored)).value == 0.375
    assert (rate(easy) - rate(run for run in stored if run.scenario == "easy")).value == 0
    assert "Both must be over the same scenarios, which it cannot check" in Estimate.__doc__


def test_subtracting_estimates():
    a, b = Estimate(10, 3, 7, 15, 20), Estimate(4, 4, -8, 8, 30)
    assert a - b == Estimate(6, 5, 1, 19, 50)
    assert b - a == Estimate(-6, 5, -19, -1, 50)
    undefined = summarize(1, 1)["type_i_rate"]
    assert a - undefined == Estimate(math.nan, math.nan, math.nan, math.nan, 20)
    with pytest.raises(TypeError, match="unsupported operand"):
        a - 1
