"""The package works when vendored, or installed alone from a wheel or a git URL."""

import shutil
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest
from flit_core import buildapi
from processes import pip, run_python

import rank_scorer

ROOT = Path(__file__).parent.parent
NO_CACHES = shutil.ignore_patterns("__pycache__")
USE = """
import pickle
scorer = rs.RankSelectionScorer(metrics=["mae"])
objects = [scorer, rs.Run(1, 3), rs.compare(1, [1, 2], by=["a", "b"])]
scorer, run, table = pickle.loads(pickle.dumps(objects))
print(scorer.score([run]), table["b"]["bias"].value, rs.__version__)
"""
USED = f"{{'mae': 2.0}} 1.0 {rank_scorer.__version__}"


def test_vendored_under_another_name_with_no_site_packages(tmp_path):
    folder = tmp_path / "host" / "_vendor" / "scoring"
    shutil.copytree(Path(rank_scorer.__file__).parent, folder, ignore=NO_CACHES)
    code = f"from host._vendor import scoring as rs{USE}"
    assert run_python("-S", "-E", "-Werror", "-c", code, cwd=tmp_path) == USED


def test_a_vendored_copy_warns_at_its_hosts_line(tmp_path):
    shutil.copytree(Path(rank_scorer.__file__).parent, tmp_path / "host" / "rs", ignore=NO_CACHES)
    call = "rs.mae(csv.DictReader(['true_rank,selected_rank', '1,1,1'], restkey='rest'))"
    (tmp_path / "host" / "rs_user.py").write_text(f"import csv\nfrom . import rs\n{call}")
    code = """import warnings
warnings.showwarning = lambda message, kind, path, line, *_: print(path[-10:], line)
import host.rs_user"""
    assert run_python("-S", "-E", "-c", code, cwd=tmp_path) == "rs_user.py 3"


def test_the_licence_travels_inside_the_package():
    source = Path(rank_scorer.__file__).read_text(encoding="utf-8")
    comments = "\n".join(line[2:] for line in source.splitlines() if line.startswith("#"))
    assert comments == (ROOT / "LICENSE").read_text(encoding="utf-8").strip()


def test_only_the_standard_library_is_imported():
    code = f"""import sys
before = set(sys.modules)
import rank_scorer as rs{USE}
print({{name.split(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names)"""
    assert run_python("-I", "-c", code) == f"{USED}\n{{'rank_scorer'}}"


def test_frames_are_scored_when_numpy_is_not_loaded():
    code = """import sys, polars, rank_scorer
frame = polars.DataFrame({"true_rank": [1, 1], "selected_rank": [2, 4]})
print(rank_scorer.bias(frame), "numpy" in sys.modules)"""
    assert run_python("-I", "-c", code) == "2.0 False"


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "rank_scorer", folder / "rank_scorer", ignore=NO_CACHES)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def install_and_use(requirement, home):
    venv.create(home, symlinks=sys.platform != "win32")
    python = home / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    pip("--python", python, "install", requirement)
    installed = pip("--python", python, "list", "--format=freeze").replace("_", "-")
    assert installed == f"rank-scorer=={rank_scorer.__version__}"
    return run_python("-I", "-c", f"import rank_scorer as rs{USE}", python=python)


@pytest.mark.slow
def test_a_wheel_installs_into_an_empty_environment(source, tmp_path):
    pip("wheel", "--wheel-dir", tmp_path, source)
    (wheel,) = tmp_path.glob("*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "rank_scorer/py.typed" in archive.namelist()
    assert install_and_use(wheel, tmp_path / "empty") == USED


def test_the_sdist_holds_the_tests_and_the_noxfile(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with tarfile.open(tmp_path / buildapi.build_sdist(tmp_path)) as archive:
        names = {name.split("/", 1)[1] for name in archive.getnames()}
    assert names >= {"noxfile.py", "tests/conftest.py", "tests/examples/new.csv"}
    assert [name for name in names if "__pycache__" in name] == []


@pytest.mark.slow
def test_a_git_url_installs_into_an_empty_environment(source, tmp_path):
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message=Test"]):
        subprocess.run([*git, *command], cwd=source, check=True)
    assert install_and_use(f"git+{source.as_uri()}", tmp_path / "empty") == USED
