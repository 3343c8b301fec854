"""The example scripts run, and do what they claim."""

import re

import pytest
from processes import run_python
from recipes import EXAMPLES


def run_example(name, *arguments):
    return run_python("-Xutf8", "-Werror", EXAMPLES / name, *arguments)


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


def test_a_resumed_study_simulates_nothing(study):
    folder, output = study

    def written():  # Every trial that is simulated writes its file.
        return {path.name: path.stat().st_mtime_ns for path in (folder / "runs").iterdir()}

    before = written()
    assert run_example("study.py", folder) == output
    assert written() == before
    assert len(before) == (4 + 3) * 5


def test_the_timed_example_scores_both_error_and_time():
    found = re.findall(r"mae (\S+) in (\S+) s", run_example("timed.py"))
    assert [mae for mae, _ in found] == ["0.15", "0.10"]
    assert all(float(seconds) >= 0 for _, seconds in found)


@pytest.mark.slow
def test_the_script_makes_the_example_files(tmp_path):
    run_example("make_data.py", tmp_path)
    for name in ("results.csv", "old.csv", "new.csv"):
        assert (tmp_path / name).read_text() == (EXAMPLES / name).read_text()
