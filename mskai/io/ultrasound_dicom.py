"""Ultrasound cine loops in DICOM."""

from pathlib import Path

import numpy as np
import pydicom
from pydicom.pixels import apply_color_lut, iter_pixels

from mskai.errors import InputError
from mskai.sweep import Sweep, check_size, eight_bit_frames

PLANE, CENTIMETRES = 1, 3  # DICOM's codes for a 2D region, and for its unit


def read_cine(path: Path, keep_colour: bool) -> Sweep:
    dataset = pydicom.dcmread(path, defer_size="1 MB")
    if "PixelData" not in dataset:
        raise InputError(f"{path.name} is a DICOM file without pictures. Choose the file of the cine loop.")
    check_size(int(dataset.get("NumberOfFrames") or 1), dataset.Rows, dataset.Columns)
    frames = eight_bit_frames((_shown(pixels, dataset) for pixels in iter_pixels(dataset)), keep_colour)
    return Sweep(frames, mm_per_pixel=_pixel_size(dataset))


def _pixel_size(dataset: pydicom.Dataset) -> float | None:
    """If all regions that show tissue agree on one, in both directions."""
    regions = [one for one in dataset.get("SequenceOfUltrasoundRegions", []) if one.get("RegionSpatialFormat") == PLANE]
    units = {one.get(f"PhysicalUnits{axis}Direction") for one in regions for axis in "XY"}
    sizes = [10 * abs(one.get(f"PhysicalDelta{axis}") or 0) for one in regions for axis in "XY"]
    return sizes[0] if units == {CENTIMETRES} and sizes[0] and np.allclose(sizes, sizes[0], rtol=0.01) else None


def _shown(pixels: np.ndarray, dataset: pydicom.Dataset) -> np.ndarray:
    """pydicom has already turned YBR into RGB."""
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(pixels, dataset)
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        return (2**dataset.BitsStored - 1 - pixels.astype(np.int32)).astype(np.uint16)
    return pixels
