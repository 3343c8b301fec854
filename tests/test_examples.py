"""The small example scripts run, and do what they claim."""

import re

import pytest
from processes import run_python
from recipes import EXAMPLES


def run_example(name, *arguments):
    return run_python("-B", "-Werror", EXAMPLES / name, *arguments)


def test_the_timed_example_scores_both_error_and_time():
    found = re.findall(r"mae (\S+) in (\S+) s", run_example("timed.py"))
    assert [mae for mae, _ in found] == ["0.15", "0.10"]
    assert all(float(seconds) >= 0 for _, seconds in found)


@pytest.mark.slow
def test_the_script_makes_the_example_files(tmp_path):
    run_example("make_data.py", tmp_path)
    for name in ("results.csv", "old.csv", "new.csv"):
        assert (tmp_path / name).read_text() == (EXAMPLES / name).read_text()
