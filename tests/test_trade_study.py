"""The scorer inside the real trade-study."""

import math
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
import oracle
import pytest
import trade_study as ts
from processes import pip, run_python

from rank_scorer import RankSelectionScorer, Run, UndefinedMetricWarning, summarize

GRID = [{"threshold": 0.5}, {"threshold": 1.9}, {"threshold": 3.5}]
SCORER = RankSelectionScorer(scenario_groups="scenario", on_failure="penalize")


def observables(scorer):
    return [
        *(ts.Observable(name, ts.Direction.MAXIMIZE) for name in scorer.maximize),
        *(ts.Observable(name, ts.Direction.MINIMIZE) for name in scorer.minimize),
    ]


def simulate(config, rep):
    rng = Random(rep)
    runs = [(3, None, "signal")]
    for true, label in [(0, "null")] * 12 + [(3, "signal")] * 5:
        spectrum = [2 * (i < true) + 2 * rng.random() for i in range(5)]
        runs.append((true, sum(value > config["threshold"] for value in spectrum), label))
    return runs


class Batches:
    def __init__(self, budget=math.inf):
        self.calls, self.budget = 0, budget

    def generate(self, config, *, rep=0):
        if self.calls >= self.budget:
            raise InterruptedError
        self.calls += 1
        return None, [Run(*run) for run in simulate(config, rep)]


class OneRun:
    def generate(self, config, *, rep=0):
        return simulate(config, rep)[-1][:2]


def expected(config, rep, policy="penalize"):
    scores = oracle.scores(simulate(config, rep), policy, grouped=True)
    return [scores[observable.name] for observable in observables(SCORER)]


EXPECTED = [expected(config, rep) for config in GRID for rep in range(2)]


def sweep(world, scorer=SCORER, **options):
    return ts.run_grid(world, scorer, GRID, observables(scorer), n_reps=2, **options)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_run_grid(n_jobs):
    assert sweep(Batches(), n_jobs=n_jobs).scores.tolist() == EXPECTED


class Flaky:
    """Fails in 31 of every 100 calls, whatever the seed, and is otherwise right."""

    def __init__(self):
        self.fails = cycle(Random(0).sample([True] * 31 + [False] * 69, 100))

    def generate(self, config, *, rep=0):
        return 2, None if next(self.fails) else 2


@pytest.mark.parametrize(("policy", "rate"), [("raise", 1), ("penalize", 0.69)])
@pytest.mark.parametrize("how", ["retrying", "resuming"])
def test_running_a_trial_again_erases_failures_unless_they_are_scored(how, policy, rate, tmp_path):
    world = Flaky()
    scorer = RankSelectionScorer(on_failure=policy, metrics=["exact_rate"])
    options = {"max_retries": 20} if how == "retrying" else {"checkpoint_path": tmp_path / "ledger"}
    results = None
    for _ in range(1 if how == "retrying" else 100):
        with suppress(ValueError):
            results = ts.run_grid(world, scorer, [{}], observables(scorer), n_reps=100, **options)
            break
    assert results.aggregate_replicates().scores.item() == pytest.approx(rate)


def test_an_undefined_metric_is_not_silent():
    with pytest.warns(UndefinedMetricWarning, match="type_i_rate"):
        sweep(OneRun(), RankSelectionScorer(on_undefined="warn"))
    with pytest.raises(ValueError, match="type_i_rate is NaN"):
        sweep(OneRun(), RankSelectionScorer(), n_jobs=2)


def test_resuming_from_a_checkpoint(tmp_path):
    options = {"checkpoint_path": tmp_path / "ledger", "checkpoint_key": f"v1|{SCORER!r}"}
    with pytest.raises(InterruptedError):
        sweep(Batches(budget=4), **options)
    world = Batches()
    assert sweep(world, **options).scores.tolist() == EXPECTED
    assert world.calls == 2

    other = RankSelectionScorer(scenario_groups="scenario", on_failure="drop")
    with pytest.raises(ValueError, match=r"(?i)incompatible"):
        sweep(world, other, **{**options, "checkpoint_key": f"v1|{other!r}"})


def test_a_cache_is_reused_only_for_the_same_options(tmp_path):
    def cached(world, policy):
        scorer = RankSelectionScorer(scenario_groups="scenario", on_failure=policy)
        key = {"revision": f"v1|{scorer!r}", "replicate_namespace": "test", "fidelity": "full"}
        cache = ts.EvaluationCache(tmp_path / "cache", **key)
        return sweep(world, scorer, cache=cache).scores.tolist()

    assert cached(Batches(), "penalize") == cached(Batches(budget=0), "penalize") == EXPECTED
    assert cached(Batches(), "drop") == [expected(c, rep, "drop") for c in GRID for rep in (0, 1)]


@pytest.mark.parametrize("store", ["checkpoint", "cache"])
def test_what_was_keyed_on_the_default_of_0_7_resumes_under_warn(store, tmp_path):
    stored = (
        "RankSelectionScorer(scenario_groups='scenario', on_failure='penalize', "
        "fields=('true_rank', 'selected_rank'), metrics=None, on_undefined='warn')"
    )
    warning = replace(SCORER, on_undefined="warn")

    def run(world, scorer, key):
        options = {"checkpoint_path": tmp_path / "ledger", "checkpoint_key": key}
        if store == "cache":
            identity = {"revision": key, "replicate_namespace": "test", "fidelity": "full"}
            options = {"cache": ts.EvaluationCache(tmp_path / "cache", **identity)}
        return sweep(world, scorer, **options).scores.tolist()

    run(Batches(), warning, stored)
    with pytest.raises(InterruptedError if store == "cache" else ValueError):
        run(Batches(budget=0), SCORER, repr(SCORER))
    assert run(Batches(budget=0), warning, repr(warning)) == EXPECTED


def test_a_study_carries_the_best_design_forward():
    best = ts.top_k_pareto_filter(1, ["exact_rate", "mae"])
    phases = [ts.Phase("screen", GRID, filter_fn=best), ts.Phase("refine", "carry", n_reps=3)]
    study = ts.Study(Batches(), SCORER, observables(SCORER), phases)
    study.run()
    assert study.results("refine").configs == [GRID[1]] * 3
    assert study.results("refine").scores.tolist() == [expected(GRID[1], rep) for rep in range(3)]


def test_run_adaptive():
    factors = [ts.Factor("threshold", ts.FactorType.CONTINUOUS, bounds=(0.0, 4.0))]
    results = ts.run_adaptive(Batches(), SCORER, factors, observables(SCORER), n_trials=12)
    assert len(results.configs) == 12
    assert results.scores.tolist() == [expected(config, 0) for config in results.configs]


class Scripted:
    """Gives each design's (true, selected) in turn, one per replicate."""

    def __init__(self, **runs):
        self.runs = runs
        self.grid = [{"design": name} for name in runs]

    def generate(self, config, *, rep=0):
        return self.runs[config["design"]][rep]


def test_a_studys_front_ranks_single_replicates():
    world = Scripted(lucky=[(2, 2), (2, 9)], steady=[(2, 3), (2, 3)])
    scorer = RankSelectionScorer(metrics=["mae"])
    study = ts.Study(world, scorer, observables(scorer), [ts.Phase("all", world.grid, n_reps=2)])
    study.run()
    results = study.results("all")
    assert [results.configs[i]["design"] for i in study.front("all")] == ["lucky"]
    means = results.aggregate_replicates()
    front = ts.extract_front(means.scores, [ts.Direction.MINIMIZE])
    assert [means.configs[i]["design"] for i in front] == ["steady"]


def test_two_clean_runs_pass_a_confident_constraint_but_not_our_bound():
    world, scorer = Scripted(clean=[(0, 0)] * 2), RankSelectionScorer(metrics=["type_i_rate"])
    results = ts.run_grid(world, scorer, world.grid, observables(scorer), n_reps=2)
    limit = ts.Constraint("limit", "type_i_rate", "<=", 0.001, confidence=0.99)
    assert results.aggregate_replicates().feasible([limit]).all()
    assert summarize(world.runs["clean"])["type_i_rate"].high > 0.5


@pytest.mark.parametrize(("policy", "score"), [("drop", 1), ("penalize", 0.25)])
def test_run_adaptive_forgives_dropped_failures(policy, score):
    world = Scripted(flaky=[(2, 2), (2, None), (2, None), (2, None)])
    scorer = RankSelectionScorer(on_failure=policy, metrics=["exact_rate"], on_undefined="nan")
    factors = [ts.Factor("design", ts.FactorType.CATEGORICAL, levels=["flaky"])]
    results = ts.run_adaptive(world, scorer, factors, observables(scorer), n_trials=1, n_reps=4)
    assert results.scores.tolist() == [[score]]


def test_penalizing_does_not_stop_run_adaptive_forgiving_failures_on_mae():
    world = Scripted(flaky=[(2, 2), (2, None), (2, None), (2, None)])
    scorer = RankSelectionScorer(on_failure="penalize", metrics=["mae"], on_undefined="nan")
    factors = [ts.Factor("design", ts.FactorType.CATEGORICAL, levels=["flaky"])]
    results = ts.run_adaptive(world, scorer, factors, observables(scorer), n_trials=1, n_reps=4)
    assert results.scores.tolist() == [[0]]


@pytest.mark.parametrize(
    ("metrics", "winner"), [(["mae", "failure_rate"], "flaky"), (["exact_rate"], "steady")]
)
def test_only_a_penalized_rate_keeps_a_failing_method_from_being_recommended(metrics, winner):
    world = Scripted(flaky=[(2, 2), *[(2, None)] * 3], steady=[(2, 3), *[(2, 2)] * 3])
    scorer = RankSelectionScorer(on_failure="penalize", metrics=metrics, on_undefined="nan")
    factors = [ts.Factor("design", ts.FactorType.CATEGORICAL, levels=list(world.runs))]
    options = {"primary": metrics[0], "n_trials": 8, "n_reps": 4}
    best = ts.recommend_per_regime(
        {"only": {}}, lambda regime: world, scorer, factors, observables(scorer), **options
    )
    assert best == {"only": {"design": winner}}


@pytest.mark.filterwarnings("ignore:The value nan is not acceptable")
def test_an_observable_that_is_not_scored_is_nan_or_empties_the_table():
    unscored = [ts.Observable("seconds", ts.Direction.MINIMIZE)]
    assert math.isnan(ts.run_grid(Batches(), SCORER, GRID[:1], unscored).scores.item())
    factors = [ts.Factor("threshold", ts.FactorType.CONTINUOUS, bounds=(0.0, 4.0))]
    assert ts.run_adaptive(Batches(), SCORER, factors, unscored, n_trials=3).configs == []


@pytest.mark.parametrize("direction", ["minimize", "maximize"])
def test_any_string_is_minimised_by_fronts_and_maximised_by_run_adaptive(direction):
    assert ts.extract_front(np.array([[0.0], [9.0]]), [direction]).tolist() == [0]

    def search(direction):
        names = ["threshold", "idle"]  # With one factor, the search is purely random.
        factors = [ts.Factor(name, ts.FactorType.CONTINUOUS, bounds=(0.0, 4.0)) for name in names]
        scorer, wanted = RankSelectionScorer(metrics=["mae"]), [ts.Observable("mae", direction)]
        return ts.run_adaptive(OneRun(), scorer, factors, wanted, n_trials=70).configs

    assert search(direction) == search(ts.Direction.MAXIMIZE) != search(ts.Direction.MINIMIZE)


def test_run_adaptive_ignores_the_direction_with_a_single_factor():
    def search(direction):
        factors = [ts.Factor("threshold", ts.FactorType.CONTINUOUS, bounds=(0.0, 4.0))]
        scorer, wanted = RankSelectionScorer(metrics=["mae"]), [ts.Observable("mae", direction)]
        return ts.run_adaptive(OneRun(), scorer, factors, wanted, n_trials=70).configs

    assert search(ts.Direction.MAXIMIZE) == search(ts.Direction.MINIMIZE)


def test_run_adaptive_ignores_the_direction_for_its_first_fifty_trials():
    def search(direction):
        names = ["threshold", "idle"]
        factors = [ts.Factor(name, ts.FactorType.CONTINUOUS, bounds=(0.0, 4.0)) for name in names]
        scorer, wanted = RankSelectionScorer(metrics=["mae"]), [ts.Observable("mae", direction)]
        return ts.run_adaptive(OneRun(), scorer, factors, wanted, n_trials=55).configs

    up, down = search(ts.Direction.MAXIMIZE), search(ts.Direction.MINIMIZE)
    assert (up[:50] == down[:50], up[50:] == down[50:]) == (True, False)


@dataclass
class Offset:
    offset: int

    def generate(self, config, *, rep=0):
        return 3, 3 + self.offset


def test_nan_spoils_a_front_and_the_errors_list_of_metrics_mends_it():
    class Shifted:
        def generate(self, config, *, rep=0):
            return 3, [3 + config["shift"], 3]

    def front(scorer):
        grid = [{"shift": shift} for shift in (4, 2, 0, -1, -3)]
        results = ts.run_grid(Shifted(), scorer, grid, observables(scorer))
        return ts.extract_front(results.scores, [o.direction for o in observables(scorer)]).tolist()

    assert front(RankSelectionScorer(on_undefined="nan")) != [2]
    with pytest.raises(ValueError, match="type_i_rate is NaN") as caught:
        front(RankSelectionScorer())
    cured = eval(f"RankSelectionScorer({re.search('metrics=.*]', str(caught.value))[0]})")
    assert front(cured) == [2]
    factors = [ts.Factor("shift", ts.FactorType.CATEGORICAL, levels=[0, 2])]
    assert (
        len(ts.run_adaptive(Shifted(), cured, factors, observables(cured), n_trials=4).configs) == 4
    )


SELECTORS = {"zero": lambda true: 0, "right": lambda true: true, "over": lambda true: true + 1}


class Ranks:
    """A trial has a run of each true rank: those of its config, or else all three."""

    def __init__(self, labelled=False):
        self.labelled = labelled

    def generate(self, config, *, rep=0):
        true = [config["rank"]] if "rank" in config else [0, 1, 3]
        selected = [SELECTORS[config["method"]](rank) for rank in true]
        return {"true_rank": true, "rank": true} if self.labelled else true, selected


def front_of(world, scorer, ranks=()):
    factors = [{"rank": rank} for rank in ranks] or [{}]
    grid = [{"method": method, **factor} for method in SELECTORS for factor in factors]
    results = ts.run_grid(world, scorer, grid, observables(scorer))
    front = ts.extract_front(results.scores, [o.direction for o in observables(scorer)])
    return {grid[i]["method"] for i in front}


def test_a_grid_over_true_ranks_is_first_told_the_cure_that_gives_the_right_front():
    first = (
        r"wrong design\. Put runs of every scenario in each trial, .* Only if no trial of the sw"
    )
    with pytest.raises(ValueError, match=first):
        front_of(Ranks(), RankSelectionScorer(), [0, 1, 3])
    assert front_of(Ranks(), RankSelectionScorer()) == {"right"}
    # The list, against its condition, would let a method reach the front on null data alone.
    assert "zero" in front_of(Ranks(), RankSelectionScorer(metrics=["exact_rate"]), [0, 1, 3])


def test_power_or_type_i_alone_is_won_by_a_method_that_ignores_the_data():
    def best(*metrics):
        return front_of(Ranks(), RankSelectionScorer(metrics=metrics))

    assert "over" in best("power_rate")
    assert "zero" in best("type_i_rate")
    assert best("exact_rate") == best("power_rate", "type_i_rate") == {"right"}


def test_a_label_that_is_only_in_config_is_told_to_come_from_generate():
    scorer = RankSelectionScorer(scenario_groups="rank")
    with pytest.raises(ValueError, match=r"generate\(\) must return the label\. Put runs of every"):
        front_of(Ranks(), scorer, [0, 1, 3])
    assert front_of(Ranks(labelled=True), scorer) == {"right"}


def test_a_grid_of_null_and_signal_trials_is_read_under_nan():
    world = Scripted(null=[(0, 0), (0, 1)], signal=[(2, 2), (2, 2)])
    scorer = RankSelectionScorer(metrics=["power_rate", "type_i_rate"], on_undefined="nan")
    results = ts.run_grid(world, scorer, world.grid, observables(scorer), n_reps=2)
    np.testing.assert_equal(results.aggregate_replicates().scores, [[np.nan, 0.5], [1, np.nan]])


def test_a_simulators_fields_must_be_in_the_checkpoint_key(tmp_path):
    def run(offset, folder, key):
        scorer = RankSelectionScorer(metrics=["mae"])
        world, phases = Offset(offset), [ts.Phase("all", GRID[:1])]
        study = ts.Study(world, scorer, observables(scorer), phases, checkpoint_key=key(world))
        study.run(checkpoint_dir=tmp_path / folder)
        return study.results("all").scores.item()

    assert run(0, "a", lambda world: "v1") == run(5, "a", lambda world: "v1") == 0  # Stale.
    run(0, "b", repr)
    with pytest.raises(ValueError, match="incompatible"):
        run(5, "b", repr)
    assert run(5, "c", repr) == 5


def test_the_warning_is_shown_only_for_the_first_sweep():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for _ in range(2):
            sweep(OneRun(), RankSelectionScorer(on_undefined="warn"))
    assert [warning.category for warning in caught] == [UndefinedMetricWarning]


def test_a_phases_own_scorer_must_be_in_the_checkpoint_key(tmp_path):
    def run(policy, folder, key):
        own = RankSelectionScorer(scenario_groups="scenario", on_failure=policy)
        phases = [ts.Phase("all", GRID[1:2], scorer=own)]
        study = ts.Study(Batches(), SCORER, observables(SCORER), phases, checkpoint_key=key(own))
        study.run(checkpoint_dir=tmp_path / folder)
        return study.results("all").scores.tolist()

    assert run("drop", "a", lambda own: "v1") == run("penalize", "a", lambda own: "v1")  # Stale.
    run("drop", "b", repr)
    with pytest.raises(ValueError, match="incompatible"):
        run("penalize", "b", repr)


def test_one_run_trials_average_to_the_pooled_scores():
    scorer = RankSelectionScorer(metrics=["exact_rate", "power_rate", "mae"])
    results = ts.run_grid(OneRun(), scorer, GRID, observables(scorer), n_reps=16)
    for config, row in zip(GRID, results.aggregate_replicates().scores.tolist(), strict=True):
        pooled = oracle.scores([simulate(config, rep)[-1] for rep in range(16)])
        assert row == [pooled[name] for name in scorer.metrics]


@pytest.mark.slow
def test_run_grid_on_the_oldest_release(tmp_path):
    pip("install", "--no-deps", "--target", tmp_path, "trade-study==0.1.0")
    code = """if True:
        import trade_study, test_trade_study as here
        scorer = here.SCORER
        results = trade_study.run_grid(here.Batches(), scorer, here.GRID, here.observables(scorer))
        print(trade_study.__file__, results.scores.tolist())
    """
    output = run_python("-c", code, cwd=Path(__file__).parent, PYTHONPATH=str(tmp_path))
    assert output == f"{tmp_path / 'trade_study' / '__init__.py'} {EXPECTED[::2]}"
