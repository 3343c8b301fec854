"""The example scripts run, and do what they claim."""

import re
import shutil
import subprocess
import sys

import pytest
from processes import run_python
from recipes import EXAMPLES

FLAGS = ["-B", "-Xutf8", "-Werror"]


def run_example(name, *arguments, home=EXAMPLES):
    return run_python(*FLAGS, home / name, *arguments)


def copy_study(home, name="design.py", old="", new=""):
    """Copy the study's two files, and edit one as a user would."""
    for each in ("study.py", "design.py"):
        shutil.copy(EXAMPLES / each, home)
    text = (home / name).read_text(encoding="utf-8")
    assert old in text
    (home / name).write_text(text.replace(old, new), encoding="utf-8")


def written(folder):
    """Every trial that is simulated writes its file."""
    return {path.name: path.stat().st_mtime_ns for path in (folder / "runs").iterdir()}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return folder, run_example("study.py", folder)


def test_the_study_screens_confirms_and_measures_a_lead(study):
    introduction, screening, confirming, gap = re.split(r"\n\d\. ", study[1])
    assert "- weak: 100 samples of 20 variables" in introduction
    assert "type I rate may exceed 0.1: kaiser\n" in screening
    screened, confirmed = (re.findall(r"\| (\w+) +\| (\d.*)", t) for t in (screening, confirming))
    assert [name for name, _ in confirmed] == ["parallel_analysis", "gavish_donoho", "broken_stick"]
    assert not set(screened) & set(confirmed)  # The seeds are fresh.
    lead = re.search(r"parallel_analysis leads gavish_donoho .* \[(\S+),", gap)
    assert float(lead[1]) > 0


def test_a_study_that_is_moved_and_has_its_report_edited_simulates_nothing(study, tmp_path):
    folder, output = study
    moved = shutil.copytree(folder, tmp_path / "moved")
    copy_study(tmp_path, "study.py", "1. Screening", "1. The screen")
    assert run_example("study.py", moved, home=tmp_path) == output.replace(
        "Screening", "The screen"
    )
    assert written(moved) == written(folder)
    assert len(written(folder)) == (4 + 3) * 5


def test_the_checkpoint_records_no_class_that_differs_between_pythons(study):
    manifest = (study[0] / "checkpoint" / "study.json").read_text(encoding="utf-8")
    assert set(re.findall(r'"module": "(.*)"', manifest)) == {"__main__", "rank_scorer.scorer"}


@pytest.mark.parametrize("interrupted", [False, True])
@pytest.mark.parametrize(
    "edit", [("range(19)", "range(9)"), ("[2.0, 1.2]", "[2.0]")], ids=["selector", "constant"]
)
def test_an_edit_to_the_design_is_refused_with_the_cure(edit, interrupted, study, tmp_path):
    folder = shutil.copytree(study[0], tmp_path / "folder")
    if interrupted:
        shutil.rmtree(folder / "checkpoint" / "01_confirm")
    copy_study(tmp_path, "design.py", *edit)
    command = [sys.executable, *FLAGS, tmp_path / "study.py", folder]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.returncode == 1
    assert process.stderr.endswith("Use a new folder, or undo the edit.\n")
    assert written(folder) == written(study[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("selectors", "ending"),
    [
        ("kaiser, broken_stick", "Only broken_stick passed the screen"),
        ("kaiser,", "No selector passed the screen"),
    ],
)
def test_a_screen_that_one_selector_or_none_passes(selectors, ending, tmp_path):
    everyone = "parallel_analysis, gavish_donoho, kaiser, broken_stick"
    copy_study(tmp_path, "design.py", everyone, selectors)
    output = run_example("study.py", tmp_path / "folder", home=tmp_path)
    assert output.splitlines()[-1].startswith(ending)
    assert run_example("study.py", tmp_path / "folder", home=tmp_path) == output


def test_the_timed_example_scores_both_error_and_time():
    found = re.findall(r"mae (\S+) in (\S+) s", run_example("timed.py"))
    assert [mae for mae, _ in found] == ["0.15", "0.10"]
    assert all(float(seconds) >= 0 for _, seconds in found)


@pytest.mark.slow
def test_the_script_makes_the_example_files(tmp_path):
    run_example("make_data.py", tmp_path)
    for name in ("results.csv", "old.csv", "new.csv"):
        assert (tmp_path / name).read_text() == (EXAMPLES / name).read_text()
