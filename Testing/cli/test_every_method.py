"""What all five methods promise: nothing is lost on a bad day, and nothing names the patient."""

import json
import resource
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from mskai.phantoms.bone import bone_still
from mskai.phantoms.muscle import muscle_pair
from mskai.phantoms.shoulder import shoulder_study
from mskai.store.listing import BUNDLED
from Testing.support.files import cine, on_screen, report_in, slices_of, write_dicom, write_study

METHODS = ("flexicl", "elbow", "avulsion", "strain", "bankart")
MALFORMED_UID = "1.2.04711.4711"  # pydicom quotes such values in its warnings


def saved_screens(folder, echoes, banner):
    frames = np.stack([on_screen(echo, banner) for echo in echoes])
    return next(write_dicom(folder, [cine(frames, "RGB")]).iterdir()).rename(folder / "IM1")


@pytest.fixture
def command(request, tmp_path, output):
    """`mskai METHOD run` on DICOM files, in a folder that is named after their patient."""

    def inputs(method, folder, banner):
        if method == "elbow":
            ct = request.getfixturevalue("elbow_phantom")[0]
            return [write_dicom(folder, slices_of(ct, SeriesDescription=banner, SeriesInstanceUID=MALFORMED_UID))]
        if method == "bankart":
            study = write_study(folder, shoulder_study(True, 1001, easy=True)[0], StudyDescription=banner)
            return study, "--model", request.getfixturevalue("toy_bankart_model")
        if method == "avulsion":
            return [saved_screens(folder, [bone_still(fragment=True)[0]], banner)]
        if method == "strain":
            return [saved_screens(folder / str(side), [muscle_pair()[side]], banner) for side in (0, 1)]
        phantom = request.getfixturevalue("sweep_phantom")
        (folder / "masks").mkdir(parents=True)
        Image.fromarray(np.pad(phantom.labels[2].astype(np.uint8), ((70, 50), (120, 140)))).save(folder / "masks/2.png")
        sweep = saved_screens(folder / "cine", phantom.sweep.frames[:6], banner)
        return sweep, "--masks", folder / "masks", "--learning-steps", 50

    def line(method, banner="Secret Sam"):
        return method, "run", *inputs(method, tmp_path / banner, banner), "-o", output, "--overwrite"

    return line


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.filterwarnings("ignore:Invalid value for VR UI")
@pytest.mark.parametrize("method", METHODS)
def test_no_identifier_comes_out_and_a_full_disk_loses_nothing(mskai, command, output, method):
    line = command(method)
    run = subprocess.run([sys.executable, "-m", "mskai", *map(str, line)], capture_output=True, check=True)
    earlier, identifiers = files_in(output), (b"Secret", b"ID4711", MALFORMED_UID.encode())
    assert not [word for word in identifiers for text in (run.stdout, run.stderr, *earlier.values()) if word in text]

    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (500, int(0.9 * max(map(len, earlier.values())))):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, unlimited[1]))
        try:
            code, message = mskai(*line)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
        assert (code, "Make room" in message) == (2, True)
        assert files_in(output) == earlier


@pytest.mark.parametrize("method", ["avulsion", "strain"])
def test_the_name_on_the_banner_changes_no_pixel(mskai, command, output, method):
    pictures = []
    for banner in ("DOE^JANE", "MUSTERMANN^MAX"):
        assert mskai(*command(method, banner))[0] == 0
        pictures.append({name: one for name, one in files_in(output).items() if name.endswith(".png")})
    assert "preview.png" in pictures[0]
    assert pictures[0] == pictures[1]


@pytest.mark.parametrize("method", ["avulsion", "strain"])
def test_a_kill_while_writing_loses_nothing(mskai, command, output, method):
    line = command(method)
    assert mskai(*line)[0] == 0
    earlier = files_in(output)
    dying = "import os, mskai.io.report as r, mskai.cli.main as cli; r.write_facts = lambda *_: os._exit(9); cli.main()"
    assert subprocess.run([sys.executable, "-c", dying, *map(str, line)], check=False).returncode == 9
    assert {path.name: path.read_bytes() for path in output.glob("[!.]*")} == earlier
    assert mskai(*line)[0] == 0  # and it clears what the kill left
    assert sorted(files_in(output)) == sorted([*report_in(output)["files"], "report.json"])


def cut_weights(model):
    (model / "weights.safetensors").write_bytes((model / "weights.safetensors").read_bytes()[:-100])


def cut_card(model):
    (model / "card.json").write_bytes((model / "card.json").read_bytes()[:100])


def edited_card(model):
    card = json.loads((model / "card.json").read_bytes())
    (model / "card.json").write_text(json.dumps(card | {"settings": {}}))


@pytest.mark.parametrize("damage", [cut_weights, cut_card, edited_card])
@pytest.mark.parametrize("method", ["avulsion", "strain", "bankart"])
def test_a_damaged_model_is_refused(mskai, command, toy_bankart_model, tmp_path, output, method, damage):
    whole = {"avulsion": BUNDLED / "bone", "strain": BUNDLED / "muscle", "bankart": toy_bankart_model}[method]
    damage(model := shutil.copytree(whole, tmp_path / "model"))
    code, message = mskai(*command(method), "--model", model)
    assert (code, "damaged" in message, output.exists()) == (2, True, False)
