"""The geometry in an NRRD header."""

from typing import Any

import numpy as np

from mskai.geometry import Geometry

SIGNS_TO_LPS = {
    "right-anterior-superior": (-1, -1, 1),
    "ras": (-1, -1, 1),
    "left-anterior-superior": (1, -1, 1),
    "las": (1, -1, 1),
}


def nrrd_geometry(header: dict[str, Any]) -> Geometry:
    """The geometry of the three spatial axes, or unit spacing if the header has no three."""
    steps = np.asarray(header.get("space directions", np.empty((0, 0))), float)
    steps = steps[~np.isnan(steps).any(axis=1)]
    if steps.shape != (3, 3):
        return Geometry()
    signs = SIGNS_TO_LPS.get(header.get("space", "").lower(), (1, 1, 1))
    return Geometry(steps[::-1] * signs, np.asarray(header.get("space origin", (0, 0, 0))) * signs)
