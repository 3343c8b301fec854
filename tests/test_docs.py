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
RECIPES = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", README, re.DOTALL)
(GATE,) = (code for code, _ in RECIPES if "assert " in code)


def test_readme_recipes_print_what_they_show(capsys, monkeypatch):
    assert len(RECIPES) == README.count("```python")
    monkeypatch.chdir(EXAMPLES)
    namespace = {"__name__": "__main__"}
    for code, output in RECIPES:
        exec(code, namespace)
        assert capsys.readouterr().out == output


def test_frames_give_the_table_that_the_readme_shows():
    path = EXAMPLES / "results.csv"
    for frame in (pd.read_csv(path, keep_default_na=False), pl.read_csv(path)):
        table = rank_scorer.compare(frame, by="method", scenario_groups="scenario")
        assert f"```text\n{table}\n```" in README


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        (["0,1", "2,2"] * 20, r"value=1\.0, se=0\.0, low=0\.799\d+, high=1\.0, n=20"),
        (["0,0", "2,1"] * 20, r"value=0\.0, se=0\.0, low=0\.0, high=0\.200\d+, n=20"),
        (["2,2"] * 20, "value=nan, se=nan, low=nan, high=nan, n=0"),
        (["0,0"] * 20, "value=nan, se=nan, low=nan, high=nan, n=0"),
    ],
    ids=["false alarms", "no power", "no null runs", "no signal runs"],
)
def test_the_gate_fails_and_shows_the_estimate(rows, shown, tmp_path, monkeypatch):
    lines = ["method,scenario,true_rank,selected_rank", *(f"horn,a,{row}" for row in rows)]
    (tmp_path / "results.csv").write_text("\n".join(lines))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match=rf"^Estimate\({shown}\)$"):
        exec(GATE, {})


def test_docstring_examples_print_what_they_show():
    found = pkgutil.walk_packages(rank_scorer.__path__, "rank_scorer.")
    results = [doctest.testmod(importlib.import_module(module.name)) for module in found]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_the_example_study_tells_the_selectors_apart():
    command = [sys.executable, "-Xutf8", "-Werror", EXAMPLES / "study.py"]
    table, front = subprocess.check_output(command, encoding="utf-8").split("\n\n")
    header, _, *rows = (re.findall(r"\| +(\S+)", line) for line in table.splitlines())
    scores = {row[0]: dict(zip(header[1:], map(float, row[1:]), strict=True)) for row in rows}
    assert list(scores) == ["parallel_analysis", "gavish_donoho", "kaiser", "broken_stick"]
    assert max(scores, key=lambda name: scores[name]["exact_rate"]) == "parallel_analysis"
    assert scores["gavish_donoho"]["type_i_rate"] < 0.05
    assert scores["kaiser"]["type_i_rate"] == scores["kaiser"]["power_rate"] == 1
    assert front.splitlines()[1:] == ["- parallel_analysis", "- gavish_donoho", "- kaiser"]
