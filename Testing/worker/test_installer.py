"""With real pip and uv, from a folder of wheels."""

import os
import subprocess
import sys
import zipfile

import pytest

from mskai.errors import Cancelled, InputError
from mskai.worker import environment
from mskai.worker.environment import NotInstalledError, Sources, installed, private_folder, python_for, requirements
from mskai.worker.installer import UV, Installation, download_megabytes, remove_environment

pytestmark = pytest.mark.usefixtures("empty_store")


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roues à part")
    subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder, UV], check=True)
    with zipfile.ZipFile(folder / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return folder


@pytest.fixture(autouse=True)
def no_other_python(monkeypatch, tmp_path):
    monkeypatch.setattr(environment, "CHECKOUT", tmp_path)
    monkeypatch.delenv("MSKAI_PYTHON", raising=False)


def install(wanted, repair=False):
    installation = Installation(wanted, os.environ, repair)
    while not installation.poll():
        pass


def test_install_cancel_fail_repair_and_remove(wheels, monkeypatch):
    monkeypatch.setattr(environment, "requirements", lambda extra: {"tiny"})
    Sources(wheels=str(wheels)).save()
    cancelled = Installation({"tiny"}, os.environ)
    cancelled.poll(seconds=0.2)
    cancelled.cancel()
    with pytest.raises(Cancelled):
        cancelled.poll()
    with pytest.raises(NotInstalledError):
        python_for("elbow")

    install({"tiny"})
    with pytest.raises(InputError, match=r"(?s)Installing packages failed.*absent"):
        install({"absent"})
    next(private_folder().rglob("tiny.py")).unlink()
    install(set(), repair=True)
    assert subprocess.run([python_for("elbow"), "-c", "import tiny"]).returncode == 0
    remove_environment()
    assert (installed(), private_folder().exists()) == (set(), False)


def test_a_module_asks_only_for_what_it_needs():
    assert not any("torch" in requirement for requirement in requirements("elbow"))
    assert requirements("elbow") < requirements("sam")
    assert download_megabytes(requirements("elbow"), False) < download_megabytes(requirements("sam"), False)


def test_an_existing_environment_is_used_as_it_is(tmp_path):
    Sources(python=sys.prefix).save()
    assert python_for("sam").startswith(sys.prefix)
    Sources(python=str(tmp_path / "gone")).save()
    with pytest.raises(InputError, match="no Python at"):
        python_for("sam")
