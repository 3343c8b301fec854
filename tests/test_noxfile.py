"""`python3 noxfile.py` installs nox for the Python that starts it, whatever ran there before."""

import shutil
import subprocess
import sys
import venv
from contextlib import suppress

import pytest
from processes import pip, run_python, try_python
from recipes import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="uses links")]

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
SESSION = """
@nox.session(python=False)
def version(session):
    print(THIS_PYTHON)


"""
# A chain of relaunches would fill the machine's memory, so a test that risks one cuts it short.
DEPTH_CAP = """import os
os.environ["DEPTH"] = os.environ.get("DEPTH", "") + "+"
if len(os.environ["DEPTH"]) > 2:
    os._exit(99)
"""


def check_out(folder):
    """Copy the noxfile, and give it a session that prints which Python runs it."""
    folder.mkdir()
    shutil.copy(ROOT / "pyproject.toml", folder)
    text = (ROOT / "noxfile.py").read_text(encoding="utf-8")
    text = text.replace("@nox.session\n", f"{SESSION}@nox.session\n", 1)
    (folder / "noxfile.py").write_text(text, encoding="utf-8")
    return folder


def version_run(checkout, **options):
    return run_python(checkout / "noxfile.py", "-s", "version", **options)


@pytest.fixture(scope="module")
def first_checkout(tmp_path_factory):
    """Bootstrap from another folder, with an old nox in the way."""
    home = tmp_path_factory.mktemp("first")
    pip("install", "--no-deps", "--target", home / "old", "nox==2024.4.15")
    checkout = check_out(home / "checkout")
    assert version_run(checkout, cwd=home, PYTHONPATH=str(home / "old")) == VERSION
    return checkout


@pytest.fixture
def checkout(first_checkout, tmp_path):
    return shutil.copytree(first_checkout, tmp_path / "checkout", symlinks=True)


@pytest.fixture
def packages(checkout):
    (folder,) = checkout.glob(".nox/bootstrap/lib/*/site-packages")
    (folder / "sitecustomize.py").write_text(DEPTH_CAP)
    return folder


@pytest.fixture
def other_version():
    for version in {f"3.{minor}" for minor in range(10, 16)} - {VERSION}:
        with suppress(OSError, subprocess.CalledProcessError):
            run_python("-c", "import ensurepip", python=f"python{version}")
            return version
    pytest.skip("needs a second Python on PATH")


def test_an_old_python_is_refused_before_anything_is_built(tmp_path):
    checkout = check_out(tmp_path / "checkout")
    code = """import runpy, sys
sys.version_info, sys.version = (3, 9, 6), "3.9.6 (default)"
runpy.run_path("noxfile.py", run_name="__main__")"""
    process = try_python("-c", code, cwd=checkout)
    assert process.returncode == 1
    assert process.stderr == "This needs Python 3.10 or later, not 3.9.6.\n"
    assert not (checkout / ".nox").exists()


def test_a_sound_bootstrap_is_linked_and_kept(checkout, packages):
    assert version_run(checkout) == VERSION
    assert (packages / "sitecustomize.py").exists()
    assert (checkout / ".nox/bootstrap/bin/python").is_symlink()


@pytest.mark.parametrize("arguments", [[], ["my runs"], ["my runs", "--resume"]], ids=str)
def test_the_example_gets_only_the_users_arguments_and_folder(arguments, checkout, tmp_path):
    study = checkout / "tests/examples/study.py"
    study.parent.mkdir(parents=True)
    study.write_text("import os, sys; print(os.getcwd(), sys.argv[1:])")
    flags = ["--no-venv", "--no-install", "-s", "example", "--", *arguments]
    output = run_python(checkout / "noxfile.py", *flags, cwd=tmp_path)
    assert output == f"{tmp_path.resolve()} {arguments}"


def test_the_version_that_starts_it_is_the_one_used(checkout, other_version, tmp_path):
    bare = tmp_path / "bare"  # The other Python may have a nox of its own.
    run_python("-m", "venv", "--without-pip", bare, python=f"python{other_version}")
    assert version_run(checkout, python=bare / "bin/python") == other_version


def test_it_is_built_again_when_its_interpreter_is_gone(checkout, tmp_path):
    link = checkout / ".nox/bootstrap/bin/python"
    link.unlink()
    link.symlink_to(tmp_path / "old place/.venv/bin/python")  # Python 3.10 links to the .venv.
    assert version_run(checkout) == VERSION


def test_it_is_built_again_when_its_python_was_upgraded(checkout, packages):
    # The link then leads to a Python whose own folder of packages is empty.
    packages.parent.rename(packages.parent.with_name("python3.older"))
    venv.create(checkout / ".nox/bootstrap", symlinks=True)
    (packages / "sitecustomize.py").write_text(DEPTH_CAP)
    assert version_run(checkout) == VERSION


def test_it_does_not_relaunch_twice_even_if_its_nox_will_not_do(checkout, packages):
    (metadata,) = packages.glob("nox-*.dist-info/METADATA")
    metadata.write_text("Metadata-Version: 2.1\nName: nox\nVersion: 2024.4.15\n")
    process = try_python(checkout / "noxfile.py", "-l")
    assert (process.returncode, "2024.4.15" in process.stderr) == (2, True)
