"""Slicer's .mrk.json files."""

import json
from pathlib import Path

import numpy as np

SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/main/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.3.json#"
)


def write_markup(path: Path, kind: str, points: np.ndarray) -> None:
    """`kind` is a markup type, such as "Angle", and `points` are LPS millimetres."""
    controls = [{"position": point, "positionStatus": "defined"} for point in points.round(3).tolist()]
    markup = {"type": kind, "coordinateSystem": "LPS", "coordinateUnits": "mm", "controlPoints": controls}
    path.write_text(json.dumps({"@schema": SCHEMA, "markups": [markup]}, indent=2) + "\n", encoding="utf-8")
