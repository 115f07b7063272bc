"""A quick, coarse look at where a scan has bone, so that the close look costs no more than it must."""

import numpy as np
from scipy import ndimage

from mskai.elbow.filters import grow, isotropic
from mskai.elbow.tissue import AIR, Tissue
from mskai.geometry import Box, Volume

COARSE_MM = 2.0
SKIN_MM = 4.0
MARGIN_MM = 12.0
SMALLEST_MM3 = 3000


def bony_regions(ct: Volume) -> list[Box]:
    """A box around each group of bones that lie close together, leaving out the bed and casts."""
    coarse = isotropic(ct, COARSE_MM)
    threshold = Tissue.measured_in(coarse.voxels).threshold
    bone = (coarse.voxels > threshold) & ~grow(coarse.voxels < AIR, SKIN_MM / COARSE_MM)
    groups, count = ndimage.label(grow(bone, MARGIN_MM / COARSE_MM))
    sizes = np.bincount(groups[bone], minlength=count + 1)[1:] * coarse.geometry.voxel_mm3
    boxes = (box for box, size in zip(ndimage.find_objects(groups), sizes, strict=True) if size > SMALLEST_MM3)
    return [ct.box_around(coarse.corners(box), COARSE_MM) for box in boxes]
