"""Checks and demonstrations. `python3 noxfile.py` runs lint, types and tests; `-l` lists all."""

import subprocess
import sys
import venv
from pathlib import Path

try:
    import nox
except ModuleNotFoundError:
    home = Path(__file__).resolve().parent / ".nox" / "bootstrap"
    python = home / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (home / "ready").exists():
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "nox"], check=True)
        (home / "ready").touch()
    sys.exit(subprocess.call([python, __file__, *sys.argv[1:]]))

nox.needs_version = ">=2025.2.9"
nox.options.error_on_missing_interpreters = True

PROJECT = nox.project.load_toml(Path(__file__).parent / "pyproject.toml")


def install(session, group):
    session.install(".", *nox.project.dependency_groups(PROJECT, group))


@nox.session
def lint(session):
    """Run ruff on all the code."""
    session.install(*nox.project.dependency_groups(PROJECT, "lint"))
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")


@nox.session
def types(session):
    """Run strict mypy on the package, then check calls to it as a user's mypy would."""
    install(session, "types")
    session.run("mypy", "rank_scorer")
    session.chdir("tests")
    session.run("mypy", "--config-file=", "--warn-unused-ignores", "typed_usage.py")


@nox.session
def tests(session):
    """Test the installed package, and require every branch to be covered."""
    install(session, "tests")
    session.run("pytest", *(session.posargs or ["--cov"]))


@nox.session(python=nox.project.python_versions(PROJECT), default=False)
def matrix(session):
    """Run the tests on every supported Python."""
    tests(session)


@nox.session(default=False)
def example(session):
    """Compare four selectors in a trade-study sweep."""
    install(session, "example")
    session.run("python", "tests/example_study.py")


@nox.session(default=False)
def bench(session):
    """Time the package beside unchecked peers."""
    install(session, "frames")
    session.run("python", "tests/benchmark.py")


@nox.session(default=False)
def intervals(session):
    """Measure how often the confidence intervals cover the truth."""
    session.install(".")
    session.run("python", "tests/interval_study.py")


if __name__ == "__main__":
    nox.main()
