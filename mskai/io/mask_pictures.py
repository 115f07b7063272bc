"""Masks that come as one picture for each annotated frame."""

import dataclasses
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from mskai.errors import InputError
from mskai.io.pictures import open_picture, picture_files
from mskai.segmentation import MAX_SEGMENTS, Segmentation, numbered_segments
from mskai.sweep import Sweep

COLOUR = 1 << 24  # marks a label that is a packed RGB colour


def read_mask_pictures(path: Path, sweep: Sweep) -> tuple[Segmentation, list[int]]:
    """Read one picture or a folder of them. Also returns the frames that have one, since it may be empty."""
    files = picture_files(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"There are no masks in {path}. Save a picture there for each annotated frame.")
    pictures: dict[int, Image.Image] = {}
    for file in files:
        picture, frame = open_picture(file), _frame_of(file, sweep)
        if frame in pictures:
            raise InputError(f"{file.name} is a second mask for frame {frame}. Keep one of them.")
        if picture.size != sweep.frames.shape[:0:-1]:
            raise InputError(
                f"The size of the mask {file.name} is {picture.width} x {picture.height}, but the frames' size is "
                f"{sweep.frames.shape[2]} x {sweep.frames.shape[1]}. Save it without cropping or scaling."
            )
        pictures[frame] = picture

    labels = _labels(list(pictures.values()))
    found = [int(label) for label in np.unique(labels) if label]
    if len(found) > MAX_SEGMENTS:
        raise InputError(
            f"The masks hold {len(found)} different values, and at most {MAX_SEGMENTS} labels are possible. "
            "Save them as PNG with one flat value for each structure, on black."
        )
    keep_values = all(0 < label <= 255 for label in found)
    segments = list(numbered_segments(found if keep_values else list(range(1, len(found) + 1))))
    layers = np.zeros((1, *sweep.frames.shape), np.uint8)
    for number, label in enumerate(found):
        layers[0, list(pictures)] += (labels == label) * np.uint8(segments[number].value)
        if label & COLOUR:
            colour = (label >> 16 & 255) / 255, (label >> 8 & 255) / 255, (label & 255) / 255
            segments[number] = dataclasses.replace(segments[number], colour=colour)
    return Segmentation(layers, tuple(segments), sweep.geometry), list(pictures)


def write_mask_pictures(folder: Path, masks: Segmentation, frames: Iterable[int]) -> None:
    """A PNG for each frame, named by its number. Its palette shows the segments' colours, and its indices are their
    values. Segments that overlap others go into further pictures."""
    palette = np.zeros((256, 3), np.uint8)
    for segment in masks.segments:
        palette[segment.value] = np.multiply(segment.colour, 255)
    for frame in frames:
        for layer, labels in enumerate(masks.layers[:, frame]):
            picture = Image.fromarray(labels)
            picture.putpalette(palette.tobytes())
            picture.save(folder / (f"layer{layer}-" * (layer > 0) + f"{frame:04}.png"), compress_level=3)


def _frame_of(mask: Path, sweep: Sweep) -> int:
    if sweep.names:
        names = [name.casefold() for name in sweep.names]
        if mask.stem.casefold() in names:
            return names.index(mask.stem.casefold())
        advice = f"Name each mask after its frame, such as {sweep.names[0]}.png"
    else:
        numbers = re.findall(r"\d+", mask.stem)
        if numbers and int(numbers[-1]) < len(sweep.frames):
            return int(numbers[-1])
        advice = f"End each mask's name with its frame's number, from 0 to {len(sweep.frames) - 1}"
    raise InputError(f"The mask {mask.name} names no frame of the sweep. {advice}.")


def _labels(pictures: list[Image.Image]) -> np.ndarray:
    """One integer for each pixel of each picture, and 0 for the background."""
    palette = pictures[0].getpalette()
    if palette and not any(palette[:3]) and all(picture.getpalette() == palette for picture in pictures):
        labels = np.stack([np.asarray(picture) for picture in pictures])  # a shared palette's indices are labels
    else:
        labels = np.stack([_colours(picture) for picture in pictures])
    if _has_soft_edges(labels):
        return np.where(labels > labels.max() / 2, 255, 0)
    per_picture = {tuple(np.unique(picture[picture > 0]).tolist()) for picture in labels}
    if per_picture - {()} == {(1,), (255,)}:  # two programs' ways of saving the same binary mask
        return np.minimum(labels, 1)
    return labels


def _colours(picture: Image.Image) -> np.ndarray:
    """A grey pixel's value, or a coloured one's packed RGB. What is transparent is background."""
    if picture.mode.startswith(("I", "F")):
        return np.rint(np.asarray(picture)).astype(np.int32)
    red, green, blue, alpha = np.moveaxis(np.asarray(picture.convert("RGBA"), np.int32), -1, 0)
    colours = np.where((red == green) & (green == blue), red, COLOUR | red << 16 | green << 8 | blue)
    if alpha.min() < 128 and not colours[alpha >= 128].any():  # black paint on a clear sheet
        colours[:] = 255
    return colours * (alpha >= 128)


def _has_soft_edges(labels: np.ndarray) -> bool:
    """Whether this is one white structure whose edges anti-aliasing or JPEG has turned into many greys."""
    white = labels.max()
    if not 128 <= white <= 255 or len(np.unique(labels)) <= 3:
        return False
    between = (labels > 32) & (labels < white - 32)
    # A label fills an area. The greys of an edge are few, or differ from their neighbours.
    flat = between[:, 2:, 2:] & (labels[:, 2:, 2:] == labels[:, :-2, 2:]) & (labels[:, 2:, 2:] == labels[:, 2:, :-2])
    is_edge = flat.sum() <= between.sum() / 10 and between.sum() < 2 * np.count_nonzero(labels >= white - 32)
    return bool(is_edge and (between.any() or len(np.unique(labels)) > 8))
