import json

import numpy as np
import pytest
import slicer

from mskai.errors import InputError
from mskai.geometry import Geometry, Volume
from mskai.io.annotations import read_boxes, write_boxes
from mskai.scene.pictures import Pictures
from mskai.scene.samples import add_volume

SHAPE, BOX = (200, 400), np.array([[100.0, 50, 300, 100]])


def test_labelme_and_yolo_text_give_the_same_box(tmp_path):
    write_boxes(tmp_path / "a.png", SHAPE, BOX, "strain")
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels" / "b.txt").write_text("\ufeff0 0.5 0,375 0.5 0.25\r\n\r\n", encoding="utf-8")
    assert read_boxes(tmp_path / "a.png", SHAPE) == pytest.approx(BOX)
    assert read_boxes(tmp_path / "b.png", SHAPE) == pytest.approx(BOX)
    assert read_boxes(tmp_path / "c.png", SHAPE).shape == (0, 4)


def test_an_roi_and_landmarks_that_slicer_saved(headless, tmp_path):
    picture = add_volume(headless.scene, Volume(np.zeros((1, *SHAPE), np.uint8), Geometry.axial((1, 0.1, 0.1))), "a")
    landmarks = headless.scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode")
    for point in ([-10, -5, 0], [-30, -10, 0]):
        landmarks.AddControlPoint(point)
    for name, node in (("a", Pictures(picture).add_roi(BOX[0], "bone", (1, 1, 1))), ("b", landmarks)):
        storage = slicer.vtkMRMLMarkupsROIJsonStorageNode() if name == "a" else slicer.vtkMRMLMarkupsJsonStorageNode()
        headless.scene.AddNode(storage).SetFileName(str(tmp_path / f"{name}.mrk.json"))
        assert storage.WriteData(node)
    assert read_boxes(tmp_path / "a.png", SHAPE, 0.1) == pytest.approx(BOX)
    assert read_boxes(tmp_path / "b.png", SHAPE, 0.1) == pytest.approx(BOX + np.array([-32, -32, 32, 32]), abs=0.6)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"shapes": [{"points": [[390, 50], [450, 90]]}]}, "outside its image"),
        ({"shapes": [], "imageWidth": 800, "imageHeight": 400}, "drawn on a picture of 800 x 400"),
        ({"boxes": []}, "cannot be read as boxes"),
    ],
)
def test_refusals(tmp_path, content, cause):
    (tmp_path / "a.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        read_boxes(tmp_path / "a.png", SHAPE)
