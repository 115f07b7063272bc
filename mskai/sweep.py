"""An ultrasound sweep: grey frames in the order in which they were taken."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mskai.errors import InputError
from mskai.geometry import Geometry

MAX_FRAMES = 10_000
MAX_FRAME_PIXELS = 4096 * 4096
MAX_PIXELS = 4_500_000_000  # 2,000 frames of full HD, and a little more


@dataclass(frozen=True, eq=False)
class Sweep:
    frames: np.ndarray
    """8-bit grey, (frame, row, column). A reader that is asked to keep colours may add an axis for RGB."""
    geometry: Geometry = field(default_factory=Geometry)
    """Where viewers place the frames. It holds real distances only if `is_volume`."""
    is_volume: bool = False
    """True for 3D ultrasound, whose frames are slices a known distance apart."""
    names: tuple[str, ...] = ()
    """The file that each frame came from, without its extension, for a folder of pictures."""
    mm_per_pixel: float | None = None
    """Only if the scanner says so."""


def check_size(frames: int, *frame_shape: int) -> None:
    """Refuse a sweep from its header, before any memory is spent on it."""
    if frames > MAX_FRAMES or math.prod(frame_shape) > MAX_FRAME_PIXELS or frames * math.prod(frame_shape) > MAX_PIXELS:
        raise InputError(
            f"The sweep is too large: {frames:,} frames of {math.prod(frame_shape):,} pixels. The limits are "
            f"{MAX_FRAMES:,} frames, {MAX_FRAME_PIXELS:,} pixels a frame and {MAX_PIXELS:,} in all. Split or scale it."
        )


def has_real_spacing(geometry: Geometry) -> bool:
    """Writers that do not know a distance store 1, so 1 is no evidence of a measured volume."""
    return not np.isclose(geometry.spacing, 1).any()


def pixel_size(geometry: Geometry) -> float | None:
    """Millimetres, if the pixels are square and their size was measured."""
    _, down, across = geometry.spacing
    return float(across) if np.isclose(down, across, rtol=0.01) and not np.isclose(across, 1) else None


def grey(picture: np.ndarray) -> np.ndarray:
    """The brightness of a (row, column) or (row, column, channel) picture, in the same type."""
    if picture.ndim == 2:
        return picture
    if picture.shape[2] < 3:  # grey, perhaps with alpha
        return picture[..., 0]
    luma = picture[..., :3] @ np.array([0.299, 0.587, 0.114], np.float32)
    return (np.rint(luma) if picture.dtype.kind in "iu" else luma).astype(picture.dtype)


def eight_bit_frames(pictures: Iterable[np.ndarray] | np.ndarray, keep_colour: bool = False) -> np.ndarray:
    """Pictures of one size as 8-bit frames. Values beyond 8 bits are scaled by the sweep's range."""
    if isinstance(pictures, np.ndarray) and pictures.ndim == 3:
        frames = pictures
    else:
        kept = [one[..., :3] if keep_colour and one.ndim == 3 and one.shape[2] > 2 else grey(one) for one in pictures]
        frames = np.stack(kept if len({one.ndim for one in kept}) == 1 else list(map(grey, kept)))
    if frames.dtype == np.uint8:
        return np.ascontiguousarray(frames)
    low, high = float(np.nanmin(frames)), float(np.nanmax(frames))
    if low >= 0 and 1 < high <= 255:  # 8-bit values in a wider type
        low, high = 0, 255
    scaled = np.empty(frames.shape, np.uint8)
    for index, frame in enumerate(frames):
        scaled[index] = np.rint(np.nan_to_num(frame - low) * (255 / ((high - low) or 1)))
    return scaled
