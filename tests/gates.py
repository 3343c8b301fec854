"""Run the manual's gate on two frames of runs, with the edits that a user would make."""

import os
import re
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from recipes import GATE


class Verdict(NamedTuple):
    failed: list  # It is empty if the gate is green.
    output: str


def replaced(old, new, code=GATE):
    assert code.count(old) == 1
    return code.replace(old, new)


def with_settings(code, **settings):
    for name, value in settings.items():
        code, count = re.subn(f"(?m)^{name} = .*", f"{name} = {value}", code)
        assert count == 1
    return code


@contextmanager
def beside(new, old):
    """Work in a folder that holds the gate's two files."""
    home = Path.cwd()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "tests", "examples")
        folder.mkdir(parents=True)
        new.to_csv(folder / "new.csv", index=False)
        old.to_csv(folder / "old.csv", index=False)
        os.chdir(scratch)
        try:
            yield
        finally:
            os.chdir(home)


def gate(new, old, code=GATE, **settings):
    """Judge `new`. Unless the settings say otherwise, the plan is the design of `old`."""
    plan = {"planned_scenarios": old.scenario.nunique(), "planned_runs": len(old)}
    failed = []
    with beside(new, old), redirect_stdout(StringIO()) as output:
        try:
            exec(with_settings(code, **plan | settings), {})
        except SystemExit as red:
            failed = red.code.removeprefix("Failed: ").split("; ")
    return Verdict(failed, output.getvalue())
