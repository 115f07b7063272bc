import json

import numpy as np
import pytest
from PIL import Image

from mskai.io.annotations import write_boxes
from mskai.phantoms.muscle import muscle_pair
from Testing.support.files import report_in

pytestmark = pytest.mark.usefixtures("no_network", "empty_store")


@pytest.fixture
def pairs(tmp_path):
    (folder := tmp_path / "pairs").mkdir()
    for seed in range(2):
        left, right, tear = muscle_pair(seed)
        for side, picture in (("left", left), ("right", right)):
            Image.fromarray(picture).save(folder / f"p{seed}_{side}.png")
        write_boxes(folder / f"p{seed}_right.png", right.shape, tear[None], "strain")
    return folder


def test_the_bundled_model_never_says_strain(mskai, pairs, output):
    assert mskai("strain", "run", pairs / "p0_left.png", pairs / "p0_right.png", "-o", output)[0] == 0
    assert [(one["side"], one["label"]) for one in report_in(output)["findings"]] == [("right", "asymmetry to review")]
    assert mskai("strain", "evaluate", pairs, "-o", output, "--overwrite")[0] == 0
    assert report_in(output)["results"]["F1"]["value"] == 1


@pytest.mark.parametrize(
    "options", [("--folds", 2), ("--channels", "hog", "--detector", "yolo26n", "--lesions", "real")]
)
def test_two_stages_train_and_run_without_a_network(mskai, pairs, tmp_path, output, options):
    assert mskai("strain", "train", pairs, "-o", tmp_path / "model", "--steps", 2, *options)[0] == 0
    card = json.loads((tmp_path / "model" / "card.json").read_bytes())
    assert card["training_data"]["patients"] == 2
    assert (card["results"] or {}).get("patients") == (2 if "--folds" in options else None)
    run = "strain", "run", pairs / "p0_left.png", pairs / "p0_right.png", "-o", output, "--model", tmp_path / "model"
    assert "too few cases to tune" in mskai(*run, "--decision", "fusion")[1]
    assert ("x strain." in mskai(*run)[1]) == ("real" in options)


def test_every_fault_of_a_training_set_is_named(mskai, pairs, output):
    (pairs / "p0_left.png").rename(pairs / "p7_left.png")
    write_boxes(pairs / "p1_right.png", (440, 500), np.array([[480, 10, 560, 40]]), "strain")
    for side in ("left", "right"):
        (pairs / f"p2_{side}.png").write_bytes((pairs / "p1_left.png").read_bytes())
    code, message = mskai("strain", "train", pairs, "-o", output)
    assert (code, output.exists()) == (2, False)
    assert all(
        cause in message
        for cause in ("p0_right.png is unpaired", "p7_left.png is unpaired", "outside its image", "same picture")
    )
