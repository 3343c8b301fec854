"""The example study does what it claims, as shipped and after the edits that users make."""

import csv
import re
import shutil

import pytest
from processes import run_python, try_python
from recipes import EXAMPLES

from rank_scorer import compare, difference, summarize

FLAGS = ["-B", "-Xutf8", "-Werror"]
# A user's own selectors. They are cheap: they toss a coin, and do not look at the data.
SELECTORS = """
def bold(true, rng, threshold, **others):
    return true + (rng.random() > threshold)

def timid(true, rng, threshold, **others):
    return max(0, true - (rng.random() > threshold))
"""
SWEEP = '[{"method": m, "threshold": t} for m in ("bold", "timid") for t in (0.5, 0.99)]'
# A user's own design, whose scenarios have another shape, and whose errors are known exactly.
SCRIPTED = """
SCENARIOS = {scenarios}  # name: true rank
SIZES = {sizes}  # name: runs, if not 100
ERRORS = {errors}  # method: scenario: (wrong answer, how often in screening, and in confirmation)
GRID = [dict(method=method) for method in ERRORS]
REPLICATES = 1

def describe():
    return "Errors by script."

def trial(config, seed, rep):
    for scenario, true in SCENARIOS.items():
        wrong, *counts = ERRORS[config["method"]].get(scenario, (None, 0, 0))
        for run in range(SIZES.get(scenario, 100)):
            rank = wrong if run < counts[seed == CONFIRMING_SEED] else true
            yield dict(scenario=scenario, rep=rep, run=run, true_rank=true, selected_rank=rank)
"""
GROUPED = {"scenario_groups": "scenario"}
SHARED_SEEDS = ('["scenario", "rep", "run"]', '["rep", "run"]')


def edit(path, *replacements):
    text = path.read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text, encoding="utf-8")


def copy_study(home):
    for name in ("study.py", "design.py", "report.py"):
        shutil.copy(EXAMPLES / name, home)
    edit(home / "study.py", ("WORKERS = 2", "WORKERS = 1"))  # Workers are slow to start.


def copy_sweep(home, grid=SWEEP, *replacements):
    """Copy the study, and edit the design to sweep the user's selectors."""
    copy_study(home)
    (home / "mine.py").write_text(SELECTORS, encoding="utf-8")
    edit(
        home / "design.py",
        ("import numpy as np", "import mine\nimport numpy as np"),
        ("REPLICATES = 5", f"GRID = {grid}\nREPLICATES = 2"),
        ("(parallel_analysis, gavish_donoho, kaiser, broken_stick)", "(mine.bold, mine.timid)"),
        ("simulate(samples, variables, spikes, rng)\n", "len(spikes)\n"),
        *replacements,
    )


def copy_scripted(home, scenarios, errors, *replacements, sizes=()):
    copy_study(home)
    edit(home / "design.py", *replacements)
    with (home / "design.py").open("a", encoding="utf-8") as file:
        file.write(SCRIPTED.format(scenarios=scenarios, errors=errors, sizes=dict(sizes)))


def run_scripted(home, *design, sizes=()):
    copy_scripted(home, *design, sizes=sizes)
    return run(home, "study.py", "folder")


def on_failure(policy):
    return "SCORING = {", f'SCORING = {{"on_failure": "{policy}", '


def run(home, *arguments):
    return run_python(*FLAGS, *arguments, cwd=home)


def refusal(home, *arguments):
    process = try_python(*FLAGS, *arguments, cwd=home)
    assert process.returncode == 1
    assert "1. Screening" not in process.stdout
    return process.stderr


def sections(output):
    return re.split(r"\n\d\. ", output)


def rows(section):
    """Give the values in each row of a table of configs, by the config's name."""
    found = re.findall(r"^\| (\d+: .*?) +\| ( *\d.*)", section, re.MULTILINE)
    return {name: list(map(float, re.findall(r"(\S+) ±", cells))) for name, cells in found}


def numbers(section):
    return [int(name.partition(":")[0]) for name in rows(section)]


def dropped(section):
    return {int(n): reason for n, reason in re.findall(r"Dropped \((\d+): .*\): (.*)\.", section)}


def saved(home, phase, number):
    text = (home / "folder" / phase / f"config{number}-rep0.csv").read_text("utf-8")
    return list(csv.DictReader(text.splitlines()))


def written(home):
    """Every trial that is simulated writes its file."""
    return {path.relative_to(home): path.stat().st_mtime_ns for path in home.glob("folder/*/*.csv")}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    home = tmp_path_factory.mktemp("swept")
    copy_sweep(home)
    return home, run(home, "study.py", "folder")


@pytest.fixture
def moved(swept, tmp_path):
    return shutil.copytree(swept[0], tmp_path / "moved")


def test_as_shipped_it_screens_confirms_and_measures_a_lead(tmp_path):
    introduction, screening, confirming, gap = sections(run(tmp_path, EXAMPLES / "study.py"))
    assert "- weak: 100 samples of 20 variables" in introduction
    assert list(dropped(screening)) == [2, 4]
    assert "failure_rate" not in screening
    screened, confirmed = rows(screening), rows(confirming)
    type_i = [values[2] for values in screened.values()]
    assert type_i[:2] == pytest.approx([1 / (19 + 1), 1 / (9 + 1)], abs=0.015)
    assert numbers(confirming) == [1, 3, 5]
    assert all(confirmed[name] != screened[name] for name in confirmed)  # The seeds are fresh.
    lead = re.search(r"shuffles=19\) leads \(3: method='gavish_donoho'\) .* \[(\S+),", gap)
    assert float(lead[1]) > 0
    assert list(tmp_path.iterdir()) == []


def test_the_ranking_and_the_lead_come_from_the_exact_rate_of_the_confirming_runs(tmp_path):
    errors = {
        "most power": {"signal": (3, 40, 40)},
        "lucky at first": {"signal": (1, 0, 30)},
        "best, but wild": {"signal": (90, 20, 5), "hard": (1, 5, 5)},
    }
    output = run_scripted(tmp_path, {"null": 0, "signal": 2, "hard": 2, "easy": 2}, errors)
    _, _, confirming, gap = sections(output)
    assert numbers(confirming) == [3, 2, 1]
    assert gap.splitlines()[0].endswith(", paired by ['scenario', 'rep', 'run']")
    verdict = "(3: method='best, but wild') leads (2: method='lucky at first') in exact_rate by "
    assert gap.splitlines()[-1].startswith(f"{verdict}0.050 [")
    assert "same data" not in output  # A factor in GRID may have changed them.


@pytest.mark.parametrize(("wrong", "order"), [(12, [2, 1]), (16, [1, 2])], ids=["low", "high"])
def test_the_ranking_is_by_value_and_not_by_a_bound(wrong, order, tmp_path):
    # A small scenario widens the interval of the second config, whose errors are all in it.
    errors = {"narrow": {"big": (1, 700, 700)}, "wide": {"small": (1, wrong, wrong)}}
    sizes = {"big": 2000, "small": 40}
    output = run_scripted(tmp_path, {"big": 2, "small": 2}, errors, sizes=sizes)
    assert numbers(sections(output)[2]) == order
    narrow, wide = (
        summarize(saved(tmp_path, "confirm", n), **GROUPED)["exact_rate"] for n in (1, 2)
    )
    assert wide.low < narrow.low < narrow.high < wide.high


def test_with_random_starts_the_report_gives_pair_by_to_difference_alone(tmp_path):
    errors = {"best if pooled": {"few": (1, 10, 10)}, "best by scenario": {"many": (1, 20, 20)}}
    copy_scripted(tmp_path, {"few": 2, "many": 2}, errors, sizes={"few": 20, "many": 100})
    ten_data_sets = "run=run % 10, start=run // 10 + 1,"
    edit(tmp_path / "design.py", ("run=run,", ten_data_sets))
    assert "name that field in pair_by" in try_python("study.py", "folder", cwd=tmp_path).stderr
    edit(tmp_path / "report.py", ("second), **options", 'second), pair_by="start", **options'))
    *_, gap = sections(run(tmp_path, "report.py", "folder"))
    assert "leads (1: method='best if pooled') in exact_rate by 0.150 [" in gap


def test_scenarios_count_equally_in_the_ranking_and_the_lead(tmp_path):
    errors = {
        "best if pooled": {"small": (1, 25, 25)},  # Wrong in 25 runs, but in 50% of a scenario.
        "best by scenario": {"big": (1, 60, 60)},  # Wrong in 60 runs, but in 15% of one.
    }
    sizes = {"big": 400, "small": 50}
    output = run_scripted(tmp_path, {"null": 0, "big": 2, "small": 2}, errors, sizes=sizes)
    _, _, confirming, gap = sections(output)
    assert numbers(confirming) == [2, 1]
    verdict = "(2: method='best by scenario') leads (1: method='best if pooled') in exact_rate by "
    assert gap.splitlines()[-1].startswith(f"{verdict}{(0.50 - 0.15) / 3:.3f} [")


@pytest.mark.parametrize("shared", [False, True], ids=["own seeds", "shared seeds"])
def test_a_few_bad_seeds_prove_less_if_the_scenarios_share_them(shared, tmp_path):
    nulls = [f"null {number}" for number in range(10)]
    errors = {
        "flawless": {},
        "two bad seeds": dict.fromkeys(nulls, (1, 2, 2)),
        "six bad seeds": dict.fromkeys(nulls, (1, 6, 6)),
    }
    edits = [SHARED_SEEDS] if shared else []
    output = run_scripted(tmp_path, {**dict.fromkeys(nulls, 0), "signal": 2}, errors, *edits)
    _, screening, _, gap = sections(output)
    assert list(dropped(screening)) == ([3] if shared else [])
    verdict = "The runs do not show that (1: " if shared else "(1: method='flawless') leads (2: "
    assert gap.splitlines()[-1].startswith(verdict)


def test_every_table_is_made_with_all_of_the_designs_options(tmp_path):
    errors = {
        "better": {"null": (None, 1, 2), "big": (1, 20, 10), "small": (4, 10, 5)},
        "worse": {"null": (1, 2, 1), "big": (None, 30, 40), "small": (1, 20, 30)},
    }
    edits = [SHARED_SEEDS, on_failure("penalize")]
    sizes = {"big": 400, "small": 50}
    output = run_scripted(tmp_path, {"null": 0, "big": 2, "small": 2}, errors, *edits, sizes=sizes)
    options = {
        "scenario_groups": "scenario",
        "replicate": ["rep", "run"],
        "on_failure": "penalize",
        "metrics": ["exact_rate", "mae", "type_i_rate", "power_rate", "failure_rate"],
    }
    _, screening, confirming, gap = sections(output)
    for phase, section in [("screen", screening), ("confirm", confirming)]:
        better, worse = (saved(tmp_path, phase, number) for number in (1, 2))
        assert str(compare(better + worse, by="config", **options)) in section
    assert str(difference(better, worse, **options)) in gap


def test_a_trial_that_loses_a_whole_scenario_stops_the_study(tmp_path):
    errors = {"crashes on weak": {"weak": (None, 100, 100)}}
    copy_scripted(tmp_path, {"null": 0, "weak": 2}, errors, on_failure("drop"))
    message = "ValueError: exact_rate is NaN because every run failed in scenario 'weak'"
    assert message in refusal(tmp_path, "study.py", "folder")


@pytest.mark.parametrize("policy", ["raise", "penalize", "drop"])
def test_a_config_cannot_lead_in_silence_by_skipping_its_crashed_runs(policy, tmp_path):
    errors = {"steady": {"weak": (1, 10, 10)}, "crashes": {"weak": (None, 40, 40)}}
    copy_scripted(tmp_path, {"null": 0, "weak": 2}, errors, on_failure(policy), sizes={"null": 200})
    skip = ("yield dict(", "if rank is not None: yield dict(")
    edit(tmp_path / "design.py", skip)
    process = try_python(*FLAGS, "study.py", "folder", cwd=tmp_path)
    output = process.stdout + process.stderr
    assert "has fewer runs than \"1: method='steady'\" in scenario 'weak': 60 against 100" in output
    assert (process.returncode, " leads " in output) == (1, False)
    edit(tmp_path / "design.py", skip[::-1], (f'"{policy}", ', '"penalize", '))
    verdict = run(tmp_path, "study.py", "new").splitlines()[-1]
    assert verdict.startswith(
        "(1: method='steady') leads (2: method='crashes') in exact_rate by 0.15"
    )


def test_a_config_near_the_limit_passes_with_more_runs_in_a_new_folder(tmp_path):
    output = run_scripted(tmp_path, {"null": 0, "signal": 2}, {"near": {"null": (1, 6, 6)}})
    assert "raise REPLICATES, and give study.py a new folder" in output.splitlines()[-1]
    edit(tmp_path / "design.py", ("REPLICATES = 1", "REPLICATES = 4"))
    assert "use a new checkpoint path" in refusal(tmp_path, "study.py", "folder", "--resume")
    assert run(tmp_path, "study.py", "new").splitlines()[-1].startswith("Only one config is left")


def test_the_screen_holds_each_null_scenario_to_the_limit_and_their_mean_too(tmp_path):
    nulls = [f"null {number}" for number in range(1, 8)]
    errors = {
        "one bad scenario": {"null 3": (1, 51, 0)},
        "just shown to be above": {"null 7": (1, 16, 0)},
        "not shown to be above": {"null 7": (1, 15, 0)},
        "not shown to be within": dict.fromkeys(nulls, (1, 9, 0)),
        "valid, but not shown so in any one": dict.fromkeys(nulls, (1, 7, 0)),
    }
    output = run_scripted(tmp_path, {**dict.fromkeys(nulls, 0), "signal": 2}, errors)
    _, screening, confirming, _ = sections(output)
    assert dropped(screening) == {
        1: "its type I rate is above the limit in 'null 3'",
        2: "its type I rate is above the limit in 'null 7'",
        4: "its mean type I rate, 0.090 [0.070, 0.114], may be above the limit",
    }
    assert "\n  - 'null 3': 0.510 [0.413, 0.606]\n" in screening
    assert "'signal'" not in screening
    assert numbers(confirming) == [3, 5]


def test_with_no_null_run_all_are_ranked_and_nothing_is_screened(tmp_path):
    errors = {"worse": {"weak": (1, 50, 50)}, "better": {}}
    output = run_scripted(tmp_path, {"weak": 2, "strong": 3}, errors)
    _, screening, confirming, gap = sections(output)
    assert screening.endswith("There are no null runs, so type I errors were not screened.\n")
    assert numbers(confirming) == [2, 1]
    assert "in exact_rate by 0.250 [" in gap


def test_null_runs_that_all_failed_are_not_taken_for_none(tmp_path):
    pooled = ('"scenario_groups": "scenario"', "")
    errors = {"crashes on noise": {"null": (None, 100, 100)}}
    output = run_scripted(tmp_path, {"null": 0, "signal": 2}, errors, on_failure("drop"), pooled)
    assert list(dropped(output)) == [1]
    assert output.splitlines()[-1].startswith("No config passed")


@pytest.mark.parametrize(("policy", "ending"), [("penalize", "No config"), ("drop", "Only one")])
def test_failures_are_shown_when_one_config_passes_or_none(policy, ending, tmp_path):
    errors = {"flaky": {"null": (None, 20, 20)}}
    output = run_scripted(tmp_path, {"null": 0, "signal": 2}, errors, on_failure(policy))
    screening = sections(output)[1]
    ((*_, failure_rate),) = rows(screening).values()
    assert ("failure_rate |" in screening, failure_rate) == (True, 0.1)
    assert ("counts as a type I error" in screening) == (policy == "penalize")
    assert output.splitlines()[-1].startswith(ending)


def test_two_factors_give_a_row_each_in_either_order(swept, tmp_path):
    def by_config(section):
        return {name.partition(" ")[2]: values for name, values in rows(section).items()}

    _, screening, confirming, _ = sections(swept[1])
    type_i = {name: values[2] for name, values in by_config(screening).items()}
    assert type_i == {
        "method='bold', threshold=0.5": pytest.approx(0.5, abs=0.1),
        "method='bold', threshold=0.99": pytest.approx(0.01, abs=0.02),
        "method='timid', threshold=0.5": 0,
        "method='timid', threshold=0.99": 0,
    }
    assert sorted(numbers(confirming)) == [2, 3, 4]
    assert len(written(swept[0])) == (4 + 3) * 2
    copy_sweep(tmp_path, f"{SWEEP}[::-1]")
    backwards = sections(run(tmp_path, "study.py"))
    assert list(map(by_config, backwards)) == list(map(by_config, sections(swept[1])))


def test_a_gap_whose_interval_holds_zero_is_no_lead(swept):
    verdict = swept[1].splitlines()[-1]
    low, high = re.search(r"^The runs do not show .* \[(\S+), (\S+)\]", verdict).groups()
    assert float(low) < 0 < float(high)
    assert "leads" not in swept[1]


@pytest.mark.slow
def test_a_factor_may_have_any_name_and_any_values(tmp_path):
    values = r"""["a/b", "a_b", "A_b", "a_b ", "../c:*?|\n\0", "é" * 300, "", None, 1, "1", 1.0,
        np.int64(1), float("inf"), float("nan"), (1, 2), [1, 2], mine.bold]"""
    grid = f"""[{{"method": "timid", "threshold": i % 2, "scenario": value}}
        for i, value in enumerate({values})]"""
    copy_sweep(tmp_path, grid, ("REPLICATES = 2", "REPLICATES = 1"))
    output = run(tmp_path, "study.py", "folder")
    power = [values[3] for values in rows(sections(output)[1]).values()]
    assert power == [i % 2 for i in range(17)]
    before = written(tmp_path)
    assert len(before) == 2 * 17
    assert run(tmp_path, "study.py", "folder", "--resume").endswith(output)
    assert written(tmp_path) == before


def test_a_folder_with_runs_is_refused_and_each_way_on_works(swept, moved):
    edit(moved / "mine.py", ("true + (", "true + 0 * ("))
    assert refusal(moved, "study.py", "folder") == (
        "folder already holds runs. Give a new folder to start afresh, add --resume to keep them "
        "and make the rest, or print their report: python report.py folder\n"
    )
    assert run(moved, "report.py", "folder") == swept[1]
    notice, report = run(moved, "study.py", "folder", "--resume").split("\n\n", 1)
    assert notice.startswith("Keeping the trials saved in folder. They come from the code as it")
    assert (report, written(moved)) == (swept[1], written(swept[0]))
    afresh = run(moved, "study.py", "new", "--resume")
    assert afresh.startswith("Scenarios")  # Nothing was kept.
    assert rows(sections(afresh)[1])["1: method='bold', threshold=0.5"] == [1, 0, 0, 1]


@pytest.mark.parametrize(("seed", "files"), [(1, 2 * 2), (2, (4 + 1) * 2)])
def test_it_resumes_once_a_crash_is_mended(seed, files, swept, tmp_path):
    crash = f'assert (config["method"], seed) != ("timid", {seed})\n    settings ='
    copy_sweep(tmp_path, SWEEP, ("settings =", crash))
    assert "AssertionError" in refusal(tmp_path, "study.py", "folder")
    before = written(tmp_path)
    assert len(before) == files
    assert refusal(tmp_path, "report.py", "folder") == (
        "folder holds no finished study. Finish it: python study.py folder --resume\n"
    )
    edit(tmp_path / "design.py", (crash, "settings ="))
    assert run(tmp_path, "study.py", "folder", "--resume").endswith(swept[1])
    assert written(tmp_path).items() > before.items()


def test_a_crash_that_saved_nothing_needs_no_flag_and_binds_no_setting(swept, tmp_path):
    copy_sweep(tmp_path, SWEEP, ('("bold", ', '("blod", '))
    assert "KeyError: 'blod'" in refusal(tmp_path, "study.py", "folder")
    edit(tmp_path / "design.py", ("blod", "bold"))
    assert run(tmp_path, "study.py", "folder") == swept[1]


SETTINGS = {
    "grid": ("0.99", "0.9"),
    "description": ("[2.0, 1.2]", "[2.0]"),
    "screening seed": ("SEED = 1", "SEED = 3"),
    "confirming seed": ("SEED = 2", "SEED = 3"),
    "replicates": ("REPLICATES = 2", "REPLICATES = 3"),
    "limit": ("LIMIT = 0.10", "LIMIT = 0.11"),
    "options": SHARED_SEEDS,
}


@pytest.mark.parametrize("change", SETTINGS.values(), ids=SETTINGS)
def test_a_changed_setting_does_not_resume_and_leaves_the_folder_whole(change, swept, moved):
    edit(moved / "design.py", change)
    assert "use a new checkpoint path" in refusal(moved, "study.py", "folder", "--resume")
    assert written(moved) == written(swept[0])
    assert run(moved, "report.py", "folder") == swept[1]


def test_the_order_of_the_options_is_no_setting(swept, moved):
    edit(moved / "design.py", ("OPTIONS = {", 'OPTIONS = {"replicate": None, '))  # Now it is first.
    assert run(moved, "study.py", "folder", "--resume").endswith(swept[1])


def test_an_edited_screen_cannot_borrow_the_confirmation_of_other_configs(moved):
    edit(moved / "study.py", ("not mean.high <= design.TYPE_I_LIMIT", "mean.value > 0"))
    assert "use a new checkpoint path" in refusal(moved, "study.py", "folder", "--resume")


def test_an_edited_report_needs_only_the_folder(swept, moved):
    for name in ("design.py", "study.py", "mine.py"):
        (moved / name).unlink()
    edit(moved / "report.py", ("1. Screening", "1. The screen"))
    assert run(moved, "report.py", "folder") == swept[1].replace("Screening", "The screen")


@pytest.mark.parametrize("phase", ["screen", "confirm"])
def test_a_lost_file_is_an_error_until_its_phase_is_made_again(phase, swept, moved):
    (moved / "folder" / phase / "config2-rep1.csv").unlink()
    for command in (["report.py", "folder"], ["study.py", "folder", "--resume"]):
        process = try_python(*FLAGS, *command, cwd=moved)
        assert process.returncode == 1
        assert re.search("FileNotFoundError: .*config2-rep1.csv", process.stderr)
    (moved / "folder" / phase / "checkpoint.sqlite").unlink()
    assert run(moved, "study.py", "folder", "--resume").endswith(swept[1])
    before = written(swept[0])
    remade = {path for path, time in written(moved).items() if time != before[path]}
    assert remade == {path for path in before if path.parent.name == phase}


def test_a_line_end_in_a_scenarios_name_is_read_as_it_was_saved(tmp_path):
    output = run_scripted(tmp_path, {"a\rb": 0, "a\nb": 0}, {"bold": {"a\rb": (1, 50, 50)}})
    assert dropped(output) == {1: r"its type I rate is above the limit in 'a\rb'"}


def test_no_file_depends_on_the_default_encoding(swept, tmp_path):
    copy_sweep(tmp_path)
    assert run(tmp_path, "-Xwarn_default_encoding", "study.py") == swept[1]


def test_each_script_explains_itself(tmp_path):
    study = run(tmp_path, EXAMPLES / "study.py", "--help")
    for words in ("Which rule finds", "where to save", "keep the folder's"):
        assert words in study
    assert "Print a study's report" in run(tmp_path, EXAMPLES / "report.py", "--help")


def test_a_saved_file_with_an_unclosed_quote_is_an_error(moved):
    path = moved / "folder/screen/config2-rep1.csv"
    *lines, last = path.read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join([*lines, last.removesuffix('"')]), encoding="utf-8")
    assert "unexpected end of data" in refusal(moved, "report.py", "folder")
