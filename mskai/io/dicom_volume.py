"""From a stack of DICOM slices to a volume."""

from itertools import groupby

import numpy as np
from numpy.typing import DTypeLike
from pydicom.pixels import iter_pixels

from mskai.errors import InputError
from mskai.geometry import Geometry, Volume, check_voxel_count
from mskai.io.dicom_index import Stack
from mskai.io.reading import reading
from mskai.progress import Progress, tracked

TOLERANCE = 0.15  # of a slice's step; scanners round positions, some to a tenth of a millimetre


def stack_geometry(stack: Stack) -> Geometry:
    """The slices step as their positions do, so a tilted gantry gives a sheared grid and needs no resampling."""
    along_row, down_column = stack[0].orientation
    row_mm, column_mm = map(float, stack[0].tag("PixelSpacing", (1, 1)))
    step = (stack[-1].position - stack[0].position) / (len(stack) - 1 or 1)
    if not step.any():
        step = np.cross(along_row, down_column)
    return Geometry(np.array([step, down_column * row_mm, along_row * column_mm]), stack[0].position)


def read_stack(stack: Stack, dtype: DTypeLike, progress: Progress) -> Volume:
    """Rescaled values, such as Hounsfield units."""
    shape = (len(stack), stack[0].header.Rows, stack[0].header.Columns)
    check_voxel_count(shape)
    _check_even(stack)
    voxels = np.empty(shape, dtype)
    for path, in_file in groupby(enumerate(tracked(stack, "Reading the slices", progress)), lambda at: at[1].path):
        indices, slices = zip(*in_file, strict=True)
        with reading(path, "a DICOM slice"):
            pictures = iter_pixels(path, indices=[one.frame for one in slices])
            for index, one, pixels in zip(indices, slices, pictures, strict=True):
                values = pixels * np.float32(one.tag("RescaleSlope", 1)) + np.float32(one.tag("RescaleIntercept", 0))
                if voxels.dtype.kind == "i":
                    values = np.clip(np.rint(values), np.iinfo(voxels.dtype).min, np.iinfo(voxels.dtype).max)
                voxels[index] = values
    if stack[0].tag("PhotometricInterpretation") == "MONOCHROME1" and stack[0].tag("Modality") != "CT":
        voxels = voxels.max() - voxels  # Hounsfield units mean the same however they are shown; a signal has no unit
    return Volume(voxels, stack_geometry(stack))


def _check_even(stack: Stack) -> None:
    if any(one.tag("PixelSpacing") is None for one in stack):
        raise InputError("The slices state no pixel spacing. Export the original series again.")
    if len(stack) < 3:
        return
    positions = np.array([one.position for one in stack])
    gaps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    usual, odd = np.median(gaps), int(abs(gaps - np.median(gaps)).argmax())
    place = f"between {stack[odd].path.name} and {stack[odd + 1].path.name}"
    if gaps.min() < 0.01:
        raise InputError("Several slices of the series lie in the same place. Export one scan on its own.")
    if gaps[odd] > 1.6 * usual:
        raise InputError(
            f"A slice is missing {place}: they are {gaps[odd]:.3g} mm apart, and the others {usual:.3g} mm. "
            "Export or copy the whole series again."
        )
    if abs(positions - np.linspace(positions[0], positions[-1], len(stack))).max() > max(TOLERANCE * usual, 0.1):
        raise InputError(f"The slices are unevenly spaced, most of all {place}. Use a series with even spacing.")
