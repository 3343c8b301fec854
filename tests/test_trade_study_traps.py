"""Defaults and shortcuts of the real trade-study that name the wrong design, and their cures."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
import trade_study as ts

from rank_scorer import RankSelectionScorer, score_runs

SCORER = RankSelectionScorer(metrics=["exact_rate"])
EXACT = [ts.Observable("exact_rate", ts.Direction.MAXIMIZE)]


class NearTheLimit:
    """Makes 25 type I errors in 20 trials of 25 null runs, and any that the config adds."""

    def generate(self, config, *, rep=0):
        errors = 2 if rep % 4 == 3 else 1
        if rep == 0:
            errors += config["more"]
        return 0, [1] * errors + [0] * (25 - errors)


def carried(kind, op, limit, *, rounded=False):
    """Return the numbers of added errors that a phase with a limit carries on."""
    scorer = RankSelectionScorer(metrics=["type_i_rate"])
    observables = [ts.Observable("type_i_rate", ts.Direction.MINIMIZE)]
    keep = ts.feasibility_filter([ts.Constraint("limit", "type_i_rate", op, limit)])

    def keep_rounded(means, observables):
        return keep(replace(means, scores=means.scores.round(10)), observables)

    levels = [-1, 0, 1]
    grid = [{"more": more} for more in levels] if kind == "grid" else "adaptive"
    screen = ts.Phase("screen", grid, keep_rounded if rounded else keep, n_trials=20, n_reps=20)
    factors = [ts.Factor("more", ts.FactorType.DISCRETE, levels=levels)]
    phases = [screen, ts.Phase("next", "carry")]
    study = ts.Study(NearTheLimit(), scorer, observables, phases, factors=factors)
    study.run()
    assert {config["more"] for config in study.results("screen").configs} == set(levels)
    return {config["more"] for config in study.results("next").configs}


@pytest.mark.parametrize("kind", ["grid", "adaptive"])
def test_a_rate_at_its_limit_passes_once_the_limit_allows_for_noise(kind):
    assert carried(kind, "<=", 0.05) == {-1}
    assert carried(kind, "<=", 0.05 + 1e-10) == {-1, 0}
    assert carried(kind, ">=", 0.05 - 1e-10) == {0, 1}


def test_rounding_does_not_reach_a_limit_on_adaptive_results():
    assert carried("grid", "<=", 0.05, rounded=True) == {-1, 0}
    assert carried("adaptive", "<=", 0.05, rounded=True) == {-1}


class Lucky:
    """One design is right only on the first replicate, and the other on all but that one."""

    def generate(self, config, *, rep=0):
        return 1, int((config["design"] == "lucky") == (rep == 0))


DESIGNS = [{"design": "lucky"}, {"design": "sound"}]
FACTORS = [ts.Factor("design", ts.FactorType.CATEGORICAL, levels=["lucky", "sound"])]


def in_a_phase(**options):
    study = ts.Study(Lucky(), SCORER, EXACT, [ts.Phase("all", DESIGNS, **options)])
    study.run()
    return study.results("all").aggregate_replicates()


RUNNERS = {
    "run_grid": lambda **o: ts.run_grid(
        Lucky(), SCORER, DESIGNS, EXACT, **o
    ).aggregate_replicates(),
    "run_adaptive": lambda **o: ts.run_adaptive(Lucky(), SCORER, FACTORS, EXACT, n_trials=8, **o),
    "Phase": in_a_phase,
}


@pytest.mark.parametrize("run", RUNNERS.values(), ids=RUNNERS)
def test_one_replicate_is_the_default_and_picks_the_lucky_design(run):
    winners = [table.configs[table.scores.argmax()] for table in (run(), run(n_reps=5))]
    assert winners == DESIGNS


def test_only_a_grids_results_can_be_aggregated():
    with pytest.raises(KeyError, match="design_point"):
        RUNNERS["run_adaptive"](n_reps=5).aggregate_replicates()


class Shifted:
    def generate(self, config, *, rep=0):
        return 3, [3] * (3 - config["misses"]) + [4] * config["misses"]

    def evaluate(self, config, budget):
        return score_runs(*self.generate(config), metrics=["exact_rate"])


SHIFTS = [{"misses": misses} for misses in range(3)]


@pytest.mark.parametrize(("options", "misses"), [({}, 2), ({"mode": "max"}, 0)])
def test_halving_and_hyperband_promote_the_worst_unless_told_to_maximise(options, misses):
    options = {"metric": "exact_rate", **options}
    halved = ts.run_successive_halving(SHIFTS, Shifted(), rungs=[1, 3], **options)
    banded = ts.run_hyperband(lambda bracket, n: SHIFTS[:n], Shifted(), max_budget=3, **options)
    for table in (halved, banded):
        rows = zip(table.configs, table.metadata, strict=True)
        assert [config for config, own in rows if own["promoted"]] == [{"misses": misses}]


@pytest.mark.parametrize(("options", "misses"), [({}, 2), ({"maximize": True}, 0)])
def test_paired_rank_puts_the_worst_first_unless_told_to_maximise(options, misses):
    results = ts.run_grid(Shifted(), SCORER, SHIFTS, EXACT, n_reps=3)
    first, _ = ts.paired_rank(results, "exact_rate", {"misses": 1}, **options)
    assert first.design_a == {"misses": misses}


class Above:
    def __init__(self, threshold):
        self.threshold = threshold

    def __call__(self, values):
        return np.sum(values > self.threshold)


@dataclass
class Least:
    def __call__(self, values):
        return min(values)


@dataclass
class Most:
    def __call__(self, values):
        return max(values)


class Selecting:
    def __init__(self, **selectors):
        self.selectors = selectors

    def generate(self, config, *, rep=0):
        select = config.get("select") or self.selectors[config["name"]]
        return 1, select(np.array([1, 3]))


# In each pair, the first selector is right and the second wrong.
SELECTORS = {
    "callable objects": [Above(2), Above(0)],
    "NumPy functions": [np.min, np.max],
    "defaults": [lambda values, place=place: values[place] for place in (0, 1)],
    "dataclasses": [Least(), Most()],
}


@pytest.mark.parametrize(("right", "wrong"), SELECTORS.values(), ids=SELECTORS)
def test_an_edited_grid_resumes_with_stale_scores_unless_it_holds_names(right, wrong, tmp_path):
    def score(ledger, **config):
        checkpoint = {"checkpoint_path": tmp_path / ledger, "checkpoint_key": f"v1|{SCORER!r}"}
        world = Selecting(right=right, wrong=wrong)
        return ts.run_grid(world, SCORER, [config], EXACT, **checkpoint).scores.item()

    assert score("fresh", select=wrong) == 0
    assert score("edited", select=right) == score("edited", select=wrong) == 1
    assert score("named", name="right") == 1
    with pytest.raises(ValueError, match=r"(?i)incompatible"):
        score("named", name="wrong")
