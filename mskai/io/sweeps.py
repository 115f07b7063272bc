"""Reading a sweep from whatever the scanner or its software saved."""

from pathlib import Path

import cv2
import nrrd
import numpy as np
from PIL import Image, ImageOps, ImageSequence

from mskai.errors import InputError
from mskai.geometry import Geometry
from mskai.io.nrrd_space import nrrd_geometry
from mskai.io.pictures import PICTURE_SUFFIXES, brightness, open_picture, picture_files, pixels
from mskai.io.reading import has_suffix, is_disc_index, reading, visible_files
from mskai.sweep import Sweep, check_size, eight_bit_frames, has_real_spacing, pixel_size

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".m4v")
MOST_CHANNELS = 4
SPATIAL_KINDS = ("domain", "space", "???", "none")


def ultrasound_files(folder: Path) -> list[Path]:
    """A folder's stills and cine files."""
    from pydicom.misc import is_dicom

    suffixes = (*PICTURE_SUFFIXES, *VIDEO_SUFFIXES, ".nrrd", ".nii", ".nii.gz", ".mha", ".mhd")
    files = [path for path in visible_files(folder) if has_suffix(path, *suffixes) or is_dicom(path)]
    if not files:
        raise InputError(f"There are no ultrasound pictures in {folder}. Check the path.")
    if not (files := [path for path in files if not is_disc_index(path)]):
        raise InputError(f"{folder} is a DICOM disc, with its pictures in folders below. Give one of those.")
    return files


def read_sweep(path: Path, keep_colour: bool = False) -> Sweep:
    if path.is_dir():
        return _read_folder(path, keep_colour)
    with reading(path, "an ultrasound sweep"):
        if has_suffix(path, *VIDEO_SUFFIXES):
            return _read_video(path, keep_colour)
        if has_suffix(path, *PICTURE_SUFFIXES):
            return _read_pages(path, keep_colour)
        if has_suffix(path, ".nrrd", ".nhdr"):
            return _read_nrrd(path, keep_colour)
        if has_suffix(path, ".nii", ".nii.gz", ".mha", ".mhd"):
            return _read_itk(path, keep_colour)
        return _read_dicom(path, keep_colour)  # it has any extension, or none


def _read_folder(folder: Path, keep_colour: bool) -> Sweep:
    files = picture_files(folder)
    if not files:
        raise InputError(
            f"There are no pictures such as PNG or JPEG in {folder}. Give the folder of frames, or the "
            "sweep's own DICOM or video file."
        )
    first = open_picture(files[0])
    check_size(len(files), *first.size)
    frames = []
    for file in files:
        picture = open_picture(file)
        if picture.size != first.size:
            raise InputError(
                f"The frames have mixed sizes: {files[0].name} is {first.width} x {first.height} and {file.name} is "
                f"{picture.width} x {picture.height}. Keep only the frames of one sweep in the folder."
            )
        frames.append(pixels(picture) if keep_colour else brightness(picture))
    return Sweep(eight_bit_frames(frames, keep_colour), names=tuple(file.stem for file in files))


def _read_pages(path: Path, keep_colour: bool) -> Sweep:
    with Image.open(path) as picture:
        check_size(getattr(picture, "n_frames", 1), *picture.size)
        return Sweep(
            eight_bit_frames(map(pixels, map(ImageOps.exif_transpose, ImageSequence.Iterator(picture))), keep_colour)
        )


def _read_video(path: Path, keep_colour: bool) -> Sweep:
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        size = int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)), int(video.get(cv2.CAP_PROP_FRAME_WIDTH))
        check_size(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), *size)
        frames = []
        while video.grab():
            frames.append(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB if keep_colour else cv2.COLOR_BGR2GRAY))
            check_size(len(frames), *size)  # some containers do not state their length
    finally:
        video.release()
    if not frames:
        raise ValueError("no frame could be decoded")
    return Sweep(eight_bit_frames(frames, keep_colour))


def _read_nrrd(path: Path, keep_colour: bool) -> Sweep:
    """Plain volumes, Slicer's sequences and PLUS's recordings differ in which axis holds frames and colours."""
    header = nrrd.read_header(str(path))
    sizes = header["sizes"][::-1].tolist()
    kinds = [kind.lower() for kind in header.get("kinds", ["domain"] * len(sizes))][::-1]
    other = [axis for axis, kind in enumerate(kinds) if kind not in SPATIAL_KINDS]
    colour = [axis for axis in other if kinds[axis] not in ("list", "time") and sizes[axis] <= MOST_CHANNELS]
    time = [axis for axis in other if axis not in colour]
    order = [*time, *(axis for axis in range(len(sizes)) if axis not in other), *colour]
    shape = _frames_shape([sizes[axis] for axis in order if axis not in colour], path)
    values, spatial = (
        nrrd.read(str(path), index_order="C")[0].transpose(order),
        not time and len(order) - len(colour) == 3,
    )
    return _from_array(values.reshape(*shape, -1), nrrd_geometry(header), spatial, keep_colour)


def _read_itk(path: Path, keep_colour: bool) -> Sweep:
    from mskai.io import itk_files

    header = itk_files.open_header(path)
    shape = _frames_shape(list(header.GetSize()[::-1]), path)
    if (channels := header.GetNumberOfComponents()) > MOST_CHANNELS:
        raise InputError(f"{path.name} has {channels:,} values in each pixel. Save it as grey or as colour.")
    recording = any(key.startswith("Seq_Frame") for key in header.GetMetaDataKeys())
    spatial = header.GetDimension() == 3 and not recording
    return _from_array(
        itk_files.read_voxels(header).reshape(*shape, -1), itk_files.itk_geometry(header), spatial, keep_colour
    )


def _read_dicom(path: Path, keep_colour: bool) -> Sweep:
    from pydicom.misc import is_dicom

    from mskai.io.ultrasound_dicom import read_cine

    if not is_dicom(path):
        raise InputError(
            f"{path.name} is not a sweep. Give a folder of pictures, or a DICOM, video, NRRD, NIfTI or MetaImage file."
        )
    return read_cine(path, keep_colour)


def _frames_shape(sizes: list[int], path: Path) -> tuple[int, int, int]:
    *leading, rows, columns = sizes
    counts = [size for size in leading if size > 1] or [1]
    if len(counts) > 1:
        raise InputError(f"{path.name} is a series of 3D volumes. Save one volume, and give that.")
    check_size(counts[0], rows, columns)
    return counts[0], rows, columns


def _from_array(values: np.ndarray, geometry: Geometry, spatial: bool, keep_colour: bool) -> Sweep:
    is_volume = spatial and has_real_spacing(geometry)
    return Sweep(eight_bit_frames(values, keep_colour), geometry, is_volume, mm_per_pixel=pixel_size(geometry))
