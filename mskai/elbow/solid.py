"""Making each bone one solid body, or a few fragments."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from mskai.elbow.bones import Bone
from mskai.geometry import Box, Volume, bounding_box

SPECK_MM3 = 4
CRUMB_MM3 = 50


def make_solid(labels: Volume) -> None:
    """Fill the cavities in each bone, also where the scan's end opens them, and remove specks."""
    for bone in Bone:
        if not (labels.voxels == bone).any():
            continue
        box = bounding_box(labels.voxels == bone, 1)
        part = labels.voxels[box]
        for axis in range(3):
            for end in (np.moveaxis(part, axis, 0)[0], np.moveaxis(part, axis, 0)[-1]):
                end[ndimage.binary_fill_holes(end == bone) & (end == 0)] = bone
        spaces, count = ndimage.label(part != bone)
        is_cavity = np.ones(count + 1, bool)
        is_cavity[np.concatenate([spaces.take([0, -1], axis).ravel() for axis in range(3)])] = False
        part[is_cavity[spaces] & ((part == 0) | (part == Bone.UNASSIGNED))] = bone

        for around, piece, size in fragments(Volume(part == bone, labels.geometry)):
            if size < CRUMB_MM3:  # too small to be sure whose it is
                part[around][piece] = Bone.UNASSIGNED if size >= SPECK_MM3 else 0


def fragments(mask: Volume) -> Iterator[tuple[Box, np.ndarray, float]]:
    """Each connected part's box, its mask in that box and its cubic millimetres, the largest first."""
    parts, _ = ndimage.label(mask.voxels)
    boxes, sizes = ndimage.find_objects(parts), np.bincount(parts[mask.voxels])[1:] * mask.geometry.voxel_mm3
    for index in np.argsort(-sizes, kind="stable"):
        # The margin tells the sides of the box from the ends of the scan.
        box = tuple(slice(max(part.start - 1, 0), part.stop + 1) for part in boxes[index])
        yield box, parts[box] == index + 1, float(sizes[index])
