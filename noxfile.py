"""Checks and demonstrations. `python3 noxfile.py` runs lint, types and tests; `-l` lists all."""

import os
import re
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

OLDEST_NOX = "2025.2.9"


def has_recent_nox():
    def numbers(version):
        return [int(number) for number in re.findall(r"\d+", version)]

    found = next(iter(metadata.distributions(name="nox")), None)
    return found is not None and numbers(found.version) >= numbers(OLDEST_NOX)


if __name__ == "__main__" and not has_recent_nox():
    home = Path(__file__).resolve().parent / ".nox" / "bootstrap"
    # -E keeps out an old nox on PYTHONPATH.
    python = [home / ("Scripts" if sys.platform == "win32" else "bin") / "python", "-E"]
    if not (home / OLDEST_NOX).exists():
        # A copy of a relocatable Python cannot find its library, so link it, as `-m venv` does.
        venv.create(home, clear=True, symlinks=sys.platform != "win32", with_pip=True)
        subprocess.run([*python, "-m", "pip", "install", "-q", f"nox>={OLDEST_NOX}"], check=True)
        (home / OLDEST_NOX).touch()
    sys.exit(subprocess.call([*python, __file__, *sys.argv[1:]]))

import nox  # noqa: E402

nox.needs_version = ">=2025.2.9"  # The `nox` command reads this from the text, so it is spelt out.
nox.options.error_on_missing_interpreters = True

PROJECT = nox.project.load_toml(Path(__file__).parent / "pyproject.toml")
PYTHONS = nox.project.python_versions(PROJECT)
THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
PEER_TESTS = ["foreign_containers", "statsmodels"]  # These need the slow-to-install "peers".
INPUT_TESTS = [
    "accepted_input",
    "doubtful_input",
    "fast_paths",
    "input_forms",
    "refused_input",
    "scorer",
]


def install(session, *groups):
    session.install("--no-compile", ".", *nox.project.dependency_groups(PROJECT, *groups))


@nox.session
def lint(session):
    """Run ruff on all the code."""
    session.install(*nox.project.dependency_groups(PROJECT, "lint"))
    session.run("ruff", "check", ".")
    # As a host that vendors the folder would. Import order depends on its line length.
    session.run("ruff", "check", "--isolated", "--ignore=I001", "rank_scorer")
    session.run("ruff", "format", "--check", ".")


@nox.session
def types(session):
    """Run strict mypy on the package, then check calls to it as a user's mypy would."""
    install(session, "types")
    session.run("mypy", "rank_scorer")
    session.chdir("tests/typed")
    session.run("mypy", "--config-file=", "--warn-unused-ignores", "usage.py")


@nox.session
def tests(session):
    """Test the installed package, and require every branch to be covered."""
    install(session, "tests", "peers")
    session.run("pytest", *(session.posargs or ["--cov"]))


@nox.session(python=[python for python in PYTHONS if python != THIS_PYTHON], default=False)
def matrix(session):
    """Run the quick tests on the other supported Pythons."""
    install(session, "tests")
    session.run("pytest", "-m", "not slow", *(f"--ignore=tests/test_{n}.py" for n in PEER_TESTS))


@nox.session(python=PYTHONS[0], default=False)
def oldest(session):
    """Run the input tests on the oldest supported NumPy, pandas, polars and pyarrow."""
    install(session, "oldest")
    session.run("pytest", "-m", "not slow", *(f"tests/test_{name}.py" for name in INPUT_TESTS))


@nox.session(default=False)
def example(session):
    """Screen, confirm and compare four selectors in a trade-study study."""
    install(session, "example")
    folders = [Path(session.invoked_from, folder) for folder in session.posargs]
    session.run("python", "tests/examples/study.py", *folders)


@nox.session(default=False)
def bench(session):
    """Time the package beside unchecked peers."""
    install(session, "frames")
    session.run("python", "tests/benchmark/speed.py")


@nox.session(default=False)
def intervals(session):
    """Measure how often the confidence intervals cover the truth."""
    install(session, "frames")
    session.run("python", "tests/simulation/interval_coverage.py")
    session.run("python", "tests/simulation/shared_seeds.py")


@nox.session(default=False)
def alarms(session):
    """Measure how often the README's gate goes red for a method that has not changed."""
    install(session, "frames")
    paths = os.pathsep.join(["tests", "tests/examples"])
    session.run("python", "tests/simulation/gate_alarms.py", env={"PYTHONPATH": paths})


if __name__ == "__main__":
    sys.argv[1:1] = ["--noxfile", __file__]  # Otherwise nox looks in the current folder.
    nox.main()
