"""NIfTI, MetaImage and NRRD files, through SimpleITK."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk  # noqa: N813

from mskai.errors import InputError
from mskai.geometry import Geometry, Volume, check_voxel_count
from mskai.io.reading import has_suffix, reading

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


def read_volume(path: Path) -> Volume:
    if not has_suffix(path, *READERS):
        raise InputError(f"{path.name} is not a volume. Give an NRRD, NIfTI or MetaImage file.")
    with reading(path, "a volume"):
        header = open_header(path)
        size = header.GetSize()
        if header.GetNumberOfComponents() > 1 or len(size) < 3 or max(size[3:], default=1) > 1:
            raise InputError(f"{path.name} is a picture, a colour image or a series of volumes. Give one 3D scan.")
        check_voxel_count(size)
        return Volume(read_voxels(header).reshape(size[2::-1]), itk_geometry(header))


def write_volume(path: Path, volume: Volume) -> Path:
    image = sitk.GetImageFromArray(volume.voxels)
    image.SetSpacing(volume.geometry.spacing[::-1].tolist())
    image.SetDirection(volume.geometry.directions[::-1].T.ravel().tolist())
    image.SetOrigin(volume.geometry.origin.tolist())
    try:
        sitk.WriteImage(image, path, useCompression=True, compressionLevel=1)
    except RuntimeError as error:
        raise OSError(f"{path.name} could not be written") from error
    return path
