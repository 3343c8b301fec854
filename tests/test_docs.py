"""The README, the docstrings and the example study run, and print what they claim."""

import doctest
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import rank_scorer

TESTS = Path(__file__).parent
EXAMPLES = TESTS / "examples"
README = (TESTS.parent / "README.md").read_text(encoding="utf-8")
# Each block of code, and the block of output that follows it, if any.
RECIPES = re.findall(r"```python\n(.*?)```\n(?:```text\n(.*?)```)?", README, re.DOTALL)
(GATE,) = (code for code, _ in RECIPES if "assert " in code)


def test_readme_recipes_print_what_they_show(capsys, monkeypatch):
    assert len(RECIPES) == README.count("```python")
    monkeypatch.chdir(TESTS.parent)
    namespace = {"__name__": "__main__"}
    for code, output in RECIPES:
        exec(code, namespace)
        assert capsys.readouterr().out == output


def test_frames_give_the_table_that_the_readme_shows():
    path = EXAMPLES / "results.csv"
    for frame in (pd.read_csv(path, keep_default_na=False), pl.read_csv(path)):
        table = rank_scorer.compare(frame, by="method", scenario_groups="scenario")
        assert f"```text\n{table}\n```" in README


def test_the_readmes_links_lead_to_files():
    links = re.findall(r"\]\((?!http)(.+?)\)", README)
    assert links
    assert [link for link in links if not (TESTS.parent / link).is_file()] == []


GOOD = ["null,0,0", "strong,2,2", "weak,2,2"]


@pytest.mark.parametrize(
    ("new", "old", "shown"),
    [
        (["null,0,1", *GOOD[1:]], GOOD, r"^Estimate\(value=1\.0, "),
        ([*GOOD[:2], "weak,2,1"], GOOD, r"^Estimate\(value=-0\.5, "),
        (GOOD[:2], GOOD[:2], r"^\| scenario "),
        (["null,2,2", *GOOD[1:]],) * 2 + (r"^Estimate\(value=nan, ",),
        (["null,0,0", "strong,0,0", "weak,0,0"],) * 2 + (r"^Estimate\(value=nan, ",),
    ],
    ids=["false alarms", "a loss of power", "a lost scenario", "no null runs", "no signal runs"],
)
def test_the_gates_fail_and_show_why(new, old, shown, tmp_path, monkeypatch):
    (folder := tmp_path / "tests" / "examples").mkdir(parents=True)
    for name, rows in [("new.csv", new), ("old.csv", old)]:
        (folder / name).write_text("\n".join(["scenario,true_rank,selected_rank", *rows * 20]))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match=shown):
        exec(GATE, {})


def test_docstring_examples_print_what_they_show():
    found = pkgutil.walk_packages(rank_scorer.__path__, "rank_scorer.")
    results = [doctest.testmod(importlib.import_module(module.name)) for module in found]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def run_example(name):
    command = [sys.executable, "-Xutf8", "-Werror", EXAMPLES / name]
    return subprocess.check_output(command, encoding="utf-8")


def test_the_example_study_screens_confirms_and_measures_a_lead():
    introduction, screening, confirming, gap = re.split(r"\n\d\. ", run_example("study.py"))
    assert "- weak: 100 samples of 20 variables" in introduction
    assert "± is " in introduction
    assert "type I rate may exceed 0.1: kaiser\n" in screening
    screened, confirmed = (re.findall(r"\| (\w+) +\| (\d.*)", t) for t in (screening, confirming))
    assert [name for name, _ in confirmed] == ["parallel_analysis", "gavish_donoho", "broken_stick"]
    assert not set(screened) & set(confirmed)  # The seeds are fresh.
    lead = re.search(r"parallel_analysis leads gavish_donoho .* interval (\S+) to", gap)
    assert float(lead[1]) > 0


def test_the_timed_example_scores_both_error_and_time():
    found = re.findall(r"mae (\S+) in (\S+) s", run_example("timed.py"))
    assert [(mae, float(seconds) >= 0) for mae, seconds in found] == [
        ("0.15", True),
        ("0.10", True),
    ]
