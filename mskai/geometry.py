"""Images with their place in the patient.

Arrays are indexed (slice, row, column). Points are (x, y, z) in LPS millimetres, as in files.
Only `Geometry.from_ras`, `Geometry.ijk_to_ras` and `swap_lps_ras` know about the scene's RAS.
"""

import itertools
import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mskai.errors import InputError

Box = tuple[slice, ...]

MAX_VOXELS = 1024 * 1024 * 700
LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


def swap_lps_ras(points: ArrayLike) -> np.ndarray:
    """LPS points as RAS, or RAS points as LPS."""
    return np.asarray(points, float) * np.diag(LPS_TO_RAS)[:3]


@dataclass(frozen=True, eq=False)
class Geometry:
    """Where each voxel of an array lies."""

    steps: np.ndarray = field(default_factory=lambda: np.eye(3)[::-1])
    """Row n is the move in patient space for one step along array axis n."""
    origin: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def axial(cls, spacing: ArrayLike, origin: ArrayLike = (0, 0, 0)) -> Self:
        """Slices along z, rows along y and columns along x, with `spacing` in that order."""
        return cls(np.diag(np.asarray(spacing, float))[:, ::-1], np.asarray(origin, float))

    @classmethod
    def from_ras(cls, ijk_to_ras: np.ndarray) -> Self:
        ijk_to_lps = LPS_TO_RAS @ ijk_to_ras
        return cls(ijk_to_lps[:3, :3].T[::-1], ijk_to_lps[:3, 3])

    @property
    def ijk_to_ras(self) -> np.ndarray:
        ijk_to_lps = np.eye(4)
        ijk_to_lps[:3, :3], ijk_to_lps[:3, 3] = self.steps[::-1].T, self.origin
        return LPS_TO_RAS @ ijk_to_lps

    @property
    def spacing(self) -> np.ndarray:
        """Millimetres between slices, rows and columns."""
        return np.linalg.norm(self.steps, axis=1)

    @property
    def directions(self) -> np.ndarray:
        return self.steps / self.spacing[:, None]

    @property
    def voxel_mm3(self) -> float:
        return abs(float(np.linalg.det(self.steps)))

    def to_patient(self, indices: ArrayLike) -> np.ndarray:
        return np.asarray(indices) @ self.steps + self.origin

    def to_index(self, points: ArrayLike) -> np.ndarray:
        return (np.asarray(points) - self.origin) @ np.linalg.inv(self.steps)

    def cropped(self, box: Box) -> "Geometry":
        """The geometry of `array[box]`. The slices may have steps, but no negative bounds."""
        strides = np.array([part.step or 1 for part in box])
        return Geometry(self.steps * strides[:, None], self.to_patient([part.start or 0 for part in box]))

    def matches(self, other: "Geometry") -> bool:
        return np.allclose(self.steps, other.steps, atol=1e-4) and np.allclose(self.origin, other.origin, atol=1e-2)


@dataclass(frozen=True, eq=False)
class Volume:
    voxels: np.ndarray
    geometry: Geometry

    def cropped(self, box: Box) -> "Volume":
        return Volume(self.voxels[box], self.geometry.cropped(box))

    def box_around(self, points: ArrayLike, margin_mm: float) -> Box:
        """The part of the array that holds `points` and a margin."""
        indices, margin = self.geometry.to_index(points), margin_mm / self.geometry.spacing
        ends = np.array([np.floor(indices.min(axis=0) - margin), np.ceil(indices.max(axis=0) + margin) + 1])
        return tuple(slice(*pair) for pair in np.clip(ends, 0, self.voxels.shape).astype(int).T.tolist())

    def corners(self, box: Box) -> np.ndarray:
        """The centres of the first and the last voxel of `box`."""
        return self.geometry.to_patient([[part.start for part in box], [part.stop - 1 for part in box]])

    def oriented_like(self, geometry: Geometry) -> "Volume":
        """A view of the same voxels, with the axes swapped and flipped to run most nearly as `geometry`'s do."""
        # The nudge settles ties at 45 degrees by direction, not by the order in which the axes are stored.
        alignment = (geometry.directions + 1e-6 * np.sqrt(np.arange(2, 11).reshape(3, 3))) @ self.geometry.directions.T
        order = list(max(itertools.permutations(range(3)), key=lambda order: abs(alignment[range(3), order]).sum()))
        signs = np.where(alignment[range(3), order] < 0, -1, 1)
        voxels, steps = self.voxels.transpose(order), self.geometry.steps[order]
        origin = self.geometry.origin + ((signs < 0) * (np.array(voxels.shape) - 1)) @ steps
        return Volume(np.flip(voxels, tuple(np.flatnonzero(signs < 0))), Geometry(steps * signs[:, None], origin))


def pasted(labels: Volume, like: Volume) -> Volume | None:
    """`labels` on the whole grid of `like`, in its voxel order. None unless their voxels are some of its voxels."""
    labels = labels.oriented_like(like.geometry)
    first = np.rint(like.geometry.to_index(labels.geometry.origin)).astype(int)
    box = tuple(slice(int(start), int(start + size)) for start, size in zip(first, labels.voxels.shape, strict=True))
    fits = first.min() >= 0 and like.voxels[box].shape == labels.voxels.shape
    if not fits or not like.geometry.cropped(box).matches(labels.geometry):
        return None
    voxels = np.zeros(like.voxels.shape, labels.voxels.dtype)
    voxels[box] = labels.voxels
    return Volume(voxels, like.geometry)


def bounding_box(mask: np.ndarray, margin: ArrayLike = 0) -> Box:
    """The box around a mask that is not empty, grown by `margin` voxels where the array allows."""
    box = []
    for axis, grow in enumerate(np.broadcast_to(np.ceil(margin).astype(int), mask.ndim)):
        filled = np.flatnonzero(mask.any(axis=tuple(other for other in range(mask.ndim) if other != axis)))
        box.append(slice(max(int(filled[0] - grow), 0), min(int(filled[-1] + 1 + grow), mask.shape[axis])))
    return tuple(box)


def check_voxel_count(shape: tuple[int, ...]) -> None:
    """Refuse a scan from its header, before any memory is spent on it."""
    if math.prod(shape) > MAX_VOXELS:
        raise InputError(f"The scan has {math.prod(shape):,} voxels, and the limit is {MAX_VOXELS:,}. Crop it first.")
