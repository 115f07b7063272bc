"""Finding the one elbow to reconstruct in a whole scan."""

import numpy as np

from mskai.elbow.filters import isotropic
from mskai.elbow.landscape import Landscape
from mskai.elbow.recognition import Points, Recognition, recognise, recognise_from
from mskai.elbow.regions import bony_regions
from mskai.elbow.settings import ElbowSettings
from mskai.errors import InputError
from mskai.geometry import Box, Volume, bounding_box
from mskai.laterality import SIDES
from mskai.progress import Progress, tracked

WORK_MM = 0.65
COARSEST_MM = 0.9  # what a larger region finds is found again in a smaller box
MAX_WORK_VOXELS = 16_000_000
STAGE = "Recognising the bones"


class NotRecognisedError(InputError):
    def __str__(self) -> str:
        return f"No elbow was recognised: {self.args[0]}. If the scan does show one, place one point in each bone."


def find_elbow(ct: Volume, points: Points, settings: ElbowSettings, progress: Progress) -> Recognition:
    """Recognise the bones, or take those that hold the `points` if there are any."""
    progress(STAGE, 0)
    regions = bony_regions(ct)
    if points:
        found = recognise_from(_landscape(ct, _region_with(ct, regions, points), settings), points)
    else:
        lands = (_landscape(ct, box, settings) for box in tracked(regions, STAGE, progress))
        found = _chosen([elbow for land in lands for elbow in recognise(land)], settings.elbow)
    if found.labels.geometry.spacing.mean() > COARSEST_MM:
        box = ct.box_around(found.labels.corners(bounding_box(found.labels.voxels)), 15)
        found = recognise_from(_landscape(ct, box, settings), found.points)
    return found


def _landscape(ct: Volume, box: Box, settings: ElbowSettings) -> Landscape:
    region = ct.cropped(box)
    millimetres = max(WORK_MM, (region.voxels.size * region.geometry.voxel_mm3 / MAX_WORK_VOXELS) ** (1 / 3))
    return Landscape(isotropic(region, millimetres), settings.threshold)


def _region_with(ct: Volume, regions: list[Box], points: Points) -> Box:
    corners = []
    for bone, point in points.items():
        index = np.rint(ct.geometry.to_index(point))
        if not np.all((index >= 0) & (index < ct.voxels.shape)):
            raise InputError(f"The {bone.key} point is outside the scan. Give it in LPS millimetres.")
        holding = [
            box for box in regions if all(part.start <= at < part.stop for part, at in zip(box, index, strict=True))
        ]
        corners += [ct.corners(box) for box in holding or [ct.box_around([point], 30)]]
    return ct.box_around(np.vstack(corners), 0)


def _chosen(elbows: list[Recognition], wanted: str) -> Recognition:
    if not elbows:
        raise NotRecognisedError("no three bones in the scan are clearly a humerus, an ulna and a radius")
    elbows.sort(key=lambda elbow: np.mean(list(elbow.points.values()), axis=0)[0])
    if wanted == "auto":
        matching = elbows
    elif wanted in SIDES:
        matching = [elbow for elbow in elbows if elbow.side == wanted]
    else:
        matching = elbows[int(wanted) - 1 : int(wanted)]
    if len(matching) != 1:
        listed = ", ".join(f"{number} (side: {elbow.side})" for number, elbow in enumerate(elbows, start=1))
        raise InputError(
            f"The elbows in view, numbered from the scan's right, are {listed}. Choose one with the elbow setting "
            "(--elbow), or place one point in each of its bones."
        )
    return matching[0]
