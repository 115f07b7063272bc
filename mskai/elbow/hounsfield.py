"""Refusing what is not a CT that can be reconstructed."""

import numpy as np

from mskai.errors import InputError
from mskai.geometry import Volume, check_voxel_count

MAX_SPACING_MM = 5.0
FIELD_MM = (20, 2500)


def check_ct(ct: Volume) -> None:
    check_voxel_count(shape := ct.voxels.shape)
    if len(shape) != 3 or min(shape) < 8:
        raise InputError(f"This is not a CT volume: its size is {' x '.join(map(str, shape[::-1]))}. Give a 3D scan.")
    spacing = ct.geometry.spacing
    field = spacing * ct.voxels.shape
    if spacing.max() > MAX_SPACING_MM or field.min() < FIELD_MM[0] or field.max() > FIELD_MM[1]:
        raise InputError(
            f"The voxels measure {' x '.join(f'{side:g}' for side in spacing[::-1].round(4))} mm, which does not suit "
            f"an elbow. Use a series with slices of at most {MAX_SPACING_MM:g} mm, and check the file's units."
        )
    sample = ct.voxels[::3, ::3, ::3]
    if ct.voxels.dtype.kind == "f" and not np.isfinite(ct.voxels.sum(dtype=float)):
        raise InputError("Some voxels are not numbers, so the values are not Hounsfield units. Use the original CT.")
    body = sample[sample > -300]
    # Every CT has air or fat below 0, bone above 200, and much that is close to water.
    if np.mean(sample < -20) < 0.005 or sample.max() < 200 or np.mean(abs(body) < 200) < 0.2:
        raise InputError(
            f"The values run from {sample.min():g} to {sample.max():g} and are not Hounsfield units, in which air is "
            "-1000, water 0 and bone over 200. This may be an MRI, or a CT that was rescaled. Use the original CT."
        )
