"""The boxes that belong to a picture: from Labelme, as YOLO text, or as Slicer's ROIs or landmarks."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

from mskai.errors import InputError
from mskai.io.reading import reading

SUFFIXES = (".mrk.json", ".json", ".txt")
LANDMARK_MARGIN = 0.08  # of the picture's width
OVERHANG = 2  # pixels by which a box drawn up to the edge may pass it


def annotation_file(picture: Path) -> Path | None:
    """It has the picture's name, and lies beside it or in a folder named labels."""
    folders = (picture.parent, picture.parent / "labels", picture.parent.parent / "labels")
    files = (
        folder / f"{picture.stem}{case(suffix)}"
        for folder in folders
        for suffix in SUFFIXES
        for case in (str, str.upper)
    )
    return next((file for file in files if file.is_file()), None)


def read_boxes(picture: Path, shape: tuple[int, ...], mm_per_pixel: float | None = None) -> np.ndarray:
    """(x0, y0, x1, y1) in pixels. A picture without a file has none."""
    if not (path := annotation_file(picture)):
        return np.empty((0, 4))
    size = np.array([shape[1], shape[0]])
    with reading(path, "boxes"):
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() == ".txt":
            outlines = [_yolo(line) * size for line in text.splitlines() if line.strip()]
        elif "markups" in (content := json.loads(text)):
            outlines = [_markup(one, mm_per_pixel or 1, size) for one in content["markups"]]
        else:
            drawn_on = [int(content.get("imageWidth", size[0])), int(content.get("imageHeight", size[1]))]
            if drawn_on != size.tolist():
                raise InputError(
                    f"{path.name} was drawn on a picture of {drawn_on[0]} x {drawn_on[1]}, not on this one."
                )
            outlines = [_labelme(one) for one in content["shapes"]]
        boxes = np.reshape([[outline.min(axis=0), outline.max(axis=0)] for outline in outlines], (-1, 4))
    for box in boxes:
        if not (min(box) >= -OVERHANG and all(box[2:] <= size + OVERHANG) and all(box[2:] - box[:2] >= 1)):
            raise InputError(
                f"The box {box.round().tolist()} in {path.name} is empty or lies outside its image, which is "
                f"{size[0]} x {size[1]}. Draw it again on this image."
            )
    return np.clip(boxes, 0, np.tile(size, 2))


def write_boxes(picture: Path, shape: tuple[int, ...], boxes: np.ndarray, label: str) -> None:
    """As Labelme, which can then edit them."""
    shapes = [
        {"label": label, "shape_type": "rectangle", "points": box.reshape(2, 2).round(1).tolist()} for box in boxes
    ]
    content = {
        "shapes": shapes,
        "imagePath": picture.name,
        "imageData": None,
        "imageHeight": shape[0],
        "imageWidth": shape[1],
    }
    picture.with_suffix(".json").write_text(json.dumps(content, indent=2), encoding="ascii")


def _yolo(line: str) -> np.ndarray:
    _, x, y, width, height = map(float, line.replace(",", ".").split())
    return np.array([[x - width / 2, y - height / 2], [x + width / 2, y + height / 2]])


def _labelme(shape: dict[str, Any]) -> np.ndarray:
    points = np.array(shape["points"], float)
    if shape.get("shape_type") == "circle":
        return points[0] + np.linalg.norm(points[1] - points[0]) * np.array([[-1], [1]])
    return points


def _markup(markup: dict[str, Any], mm_per_pixel: float, size: np.ndarray) -> np.ndarray:
    """Slicer lays a picture's columns along x and its rows along y, in LPS, with the first pixel's centre at 0."""
    if markup["type"] == "ROI":
        corners = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * markup["size"]
        points = corners @ np.reshape(markup.get("orientation", np.eye(3)), (3, 3)).T + markup["center"]
    else:
        points = np.array(
            [one["position"] for one in markup["controlPoints"] if one.get("positionStatus", "defined") == "defined"]
        )
    pixels = points[:, :2] * (-1 if markup.get("coordinateSystem") == "RAS" else 1) / mm_per_pixel + 0.5
    if markup["type"] == "ROI":
        return pixels
    margin = LANDMARK_MARGIN * size[0]
    return np.vstack([pixels, np.clip([pixels.min(axis=0) - margin, pixels.max(axis=0) + margin], 0, size)])
