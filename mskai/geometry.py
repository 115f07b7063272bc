"""Images with their place in the patient.

Arrays are indexed (slice, row, column). Points are (x, y, z) in LPS millimetres, as in files.
Only `Geometry.from_ras`, `Geometry.ijk_to_ras` and `swap_lps_ras` know about the scene's RAS.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

Box = tuple[slice, ...]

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


def bounding_box(mask: np.ndarray, margin: ArrayLike = 0) -> Box:
    """The box around a mask that is not empty, grown by `margin` voxels where the array allows."""
    box = []
    for axis, grow in enumerate(np.broadcast_to(np.ceil(margin).astype(int), mask.ndim)):
        filled = np.flatnonzero(mask.any(axis=tuple(other for other in range(mask.ndim) if other != axis)))
        box.append(slice(max(int(filled[0] - grow), 0), min(int(filled[-1] + 1 + grow), mask.shape[axis])))
    return tuple(box)
