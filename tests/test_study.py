"""The example study does what it claims, as shipped and after the edits that users make."""

import re
import shutil

import pytest
from processes import run_python, try_python
from recipes import EXAMPLES

FLAGS = ["-B", "-Xutf8", "-Werror"]
# A user's own package. Its selectors are cheap: they toss a coin, and do not look at the data.
PACKAGE = {
    "__init__.py": "from .selectors import bold, timid\n",
    "selectors.py": """from .deep import SCALE

def bold(true, rng, threshold, **others):
    from . import late
    return true + (rng.random() * SCALE * late.SCALE > threshold)

def timid(true, rng, threshold, **others):
    return max(0, true - (rng.random() > threshold))
""",
    "deep.py": "SCALE = 1\n",
    "late.py": "SCALE = 1\n",
    "plots.py": "TITLE = '1. The screen'\n",
}
SWEEP = '[{"method": m, "threshold": t} for m in ("bold", "timid") for t in (0.5, 0.99)]'


def edit(path, *replacements):
    text = path.read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text, encoding="utf-8")


def copy_study(home, grid=SWEEP, *replacements):
    """Copy the study's two files, and edit the design to sweep the user's selectors."""
    for name in ("study.py", "design.py"):
        shutil.copy(EXAMPLES / name, home)
    (home / "mine").mkdir()
    for name, text in PACKAGE.items():
        (home / "mine" / name).write_text(text, encoding="utf-8")
    edit(
        home / "design.py",
        ("import numpy as np", "import mine\nimport numpy as np"),
        ("REPLICATES = 5", f"GRID = {grid}\nREPLICATES = 2"),
        ("(parallel_analysis, gavish_donoho, kaiser, broken_stick)", "(mine.bold, mine.timid)"),
        ("simulate(samples, variables, spikes, rng)\n", "len(spikes)\n"),
        *replacements,
    )


def run_study(home):
    return run_python(*FLAGS, home / "study.py", home / "folder")


def sections(output):
    return re.split(r"\n\d\. ", output)


def rows(section):
    """Give the values in each row of a table of configs, by the config's name."""
    found = re.findall(r"^\| (\d+: .*?) +\| ( *\d.*)", section, re.MULTILINE)
    return {name: list(map(float, re.findall(r"(\S+) ±", cells))) for name, cells in found}


def written(home):
    """Every trial that is simulated writes its file."""
    return {path.name: path.stat().st_mtime_ns for path in (home / "folder/runs").iterdir()}


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    home = tmp_path_factory.mktemp("swept")
    copy_study(home)
    return home, run_study(home)


@pytest.fixture
def moved(swept, tmp_path):
    return shutil.copytree(swept[0], tmp_path / "moved")


def test_as_shipped_it_screens_confirms_and_measures_a_lead():
    introduction, screening, confirming, gap = sections(run_python(*FLAGS, EXAMPLES / "study.py"))
    assert "- weak: 100 samples of 20 variables" in introduction
    assert re.findall("Dropped, .*?: (.*)", screening) == [
        "2: method='parallel_analysis', level=0.1",
        "4: method='kaiser'",
    ]
    assert "failure_rate" not in screening
    screened, confirmed = rows(screening), rows(confirming)
    assert [name[0] for name in confirmed] == ["1", "3", "5"]
    assert all(confirmed[name] != screened[name] for name in confirmed)  # The seeds are fresh.
    lead = re.search(r"level=0.05\) leads \(3: method='gavish_donoho'\) .* \[(\S+),", gap)
    assert float(lead[1]) > 0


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
    assert sorted(name[0] for name in rows(confirming)) == ["2", "3", "4"]
    exact = [values[0] for values in rows(confirming).values()]
    assert exact == sorted(exact, reverse=True)
    assert len(written(swept[0])) == (4 + 3) * 2
    copy_study(tmp_path, f"{SWEEP}[::-1]")
    for ours, backwards in zip(sections(swept[1]), sections(run_study(tmp_path)), strict=True):
        assert by_config(ours) == by_config(backwards)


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
    copy_study(tmp_path, grid, ("REPLICATES = 2", "REPLICATES = 1"))
    output = run_study(tmp_path)
    power = [values[3] for values in rows(sections(output)[1]).values()]
    assert power == [i % 2 for i in range(17)]
    before = written(tmp_path)
    assert len(before) == 2 * 17
    assert (run_study(tmp_path), written(tmp_path)) == (output, before)


def test_a_study_that_is_moved_and_has_its_report_edited_simulates_nothing(swept, moved):
    imports = ("import design\n", "from mine import plots\nimport design\n")
    edit(moved / "study.py", imports, ("1. Screening", "1. The screen"))
    edit(moved / "mine/plots.py", ("The screen", "The first phase"))
    assert run_study(moved) == swept[1].replace("Screening", "The screen")
    assert written(moved) == written(swept[0])


def test_the_checkpoint_records_nothing_that_differs_between_pythons(swept):
    checkpoint = swept[0] / "folder/checkpoint"
    manifest = (checkpoint / "study.json").read_text(encoding="utf-8")
    assert set(re.findall(r'"module": "(.*)"', manifest)) == {"__main__", "rank_scorer.scorer"}
    packages = {path.name.partition(".")[0] for path in (checkpoint / "code").iterdir()}
    assert packages - {"rank_scorer"} == {"design", "mine"}  # It is there if it is not installed.


EDITS = {
    "a level": ("design.py", "0.99", "0.9", "version of design"),
    "a constant": ("design.py", "[2.0, 1.2]", "[2.0]", "version of design"),
    "a selector": ("mine/selectors.py", "max(0", "max(1", "version of mine.selectors"),
    "a deep import": ("mine/deep.py", "1", "9", "version of mine.deep"),
    "an import within a selector": ("mine/late.py", "1", "9", "version of mine.late"),
    "the screen": ("study.py", ".high <=", ".value <=", "study"),
}


@pytest.mark.parametrize("interrupted", [False, True])
@pytest.mark.parametrize(("file", "old", "new", "cause"), EDITS.values(), ids=EDITS)
def test_an_edit_that_could_change_the_runs_is_refused(file, old, new, cause, interrupted, moved):
    before = written(moved)
    if interrupted:
        shutil.rmtree(moved / "folder/checkpoint/01_confirm")
    edit(moved / file, (old, new))
    process = try_python(*FLAGS, moved / "study.py", moved / "folder")
    assert process.returncode == 1
    assert process.stderr.endswith(f"another {cause}. Use a new folder, or undo the edit.\n")
    assert written(moved) == before


@pytest.mark.slow
def test_both_cures_of_a_refusal_work(swept, moved):
    (moved / "mine/late.py").unlink()
    assert "version of mine.late" in try_python(moved / "study.py", moved / "folder").stderr
    (moved / "mine/late.py").write_text(PACKAGE["late.py"], encoding="utf-8")
    assert run_study(moved) == swept[1]
    edit(moved / "mine/late.py", ("1", "0"))
    screening = sections(run_python(*FLAGS, moved / "study.py", moved / "new"))[1]
    assert rows(screening)["1: method='bold', threshold=0.5"] == [1, 0, 0, 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "chance", "ending"),
    [("penalize", 1, "No config passed"), ("drop", 0.2, "Only (1: method='timid'")],
)
def test_failures_are_shown_when_one_config_passes_or_none(policy, chance, ending, tmp_path):
    scoring = ("SCORING = {", f'SCORING = {{"on_failure": "{policy}", ')
    copy_study(tmp_path, '[{"method": "timid", "threshold": 1}]', scoring)
    crash = f"return None if not true and rng.random() < {chance} else max"
    edit(tmp_path / "mine/selectors.py", ("return max", crash))
    output = run_study(tmp_path)
    screening = sections(output)[1]
    assert "failure_rate |" in screening
    ((*_, failure_rate),) = rows(screening).values()
    assert failure_rate == pytest.approx(chance * 2 / 5, abs=0.03)  # Two scenarios are null.
    assert ("counts as a type I error" in screening) == (policy == "penalize")
    assert output.splitlines()[-1].startswith(ending)
    assert run_study(tmp_path) == output
