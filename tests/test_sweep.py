"""The README's sweep is right as it is printed, and after a user's first edits."""

from dataclasses import dataclass

import numpy as np
import oracle
import pytest
from gates import replaced
from processes import pip, run_python, try_python
from recipes import LEAD, PAGES, README, SWEEP, SWEEP_OUTPUT, recipes
from trade_study import Phase, Study

EDITS = {
    "none": [],
    "another scenario": [('SCENARIOS = {"', 'SCENARIOS = {"faint": (6, 0.15), "')],
    "another null scenario": [('SCENARIOS = {"', 'SCENARIOS = {"null again": (0, 0), "')],
    "scenarios of different sizes": [("range(5)", "range(3 if rank else 12)")],
    "another method": [('    "mean":', '    "zero": lambda s: 0,\n    "mean":')],
    "more replicates": [("n_reps=20", "n_reps=50")],
    "one replicate": [("n_reps=20", "n_reps=1")],
    "workers": [("n_reps=20", "n_reps=20, n_jobs=2")],
}
SCORER = 'scorer = RankSelectionScorer(scenario_groups="scenario")\n'
OBSERVABLES = SWEEP[SWEEP.index("observables = ") : SWEEP.index("grid = ")]
(FOR_FAILURES,) = (code for code, _ in recipes(README) if "penalize" in code)
# Each is "median", but gives no rank on some hard data sets. No scenario has the rank 1.
QUITTERS = {
    "near its threshold": "np.any(abs(s / np.median(s) - 1.6) < 0.02)",
    "on whole scenarios of some trials": "np.any(abs(s / np.median(s) - 1.6) < 0.1)",
    "only where it would be wrong": "np.sum(s > 1.6 * np.median(s)) == 1",
}


def run(*edits, **names):
    """Run the sweep, with any names that its edits need, and return what it defines."""
    code = SWEEP
    for old, new in edits:
        code = replaced(old, new, code)
    namespace = {"__name__": "__main__", **names}
    exec(code, namespace)
    return namespace


def front_of(sweep):
    return [sweep["means"].configs[i]["method"] for i in sweep["front"]]


def adding_a_quitter(is_hard):
    quitter = f'"quitter": lambda s: None if {is_hard} else METHODS["median"](s),'
    return '"mean":', f'{quitter}\n    "mean":'


def runs_of(sweep, method, rep):
    runs, _ = sweep["Simulator"]().generate({"method": method}, rep=rep)
    return [(run.true_rank, run.selected_rank, run.scenario) for run in runs]


def data_of(sweep, method, rep):
    """List the largest singular value of each data set that a method is given."""
    seen = []
    sweep["METHODS"][method] = lambda s: seen.append(s[0]) or 0
    runs_of(sweep, method, rep)
    return seen


def test_no_other_page_shows_a_sweep():
    assert [code for page in PAGES for code, _ in recipes(page) if "run_grid" in code] == [SWEEP]


def test_the_front_is_median_alone_but_only_once_the_means_are_rounded():
    assert front_of(run()) == ["median"]
    assert front_of(run(("means.scores.round(10)", "means.scores"))) == ["mean", "median"]


@pytest.mark.parametrize("is_hard", QUITTERS.values(), ids=QUITTERS)
@pytest.mark.parametrize("old", [SCORER, SCORER + OBSERVABLES], ids=["scorer", "and observables"])
def test_the_block_for_failures_takes_a_quitter_off_the_front(old, is_hard):
    quitter = adding_a_quitter(is_hard)
    with pytest.raises(ValueError, match="give on_failure='penalize'"):
        run(quitter)
    assert front_of(run(quitter, (old, FOR_FAILURES))) == ["median"]


@pytest.mark.parametrize("is_hard", QUITTERS.values(), ids=QUITTERS)
def test_the_block_for_failures_is_right_after_the_sweep_as_in_a_notebook(is_hard):
    notebook = run()
    exec(f'METHODS["quitter"] = lambda s: None if {is_hard} else METHODS["median"](s)', notebook)
    exec(FOR_FAILURES, notebook)
    exec(SWEEP[SWEEP.index("grid = ") :], notebook)
    assert sorted(notebook["means"].observable_names) == sorted(notebook["metrics"])
    assert not np.isnan(notebook["means"].scores).any()
    assert front_of(notebook) == ["median"]


@pytest.mark.parametrize("metric", ["mae", "over_rate", "under_rate"])
def test_each_metric_that_leaves_failures_out_keeps_a_quitter_on_the_front(metric):
    scorer = replaced("metrics = [", f"metrics = [{metric!r}, ", FOR_FAILURES)
    quitter = adding_a_quitter(QUITTERS["near its threshold"])
    assert "quitter" in front_of(run(quitter, (SCORER, scorer)))


def test_the_simulator_can_be_called_as_the_protocol_says():
    simulator = run()["Simulator"]()
    assert simulator.generate({"method": "mean"}) == simulator.generate({"method": "mean"}, rep=0)


@pytest.mark.slow
def test_the_oldest_trade_study_that_the_readme_names_is_the_first_to_run_it(tmp_path):
    def on(version):
        pip("install", "--no-deps", "--target", tmp_path / version, f"trade-study=={version}")
        return f"import sys; sys.path.insert(0, {str(tmp_path / version)!r})\n{SWEEP}"

    assert " 0.3.0 or later" in README.read_text(encoding="utf-8")
    assert run_python("-c", on("0.3.0")) == SWEEP_OUTPUT.strip()
    assert "unexpected keyword argument 'n_reps'" in try_python("-c", on("0.2.0")).stderr


@pytest.mark.parametrize("edit", ["none", "scenarios of different sizes"])
def test_the_lead_is_that_of_fresh_runs_with_scenarios_counting_equally(edit):
    sweep = run(*EDITS[edit])
    exec(LEAD, sweep)
    fresh = range(10**6, 10**6 + 200)
    median, mean = (
        oracle.scores([run for rep in fresh for run in runs_of(sweep, name, rep)], grouped=True)
        for name in ("median", "mean")
    )
    lead = sweep["lead"]["exact_rate"]
    assert lead.value == pytest.approx(median["exact_rate"] - mean["exact_rate"])


def test_the_lead_allows_for_scenarios_that_share_seeds():
    """With shared seeds, copies of a scenario add runs and no evidence."""

    def lead_with(copies, code=LEAD):
        scenarios = {f"null {copy}": (0, 0) for copy in range(copies)}
        sweep = run(("[rep, *name.encode()]", "rep"))
        sweep["SCENARIOS"] = scenarios
        exec(code, sweep)
        return sweep["lead"]["exact_rate"]

    one = lead_with(1)
    four = lead_with(4)
    assert (four.value, four.n) == (one.value, 4 * one.n)
    assert four.se == pytest.approx(one.se)
    assert (four.low, four.high) == pytest.approx((one.low, one.high), abs=0.001)
    unshared = replaced(', "replicate": "rep", "pair_by": "draw"', "", LEAD)
    assert lead_with(4, unshared).se == pytest.approx(lead_with(1, unshared).se / 2)
    with pytest.raises(ValueError, match="repeats replicate 1000000"):
        lead_with(1, replaced(', "pair_by": "draw"', "", LEAD))


def lead_after(sweep, code=LEAD):
    exec(code, sweep)
    return sweep["lead"]


def test_the_lead_gains_no_evidence_from_starts_that_agree():
    def lead_with(starts):
        one_data_set = ("range(5)", "range(1)")
        add = f"runs += {starts} * ["
        sweep = run(one_data_set, ("runs.append(", add), ("False)), name))", "False)), name)]"))
        return lead_after(sweep)["exact_rate"]

    one = lead_with(1)
    ten = lead_with(10)
    assert (ten.value, ten.n) == (one.value, 10 * one.n)
    assert (ten.low, ten.high) == pytest.approx((one.low, one.high), abs=0.005)


def test_the_lead_takes_a_frozen_dataclass_as_a_scenario():
    @dataclass(frozen=True)
    class Scenario:
        name: str

    sweep = run(("False)), name))", "False)), Scenario(name)))"), Scenario=Scenario)
    lead = lead_after(sweep)
    assert list(lead.scenarios) == [Scenario(name) for name in sweep["SCENARIOS"]]
    assert lead == lead_after(run())


def test_the_scenario_in_replicate_narrows_the_lead_only_if_the_shared_rep_had_widened_it():
    def with_and_without(code):
        edited = replaced('"replicate": "rep"', '"replicate": ["scenario", "rep"]', code)
        return [lead_after(run(), recipe)["exact_rate"] for recipe in (edited, code)]

    own, shared = with_and_without(LEAD)
    assert own == shared
    own, shared = with_and_without(replaced("+ 200", "+ 5", LEAD))
    assert own.value == shared.value
    assert shared.low < own.low < own.high < shared.high


def test_the_lead_counts_failures_as_the_sweep_does():
    sweep = run(adding_a_quitter(QUITTERS["near its threshold"]), (SCORER, FOR_FAILURES))
    exec(replaced('"mean"', '"quitter"', LEAD), sweep)
    assert sweep["lead"]["exact_rate"].low > 0


@pytest.mark.parametrize("edits", EDITS.values(), ids=EDITS)
def test_each_figure_and_the_front_are_those_of_all_the_runs(edits):
    sweep = run(*edits)
    means = sweep["means"]
    assert [config["method"] for config in means.configs] == list(sweep["METHODS"])
    assert sorted(means.observable_names) == sorted(oracle.SIX)
    gains = {}  # By method, its exact figures, signed so that higher is better.
    for config, scores, metadata in zip(means.configs, means.scores, means.metadata, strict=True):
        trials = (runs_of(sweep, config["method"], rep) for rep in range(metadata["n_reps"]))
        runs = [run for trial in trials for run in trial]
        assert {scenario for *_, scenario in runs} == set(sweep["SCENARIOS"])
        expected = oracle.scores(runs, grouped=True)
        assert list(scores) == pytest.approx([expected[name] for name in means.observable_names])
        gains[config["method"]] = np.array(
            [expected[name] for name in ("exact_rate", "power_rate")]
            + [-expected[name] for name in ("mae", "over_rate", "under_rate", "type_i_rate")]
        )

    def is_beaten(own):
        return any(all(other >= own) and any(other > own) for other in gains.values())

    assert front_of(sweep) == [method for method, own in gains.items() if not is_beaten(own)]


@pytest.mark.parametrize("edit", ["none", "another null scenario"])
def test_methods_share_their_data_and_no_two_runs_do(edit):
    sweep = run(*EDITS[edit])
    mean, median = (
        [value for rep in range(20) for value in data_of(sweep, method, rep)]
        for method in ("mean", "median")
    )
    assert mean == median
    assert len(set(mean)) == len(mean) == 20 * 5 * len(sweep["SCENARIOS"])


def test_another_scenario_leaves_the_data_of_the_others_as_they_were():
    assert data_of(run(*EDITS["another scenario"]), "mean", 3)[5:] == data_of(run(), "mean", 3)


def test_methods_that_ignore_the_data_do_not_win_or_move_the_others():
    lazy = '    "zero": lambda s: 0,\n    "all": lambda s: len(s),\n    "mean":'
    sweep = run(('    "mean":', lazy))
    means = sweep["means"]
    exact = means.scores[:, means.observable_names.index("exact_rate")]
    assert means.configs[np.argmax(exact)] == {"method": "median"}
    assert "median" in front_of(sweep)
    assert "mean" not in front_of(sweep)
    assert means.scores[2:].tolist() == run()["means"].scores.tolist()


@pytest.mark.parametrize(
    ("seeds", "repeats"), [("rep", 20), ("self.seed + rep", 19), ("self.seed, rep", 0)]
)
def test_a_confirmation_repeats_the_screen_unless_it_lists_its_seed_and_rep(seeds, repeats):
    sweep = run(
        ("class Simulator:\n", "class Simulator:\n    seed = 1\n\n"),
        ("[rep, *name", f"[{seeds}, *name"),
    )
    seen = []
    sweep["METHODS"]["spy"] = lambda s: seen.append(s[0]) or 0
    world = sweep["Simulator"]()
    world.seed = 2
    grid = [{"method": "spy"}]
    phases = [Phase("screen", grid, n_reps=20), Phase("confirm", grid, n_reps=20, world=world)]
    Study(sweep["Simulator"](), sweep["scorer"], sweep["observables"], phases).run()
    screen, confirm = np.reshape(seen, (2, 20, -1)).tolist()
    assert sum(trial in screen for trial in confirm) == repeats
