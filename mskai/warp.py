"""A volume as it lies under a deforming transform."""

import functools

import numpy as np

from mskai.geometry import Geometry, Volume

STRIDE = 16  # pixels between the samples of the transform, which is smooth within a slice


class Warped(Volume):
    """It is resampled when its voxels are first used, which lets Slicer leave that work to the worker."""

    _recipe: tuple[np.ndarray, np.ndarray, tuple[int, ...], bool]

    def __init__(
        self, source: np.ndarray, origins: np.ndarray, shape: tuple[int, ...], geometry: Geometry, is_labels: bool
    ) -> None:
        """`origins` (slice, row, column, 3) are the indices in `source` of every `STRIDE`th pixel of each slice."""
        self.__dict__.update(geometry=geometry, _recipe=(source, origins, shape, is_labels))

    @functools.cached_property
    def voxels(self) -> np.ndarray:
        from scipy.ndimage import map_coordinates

        source, origins, shape, is_labels = self._recipe
        voxels, pixels = np.empty(shape, source.dtype), np.indices(shape[1:]) / STRIDE
        outside = 0 if is_labels else source.min()
        for plane, samples in zip(voxels, origins, strict=True):
            indices = [map_coordinates(samples[..., axis], pixels, order=1) for axis in range(3)]
            map_coordinates(source, indices, plane, order=0 if is_labels else 1, cval=outside)
        return voxels
