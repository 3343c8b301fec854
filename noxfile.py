"""Checks and demonstrations. `python3 noxfile.py` runs lint, types and tests; `-l` lists all."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036  An older Python may start this file.
    sys.exit(f"This needs Python 3.10 or later, not {sys.version.split()[0]}.")

import os
import re
import subprocess
import venv
from importlib import metadata
from pathlib import Path

OLDEST_NOX = "2025.2.9"


def has_recent_nox():
    def numbers(version):
        return [int(number) for number in re.findall(r"\d+", version)]

    found = next(iter(metadata.distributions(name="nox")), None)
    return found is not None and numbers(found.version) >= numbers(OLDEST_NOX)


def is_this_python_with_nox(python):
    probe = [python, "-E", "-c", f"import nox, sys; sys.exit(sys.version != {sys.version!r})"]
    return python.exists() and subprocess.call(probe, stderr=subprocess.DEVNULL) == 0


if __name__ == "__main__" and not has_recent_nox():
    home = Path(__file__).resolve().parent / ".nox" / "bootstrap"
    python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    run_module = [python, "-E", "-m"]  # -E keeps out an old nox on PYTHONPATH.
    if not ((home / OLDEST_NOX).exists() and is_this_python_with_nox(python)):
        # A copy of a relocatable Python cannot find its library, so link it, as `-m venv` does.
        venv.create(home, clear=True, symlinks=sys.platform != "win32", with_pip=True)
        subprocess.run([*run_module, "pip", "install", "-q", f"nox>={OLDEST_NOX}"], check=True)
        (home / OLDEST_NOX).touch()
    # nox loads this file under another name than __main__, so it cannot come here again.
    sys.exit(subprocess.call([*run_module, "nox", "--noxfile", __file__, *sys.argv[1:]]))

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
    "index_levels",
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
    """Screen, confirm and compare a grid of selectors in a trade-study study."""
    install(session, "example")
    study = Path("tests/examples/study.py").resolve()
    session.chdir(session.invoked_from)  # A folder is named from there.
    session.run("python", study, *session.posargs)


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
    session.run("python", "tests/simulation/random_starts.py")


@nox.session(default=False)
def alarms(session):
    """Measure how often the manual's gate goes red for a method that has not changed."""
    install(session, "frames")
    paths = os.pathsep.join(["tests", "tests/examples"])
    session.run("python", "tests/simulation/gate_alarms.py", env={"PYTHONPATH": paths})


if __name__ == "__main__":
    sys.argv[1:1] = ["--noxfile", __file__]  # Otherwise nox looks in the current folder.
    nox.main()
