"""NIfTI, MetaImage and NRRD files, through SimpleITK."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk  # noqa: N813

from mskai.geometry import Geometry
from mskai.io.reading import has_suffix

# Naming the reader lets it ignore the extension's case.
READERS = {
    ".nii": "NiftiImageIO",
    ".nii.gz": "NiftiImageIO",
    ".mha": "MetaImageIO",
    ".mhd": "MetaImageIO",
    ".nrrd": "NrrdImageIO",
    ".nhdr": "NrrdImageIO",
}


def open_header(path: Path) -> sitk.ImageFileReader:
    """A reader that knows the file's size and geometry, and has read no voxels yet."""
    reader = sitk.ImageFileReader()
    reader.SetImageIO(next(name for suffix, name in READERS.items() if has_suffix(path, suffix)))
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    return reader


def itk_geometry(header: sitk.ImageFileReader) -> Geometry:
    """The geometry of the first three axes."""
    count = header.GetDimension()
    if count < 3:
        return Geometry()
    steps = np.reshape(header.GetDirection(), (count, count)).T * np.reshape(header.GetSpacing(), (count, 1))
    return Geometry(steps[2::-1, :3], np.array(header.GetOrigin()[:3]))


def read_voxels(header: sitk.ImageFileReader) -> np.ndarray:
    return sitk.GetArrayFromImage(header.Execute())
