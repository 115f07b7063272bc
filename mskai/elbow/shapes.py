"""Pieces of bone as point clouds in patient space, which is all that recognition needs."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from mskai.elbow.filters import blur, shrink
from mskai.geometry import Volume

SAMPLE_MM = 1.3
NORMAL_BLUR_MM = 1.0
SMALLEST_MM3 = 4


@dataclass(frozen=True, eq=False)
class Shape:
    inside: np.ndarray
    """Points that fill it evenly."""
    surface: np.ndarray
    """Points on its surface, but not where the scan cuts it."""
    normals: np.ndarray
    volume_mm3: float
    _gaps: dict["Shape", float] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence["Shape"]) -> "Shape":
        clouds = (np.vstack([getattr(part, name) for part in parts]) for name in ("inside", "surface", "normals"))
        return cls(next(clouds), next(clouds), next(clouds), sum(part.volume_mm3 for part in parts))

    @functools.cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.inside, balanced_tree=False)

    def distance_to(self, points: np.ndarray) -> np.ndarray:
        return self._tree.query(points, eps=0.1)[0]

    def nearest(self, points: np.ndarray) -> np.ndarray:
        return self.inside[self._tree.query(points, eps=0.1)[1]]

    def within(self, points: np.ndarray, millimetres: float) -> np.ndarray:
        """Which points are in the shape's box, grown by `millimetres`."""
        low, high = self._tree.mins - millimetres, self._tree.maxes + millimetres
        return np.all((points > low) & (points < high), axis=1)

    def gap_to(self, other: "Shape") -> float:
        """To within a few millimetres if it is small, and no more than the true gap if it is large."""
        if other not in self._gaps:
            self._gaps[other] = other._gaps[self] = self._measure_gap(other)
        return self._gaps[other]

    def _measure_gap(self, other: "Shape") -> float:
        between_boxes = np.maximum(self._tree.mins - other._tree.maxes, other._tree.mins - self._tree.maxes).max()
        smaller, larger = sorted((self, other), key=lambda shape: shape.volume_mm3)
        return float(between_boxes if between_boxes > 40 else larger.distance_to(smaller.sample(300)).min())

    @functools.cached_property
    def span(self) -> np.ndarray:
        """From one end to the other."""
        centred = self.sample() - self.sample().mean(axis=0)
        axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
        return axis * np.ptp(centred @ axis)

    @property
    def middle(self) -> np.ndarray:
        """A point that is well inside."""
        points = self.sample()
        return points[KDTree(self.surface).query(points)[0].argmax()]

    def sample(self, count: int = 500) -> np.ndarray:
        return self.inside[:: 1 + len(self.inside) // count]


def shapes_of(labels: Volume) -> dict[int, Shape]:
    """The shape of each label that is more than a speck."""
    shapes, spacing = {}, labels.geometry.spacing
    for label, box in enumerate(ndimage.find_objects(labels.voxels), start=1):
        if box is None:
            continue
        part = labels.cropped(labels.box_around(labels.corners(box), 3 * NORMAL_BLUR_MM))
        mask = part.voxels == label
        volume = float(np.count_nonzero(mask) * part.geometry.voxel_mm3)
        surface = np.argwhere(mask & ~shrink(mask, 1))
        if volume < SMALLEST_MM3 or not len(surface):
            continue
        strides = np.maximum(np.round(SAMPLE_MM / spacing), 1).astype(int)
        inside = np.argwhere(mask[:: strides[0], :: strides[1], :: strides[2]]) * strides
        normals = (
            _downhill(blur(mask, np.maximum(NORMAL_BLUR_MM / spacing, 1)), surface)
            @ np.linalg.inv(part.geometry.steps).T
        )
        points = part.geometry.to_patient(inside if len(inside) else surface), part.geometry.to_patient(surface)
        shapes[label] = Shape(*points, unit(normals), volume)
    return shapes


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _downhill(heights: np.ndarray, indices: np.ndarray) -> np.ndarray:
    def at(shift: np.ndarray) -> np.ndarray:
        return heights[tuple(np.clip(indices + shift, 0, np.array(heights.shape) - 1).T)]

    return np.column_stack([at(-step) - at(step) for step in np.eye(3, dtype=int)])
