"""One picture that shows how a reconstruction went."""

import numpy as np

from mskai.elbow.result import Reconstruction
from mskai.geometry import Geometry, Volume, bounding_box
from mskai.preview import sheet, tile

WINDOW = (-250, 1250)
PLANES = ("axial", "coronal", "sagittal")


def preview(ct: Volume | None, result: Reconstruction) -> np.ndarray:
    """In each plane, a projection of the whole and three slices through the joint. Without a CT, bone is grey."""
    labels = Volume(result.masks.layers[0], result.masks.geometry).oriented_like(Geometry())
    box = bounding_box(labels.voxels, 8 / labels.geometry.spacing)
    labels = labels.cropped(box)
    voxels = ct.oriented_like(Geometry()).voxels[box] if ct else (labels.voxels > 0) * np.int16(1000) - 500
    joint = labels.geometry.to_index(result.flexion.points[1]) if result.flexion else np.array(voxels.shape) / 2
    tiles = []
    for axis, plane in enumerate(PLANES):
        spacing = labels.geometry.spacing
        cuts = np.clip(joint[axis] + np.array([-12, 0, 12]) / spacing[axis], 0, voxels.shape[axis] - 1).astype(int)
        views = [("projection", slice(None)), *(("slice", slice(cut, cut + 1)) for cut in cuts)]
        for kind, part in views:
            # Superior is up, as radiologists hang them.
            picture, marked = (np.moveaxis(one, axis, 0)[part, :: -1 if axis else 1] for one in (voxels, labels.voxels))
            masks = [((marked == segment.value).any(axis=0), segment.colour) for segment in result.masks.segments]
            grey = np.interp(picture.max(axis=0), WINDOW, (0, 255)).astype(np.uint8)
            tiles.append(tile(grey, masks, f"{plane} {kind}", aspect=np.divide(*np.delete(spacing, axis))))
    return sheet(tiles, columns=4)
