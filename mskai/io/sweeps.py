"""Reading a sweep from whatever the scanner or its software saved."""

from pathlib import Path

import cv2
import nrrd
import numpy as np
from PIL import Image, ImageSequence

from mskai.errors import InputError
from mskai.geometry import Geometry
from mskai.io.nrrd_space import nrrd_geometry
from mskai.io.pictures import PICTURE_SUFFIXES, brightness, open_picture, picture_files
from mskai.io.reading import has_suffix, reading
from mskai.sweep import Sweep, check_size, eight_bit_frames, has_real_spacing

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".m4v")
SPATIAL_KINDS = ("domain", "space", "???", "none")


def read_sweep(path: Path) -> Sweep:
    if path.is_dir():
        return _read_folder(path)
    with reading(path, "an ultrasound sweep"):
        if has_suffix(path, *VIDEO_SUFFIXES):
            return _read_video(path)
        if has_suffix(path, *PICTURE_SUFFIXES):
            return _read_pages(path)
        if has_suffix(path, ".nrrd", ".nhdr"):
            return _read_nrrd(path)
        if has_suffix(path, ".nii", ".nii.gz", ".mha", ".mhd"):
            return _read_itk(path)
        return _read_dicom(path)  # it has any extension, or none


def _read_folder(folder: Path) -> Sweep:
    files = picture_files(folder)
    if not files:
        raise InputError(f"There are no pictures in {folder}. Give the folder of frames, or the sweep's own file.")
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
        frames.append(brightness(picture))
    return Sweep(eight_bit_frames(frames), names=tuple(file.stem for file in files))


def _read_pages(path: Path) -> Sweep:
    with Image.open(path) as picture:
        check_size(getattr(picture, "n_frames", 1), *picture.size)
        return Sweep(eight_bit_frames([brightness(page) for page in ImageSequence.Iterator(picture)]))


def _read_video(path: Path) -> Sweep:
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        size = int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)), int(video.get(cv2.CAP_PROP_FRAME_WIDTH))
        check_size(int(video.get(cv2.CAP_PROP_FRAME_COUNT)), *size)
        frames = []
        while video.grab():
            frames.append(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2GRAY))
            check_size(len(frames), *size)  # some containers do not state their length
    finally:
        video.release()
    if not frames:
        raise ValueError("no frame could be decoded")
    return Sweep(eight_bit_frames(frames))


def _read_nrrd(path: Path) -> Sweep:
    """Plain volumes, Slicer's sequences and PLUS's recordings differ in which axis holds frames and colours."""
    header = nrrd.read_header(str(path))
    sizes = header["sizes"][::-1].tolist()
    kinds = [kind.lower() for kind in header.get("kinds", ["domain"] * len(sizes))][::-1]
    other = [axis for axis, kind in enumerate(kinds) if kind not in SPATIAL_KINDS]
    colour = [axis for axis in other if kinds[axis] not in ("list", "time") and sizes[axis] <= 4]
    time = [axis for axis in other if axis not in colour]
    order = [*time, *(axis for axis in range(len(sizes)) if axis not in other), *colour]
    shape = _frames_shape([sizes[axis] for axis in order if axis not in colour], path)
    pixels = nrrd.read(str(path), index_order="C")[0].transpose(order)
    return _from_array(pixels, shape, nrrd_geometry(header), spatial=not time and len(order) - len(colour) == 3)


def _read_itk(path: Path) -> Sweep:
    from mskai.io import itk_files

    header = itk_files.open_header(path)
    shape = _frames_shape(list(header.GetSize()[::-1]), path)
    recording = any(key.startswith("Seq_Frame") for key in header.GetMetaDataKeys())
    spatial = header.GetDimension() == 3 and not recording
    return _from_array(itk_files.read_voxels(header), shape, itk_files.itk_geometry(header), spatial)


def _read_dicom(path: Path) -> Sweep:
    from pydicom.misc import is_dicom

    from mskai.io.ultrasound_dicom import read_cine

    if not is_dicom(path):
        raise InputError(
            f"{path.name} is not a sweep. Give a folder of pictures, or a DICOM, video, NRRD, NIfTI or MetaImage file."
        )
    return read_cine(path)


def _frames_shape(sizes: list[int], path: Path) -> tuple[int, int, int]:
    *leading, rows, columns = sizes
    counts = [size for size in leading if size > 1] or [1]
    if len(counts) > 1:
        raise InputError(f"{path.name} is a series of 3D volumes. Save one volume, and give that.")
    check_size(counts[0], rows, columns)
    return counts[0], rows, columns


def _from_array(pixels: np.ndarray, shape: tuple[int, int, int], geometry: Geometry, spatial: bool) -> Sweep:
    frames = eight_bit_frames(pixels.reshape(*shape, -1))
    return Sweep(frames, geometry, is_volume=spatial and has_real_spacing(geometry))
