"""Ultrasound cine loops in DICOM."""

from pathlib import Path

import numpy as np
import pydicom
from pydicom.pixels import apply_color_lut, iter_pixels

from mskai.errors import InputError
from mskai.sweep import Sweep, check_size, eight_bit_frames, grey


def read_cine(path: Path) -> Sweep:
    dataset = pydicom.dcmread(path, defer_size="1 MB")
    if "PixelData" not in dataset:
        raise InputError(f"{path.name} is a DICOM file without pictures. Choose the file of the cine loop.")
    check_size(int(dataset.get("NumberOfFrames") or 1), dataset.Rows, dataset.Columns)
    return Sweep(eight_bit_frames([_brightness(pixels, dataset) for pixels in iter_pixels(dataset)]))


def _brightness(pixels: np.ndarray, dataset: pydicom.Dataset) -> np.ndarray:
    """pydicom has already turned YBR into RGB."""
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return grey(apply_color_lut(pixels, dataset))
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        return (2**dataset.BitsStored - 1 - pixels.astype(np.int32)).astype(np.uint16)
    return grey(pixels)
