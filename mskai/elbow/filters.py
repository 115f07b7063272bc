"""3D filters, one axis at a time through OpenCV, which makes them ten times faster than scipy's."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from mskai.geometry import Geometry, Volume


def blur(voxels: np.ndarray, sigma: ArrayLike) -> np.ndarray:
    """A Gaussian blur, with `sigma` in voxels for all axes or for each."""
    kernels = [cv2.getGaussianKernel(2 * math.ceil(3 * one) + 1, one) for one in np.broadcast_to(sigma, 3)]
    return _separable(
        voxels.astype(np.float32, copy=False),
        kernels,
        lambda plane, down, across: cv2.sepFilter2D(plane, -1, across, down, borderType=cv2.BORDER_REPLICATE),
    )


def brightest(voxels: np.ndarray, reach: ArrayLike) -> np.ndarray:
    """The highest value in the box that extends `reach` voxels each way."""
    kernels = [np.ones((2 * round(one) + 1, 1), np.uint8) for one in np.broadcast_to(reach, 3)]
    return _separable(voxels, kernels, lambda plane, down, across: cv2.dilate(plane, down * across.T))


def grow(mask: np.ndarray, steps: float) -> np.ndarray:
    """Dilate by about a ball of `steps` voxels: two steps across faces for each step across corners too."""
    for step in range(round(steps)):
        source, mask = mask, mask.copy()
        for axis in range(3):
            grown, seen = np.moveaxis(mask, axis, 0), np.moveaxis(mask.copy() if step % 3 == 1 else source, axis, 0)
            grown[1:] |= seen[:-1]
            grown[:-1] |= seen[1:]
    return mask


def shrink(mask: np.ndarray, steps: float) -> np.ndarray:
    """Erode, as if the mask went on beyond the array."""
    return ~grow(~mask, steps)


def closed(mask: np.ndarray, steps: float) -> np.ndarray:
    return shrink(grow(mask, steps), steps)


def isotropic(volume: Volume, millimetres: float) -> Volume:
    """The same extent in nearly cubic voxels: averaged where they are larger, and interpolated where smaller."""
    shape = np.maximum(np.round(volume.geometry.spacing * volume.voxels.shape / millimetres), 1).astype(int)
    scale = volume.voxels.shape / shape

    def resized(plane: np.ndarray, rows: int, columns: int) -> np.ndarray:
        method = cv2.INTER_AREA if rows * columns < plane.size else cv2.INTER_LINEAR
        return cv2.resize(plane.astype(np.float32), (columns, rows), interpolation=method)

    slices = np.stack([resized(plane, *shape[1:]) for plane in volume.voxels])
    voxels = np.stack([resized(slices[:, row], shape[0], shape[2]) for row in range(shape[1])], axis=1)
    return Volume(voxels, Geometry(volume.geometry.steps * scale[:, None], volume.geometry.to_patient((scale - 1) / 2)))


def resampled(source: Volume, like: Volume, smooth: bool = False) -> np.ndarray:
    """`source` on the grid of `like`, whose axes are parallel to its own: the nearest values, or interpolated ones."""
    first, second = source.geometry.to_index(like.geometry.to_patient([[0, 0, 0], [1, 1, 1]]))
    positions = [
        np.clip(start + step * np.arange(size), 0, last - 1).round(4)
        for start, step, size, last in zip(first, second - first, like.voxels.shape, source.voxels.shape, strict=True)
    ]
    voxels = source.voxels[tuple(slice(int(along[0]), int(along[-1]) + 2) for along in positions)]
    for axis, along in enumerate(position - int(position[0]) for position in positions):
        if smooth:
            before, after = (
                voxels.take(end(along).astype(int), axis).astype(np.float32) for end in (np.floor, np.ceil)
            )
            voxels = before + (after - before) * (along % 1).astype(np.float32).reshape(-1, *[1] * (2 - axis))
        else:
            voxels = voxels.take(np.rint(along).astype(int), axis)
    return voxels


def _separable(voxels: np.ndarray, kernels: list[np.ndarray], apply: Callable[..., np.ndarray]) -> np.ndarray:
    filtered, unchanged = np.empty(voxels.shape, voxels.dtype), np.ones((1, 1), kernels[0].dtype)
    for index, plane in enumerate(voxels):
        filtered[index] = apply(plane, kernels[1], kernels[2])
    for row in range(voxels.shape[1]):
        filtered[:, row] = apply(filtered[:, row], kernels[0], unchanged)
    return filtered
