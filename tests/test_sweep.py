"""The README's sweep is right as it is printed, and after a user's first edits."""

import numpy as np
import oracle
import pytest
from gates import replaced
from recipes import PAGES, SWEEP, recipes
from trade_study import Phase, Study, extract_front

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


def run(*edits):
    """Run the sweep, and return what it defines."""
    code = SWEEP
    for old, new in edits:
        code = replaced(old, new, code)
    namespace = {"__name__": "__main__"}
    exec(code, namespace)
    return namespace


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


@pytest.mark.parametrize("edits", EDITS.values(), ids=EDITS)
def test_each_figure_is_that_of_all_the_runs_with_scenarios_counting_equally(edits):
    sweep = run(*edits)
    means = sweep["means"]
    assert [config["method"] for config in means.configs] == list(sweep["METHODS"])
    assert sorted(means.observable_names) == sorted(oracle.SIX)
    for config, scores, metadata in zip(means.configs, means.scores, means.metadata, strict=True):
        trials = (runs_of(sweep, config["method"], rep) for rep in range(metadata["n_reps"]))
        runs = [run for trial in trials for run in trial]
        assert {scenario for *_, scenario in runs} == set(sweep["SCENARIOS"])
        expected = oracle.scores(runs, grouped=True)
        assert list(scores) == pytest.approx([expected[name] for name in means.observable_names])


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
    assert 3 in extract_front(means.scores, [o.direction for o in sweep["observables"]])
    assert means.scores[2:].tolist() == run()["means"].scores.tolist()


def test_a_confirmation_repeats_the_screen_unless_its_world_has_another_seed():
    sweep = run()
    reseeded = run(("[rep, *name", "[7, rep, *name"))["Simulator"]()
    worlds = {"screen": None, "again": None, "confirm": reseeded}
    phases = [Phase(name, sweep["grid"], n_reps=5, world=world) for name, world in worlds.items()]
    study = Study(sweep["Simulator"](), sweep["scorer"], sweep["observables"], phases)
    study.run()
    screen, again, confirm = (study.results(name).scores.tolist() for name in worlds)
    assert screen == again != confirm
