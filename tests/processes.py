"""Run Python and pip in a process of their own."""

import os
import subprocess
import sys


def run_python(*arguments, python=sys.executable, cwd=None, **variables):
    environment = {**os.environ, **variables}
    command = [python, *arguments]
    return subprocess.check_output(command, cwd=cwd, env=environment, encoding="utf-8").strip()


def try_python(*arguments, cwd=None):
    """Return the finished process, which may have failed."""
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)


def pip(*arguments, **options):
    return run_python("-m", "pip", "--disable-pip-version-check", *arguments, **options)
