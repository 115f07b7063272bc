"""An ultrasound picture as a scanner saves it, and the echo picture inside it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np

from mskai.errors import InputError
from mskai.geometry import Box
from mskai.sweep import grey

SMALLEST_SIDE = 48
COLOURED = 45  # between the strongest and the weakest of red, green and blue
DOPPLER_SHARE = 0.001


class BlankPictureError(InputError):
    """There is no echo picture in it."""


@dataclass(frozen=True, eq=False)
class Still:
    echo: np.ndarray
    """8-bit grey, without the banner and borders, and with calipers and text painted out."""
    box: Box
    """Where `echo` lies in the saved picture."""
    saved_shape: tuple[int, ...]
    has_doppler: bool

    @classmethod
    def of(cls, picture: np.ndarray, box: Box | None = None) -> "Still":
        """From 8-bit grey or RGB."""
        box = box or echo_box(grey(picture))
        part = picture[box]
        echo, coloured = np.ascontiguousarray(grey(part)), _coloured(part)
        patches = _opened(coloured, 5)  # calipers and the outline of a Doppler box are thinner
        stroke = np.ones((3 + 2 * (echo.shape[1] > 700),) * 2, np.uint8)
        drawn = (echo > 170) & (cv2.morphologyEx(echo, cv2.MORPH_TOPHAT, stroke) > 90) | coloured & ~patches
        if drawn.any():
            echo = cv2.inpaint(echo, cv2.dilate(drawn.astype(np.uint8), None), 2, cv2.INPAINT_TELEA)
        return cls(echo, box, picture.shape[:2], bool(patches.mean() > DOPPLER_SHARE))

    @property
    def corner(self) -> np.ndarray:
        """Add it to a box (x0, y0, x1, y1) in `echo` to get that box in the saved picture."""
        return np.tile([self.box[1].start, self.box[0].start], 2)

    def on_saved(self, values: np.ndarray) -> np.ndarray:
        """A map of `echo`, at any resolution, in its place on the saved picture."""
        placed = np.zeros(self.saved_shape, values.dtype)
        placed[self.box] = cv2.resize(values, self.echo.shape[::-1])
        return placed


def stills_of(frames: np.ndarray) -> Iterator[Still]:
    """A sweep's frames, all with one box, so that a dark frame is cropped like the rest."""
    box = echo_box(np.max([grey(frame) for frame in frames[:: 1 + len(frames) // 8]], axis=0))
    return (Still.of(frame, box) for frame in frames)


def scaled(picture: np.ndarray, width: int) -> np.ndarray:
    """Values from 0 to 1, at a network's resolution."""
    rows = int(np.clip(round(picture.shape[0] * width / picture.shape[1]), width // 4, width * 3))
    return cv2.resize(picture, (width, rows), interpolation=cv2.INTER_AREA) / np.float32(255)


def echo_box(picture: np.ndarray) -> Box:
    # Speckle is nowhere flat, and text has flat ground between its letters and lines.
    uneven = (cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, None) > 0) & (picture > 2)
    tissue = _opened(cv2.medianBlur(uneven.view(np.uint8), 3), max(min(picture.shape) // 24, 9))
    outlines, _ = cv2.findContours(tissue.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines or min(picture.shape) < SMALLEST_SIDE:
        raise BlankPictureError("The picture is blank, or too small to hold an ultrasound image. Save it again.")
    sizes = np.array(list(map(cv2.contourArea, outlines)))
    x, y, width, height = cv2.boundingRect(np.vstack(list(compress(outlines, sizes >= sizes.max() / 5))))
    box = [slice(y, y + height), slice(x, x + width)]
    # Shadows and gel have too little speckle to be found, but more than the flat ground around the picture.
    for axis in (0, 1):
        lines = uneven[:, box[1]].mean(axis=1) if axis == 0 else uneven[box[0]].mean(axis=0)
        flat = np.flatnonzero(lines < 0.05)
        first, last = flat[flat < box[axis].start].max(initial=-1), flat[flat >= box[axis].stop].min(initial=len(lines))
        box[axis] = slice(int(first) + 1, int(last))
    return tuple(box)


def _coloured(picture: np.ndarray) -> np.ndarray:
    if picture.ndim == 2:
        return np.zeros(picture.shape, bool)
    red, green, blue = cv2.split(np.ascontiguousarray(picture[..., :3]))
    chroma = cv2.max(cv2.max(red, green), blue) - cv2.min(cv2.min(red, green), blue)
    return chroma > COLOURED + 2.5 * np.median(chroma[::4, ::4])  # some scanners tint the whole picture


def _opened(mask: np.ndarray, side: int) -> np.ndarray:
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((side | 1,) * 2, np.uint8)) > 0
