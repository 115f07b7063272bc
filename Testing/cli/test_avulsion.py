import json

import numpy as np
import pytest
from PIL import Image

from mskai.io.annotations import write_boxes
from mskai.phantoms.bone import bone_still
from Testing.support.files import on_screen, report_in

pytestmark = pytest.mark.usefixtures("no_network", "empty_store")
COVERS = "--view", "medial elbow", "--probe", "L12", "--youngest", 18, "--oldest", 40


def normals(folder, seeds):
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        Image.fromarray(bone_still(False, seed)[0]).save(folder / f"p{seed}_1.png")
    return folder


def test_run_scores_stills_and_sweeps_and_shows_no_banner(mskai, tmp_path, output):
    previews = []
    for name in ("DOE^JANE", "ROE^RICHARD"):
        frames = [Image.fromarray(on_screen(bone_still(frame == 1)[0], name)) for frame in range(3)]
        frames[0].save(tmp_path / "still.png")
        frames[0].save(tmp_path / "sweep.tif", append_images=frames[1:])
        assert (
            mskai("avulsion", "run", tmp_path / "still.png", tmp_path / "sweep.tif", "-o", output, "--overwrite")[0]
            == 0
        )
        previews.append((output / "preview.png").read_bytes())
    still, sweep = report_in(output)["images"]
    assert previews[0] == previews[1]
    assert (still["file"], still["has_regions_to_review"], sweep["worst_frame"]) == ("still.png", False, 1)
    assert Image.open(output / sweep["error_map"]).n_frames == 3


def test_a_blank_picture_is_refused_and_nothing_is_written(mskai, tmp_path, output):
    Image.new("L", (300, 300)).save(normals(tmp_path, [0]) / "blank.png")
    code, message = mskai("avulsion", "run", tmp_path / "p0_1.png", tmp_path / "blank.png", "-o", output)
    assert (code, output.exists()) == (2, False)
    assert "blank.png: The picture is blank" in message


def test_a_clinic_trains_calibrates_and_gets_a_verdict_only_where_the_model_holds(mskai, tmp_path, output):
    data, model = normals(tmp_path / "normal", range(4)), tmp_path / "model"
    assert mskai("avulsion", "train", data, "-o", model, "--steps", 150, "--held-out", 0)[0] == 0
    calibrate = "avulsion", "calibrate", data, "--model", model, "--specificity", 0.9, *COVERS
    normals(data, range(4, 12))
    assert "at least 9 normal cases of patients that training did not see, and there are 8" in mskai(*calibrate)[1]
    normals(data, [12])
    assert mskai(*calibrate)[0] == 0
    assert "gives no verdict" in mskai(*calibrate, "--model", "bone")[1]

    Image.fromarray(bone_still(True, 50)[0]).save(tmp_path / "torn.png")
    run = (
        "avulsion",
        "run",
        tmp_path / "torn.png",
        data / "p5_1.png",
        "-o",
        output,
        "--overwrite",
        "--model",
        model,
        *COVERS[:4],
    )
    mskai(*run, "--age", 25)
    assert [image["verdict"] for image in report_in(output)["images"]] == [
        "above the threshold",
        "within the threshold",
    ]
    assert "growth plate" in mskai(*run, "--age", 12)[1]
    assert "only the probe 'L12'" in mskai(*run, "--age", 25, "--probe", "C5")[1]
    assert report_in(output)["images"][0]["verdict"] is None


def test_the_paper_preset_trains_both_networks_and_falls_back_to_the_full_image(mskai, tmp_path, output):
    data, model = normals(tmp_path / "data" / "normal", range(2)), tmp_path / "model"
    for picture in list(data.iterdir()):
        write_boxes(picture, (400, 480), np.array([[60, 100, 420, 280]]), "bone")
    assert mskai("avulsion", "train", data, "-o", model, "--preset", "paper", "--steps", 2)[0] == 0
    assert json.loads((model / "card.json").read_bytes())["training"]["steps"] == {"YOLO": 2, "Errors": 2}
    assert mskai("avulsion", "run", data / "p0_1.png", "-o", output, "--model", model)[0] == 0
    assert report_in(output)["images"][0]["bone_box"] is None


def test_evaluate_gives_the_papers_four_figures(mskai, tmp_path, output):
    normals(tmp_path / "normal", range(3))
    for part, index in (("abnormal", 0), ("masks", 1)):
        (tmp_path / part).mkdir()
        for seed in range(3):
            Image.fromarray(bone_still(True, seed)[index]).save(tmp_path / part / f"p{seed}_1.png")
    assert mskai("avulsion", "evaluate", tmp_path, "-o", output)[0] == 0
    assert [figure["value"] > 0.97 for figure in report_in(output)["results"].values()] == [True] * 4
