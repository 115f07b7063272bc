"""From a series to the 224 x 224 slices that a network sees."""

from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from mskai.augment import random_view
from mskai.geometry import Geometry, Volume
from mskai.mri import Series, hung

RESIZED, SIDE = 400, 224
ANY = "any"

Statistics = dict[str, tuple[float, float]]


def cropped(series: Series, volume: Volume, mirror_left: bool) -> Volume:
    """Resized to 400 and cropped to the middle 224. With `mirror_left`, every shoulder looks like a right one."""
    volume = hung(volume, series.view, mirror_left and series.side == "left")
    scale, margin = np.array([RESIZED, *volume.voxels.shape[1:]]) / RESIZED, (RESIZED - SIDE) // 2
    planes = volume.voxels.astype(np.float32)
    if scale.max() > 1:  # against aliasing, as scikit-image does it for the paper's authors
        sigmas = np.maximum((scale[1:] - 1) / 2, 1e-3)
        planes = np.stack([cv2.GaussianBlur(plane, (0, 0), sigmas[1], sigmaY=sigmas[0]) for plane in planes])
    voxels = np.stack([cv2.resize(plane, (RESIZED, RESIZED))[margin:-margin, margin:-margin] for plane in planes])
    corner = volume.geometry.to_patient((np.array([0, margin, margin]) + 0.5) * scale - 0.5)
    return Volume(voxels, Geometry(volume.geometry.steps * scale[:, None], corner))


def without_gain(slices: np.ndarray) -> np.ndarray:
    """MRI has no unit, and scanners differ tenfold. Only that factor goes, so the sequences still differ."""
    return slices / max(float(np.percentile(slices[:, ::4, ::4], 99)), 1e-6)


def statistics_of(series: Iterable[tuple[str, np.ndarray]]) -> Statistics:
    """The mean and deviation of each weighting in the training set, and of all together."""
    moments = defaultdict(list)
    for weighting, slices in series:
        sample = slices[:, ::4, ::4].astype(float)
        for key in (weighting, ANY):
            moments[key].append((sample.mean(), (sample**2).mean()))
    means = {key: np.mean(values, axis=0) for key, values in moments.items()}
    return {key: (float(mean), float(np.sqrt(max(square - mean**2, 1e-12)))) for key, (mean, square) in means.items()}


def standardised(slices: np.ndarray, weighting: str, statistics: Statistics) -> np.ndarray:
    mean, deviation = statistics.get(weighting, statistics[ANY])
    return np.clip((slices.astype(np.float32) - mean) / deviation, -5, 5)


def by_extremes(slices: np.ndarray) -> np.ndarray:
    """What the authors' checkpoints were trained on. It cancels any standardisation before it."""
    return (slices - slices.min()) / max(float(np.ptp(slices)), 1e-6)


def augmented(slices: np.ndarray, random: np.random.Generator, flips: bool) -> np.ndarray:
    """Turned, moved and scaled alike in all slices, with noise."""
    view = random_view(random, random.normal(SIDE / 2, 6, 2), (SIDE, SIDE), degrees=5, zoom=0.05, mirrors=flips)
    moved = np.stack([cv2.warpAffine(plane, view, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT) for plane in slices])
    return moved[:, :: random.choice([-1, 1]) if flips else 1] + 0.05 * random.standard_normal(moved.shape, np.float32)
