import socket

import numpy as np
import pytest
from PIL import Image

from mskai.cli.main import main
from mskai.elbow.method import reconstruct
from mskai.phantoms.elbow import ElbowPhantom
from mskai.phantoms.sweep import bone_sweep
from mskai.worker.client import Worker
from mskai.workflows.bankart import train_on_phantoms
from Testing.support.data import DATA


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the public test data is absent; set MSKAI_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def sweep_phantom():
    return bone_sweep(frames=24)


@pytest.fixture(scope="session")
def elbow_phantom():
    """A right elbow's CT, and its true labels."""
    return ElbowPhantom(spacing=(0.9, 0.7, 0.7), extent=(110, 130, 100)).scan()


@pytest.fixture(scope="session")
def elbow_result(elbow_phantom):
    return reconstruct(elbow_phantom[0])


@pytest.fixture(scope="session")
def toy_bankart_model(tmp_path_factory):
    train_on_phantoms(folder := tmp_path_factory.mktemp("toy"))
    return folder


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("MSKAI_HOME", str(tmp_path / "Données"))


@pytest.fixture
def no_network(monkeypatch):
    """Some libraries swallow the error, so the attempts are counted too."""
    attempts = []

    def refuse(*address, **_):
        attempts.append(address)
        raise OSError("no network in this test")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert not attempts


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def sweep_folders(sweep_phantom, tmp_path):
    """The phantom as a user keeps it: a folder of frames, and masks on two of them."""
    frames, masks = tmp_path / "Séance 1" / "frames", tmp_path / "Séance 1" / "masks"
    frames.mkdir(parents=True)
    masks.mkdir()
    for number, frame in enumerate(sweep_phantom.sweep.frames):
        Image.fromarray(frame).save(frames / f"frame{number}.png")
    for number in (4, 18):
        Image.fromarray(sweep_phantom.labels[number].astype(np.uint8)).save(masks / f"frame{number}.png")
    return frames, masks


@pytest.fixture
def mskai(capsys):
    """Run a command. Returns its exit code and what it printed."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def worker():
    worker = Worker()
    yield worker
    worker.stop()


@pytest.fixture(scope="session")
def _headless(tmp_path_factory):
    from Testing.support.scene import HeadlessScene

    return HeadlessScene(tmp_path_factory.mktemp("slicer"))


@pytest.fixture
def headless(_headless):
    yield _headless
    _headless.scene.Clear(0)
