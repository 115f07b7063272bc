"""The `fast` engine: the recognised bones' surfaces, placed on the scan's own grid by the physics of blur."""

from typing import Any

import numpy as np

from mskai.elbow.filters import blur, brightest, resampled
from mskai.elbow.landscape import RIDGE_MM
from mskai.elbow.recognition import Recognition
from mskai.geometry import Volume
from mskai.progress import Progress, tracked

NOISE_BLUR_MM = 0.36
SURFACE_BLUR_MM = 0.3
STEP_PROMINENCE = 0.41  # a step, or cortex that is thicker than the blur, stands out no more than this
HIGHEST_SHARE = 0.72
SLAB_VOXELS = 12_000_000


class FastEngine:
    def __init__(self) -> None:
        self.device = "cpu"
        self.model: dict[str, Any] | None = None
        self.warnings: list[str] = []

    def segment(self, ct: Volume, found: Recognition, progress: Progress) -> np.ndarray:
        labels = resampled(found.labels, ct)
        slices, overlap = max(SLAB_VOXELS // labels[0].size, 32), int(8 / ct.geometry.spacing[0]) + 1
        for start in tracked(range(0, len(labels), slices), "Tracing the surfaces", progress):
            first = max(start - overlap, 0)
            slab = ct.cropped((slice(first, start + slices + overlap), slice(None), slice(None)))
            labels[start : start + slices] *= _is_bone(slab, found)[start - first :][:slices]
        return labels


def _is_bone(ct: Volume, found: Recognition) -> np.ndarray:
    """Thick cortex ends where it has faded to half its peak. Thin cortex never reaches its true density, and blur
    spreads it outwards, so it ends nearer to its peak: the more so, the more it stands out from both sides."""
    spacing, tissue = ct.geometry.spacing, found.tissue
    reach = np.maximum(1 / spacing, 1)
    # Thick slices have averaged their noise already.
    noise_blur = NOISE_BLUR_MM / spacing * np.minimum(NOISE_BLUR_MM / spacing, 1)
    heights = blur(np.minimum(ct.voxels, np.float32(1.2 * tissue.cortex)), noise_blur) - np.float32(tissue.muscle)
    peak = np.maximum(brightest(heights, reach), 1.5 * (tissue.threshold - tissue.muscle))
    ridges = heights - blur(heights, RIDGE_MM / spacing)
    share = np.clip(0.5 + brightest(ridges, reach) / peak - STEP_PROMINENCE, 0.5, HIGHEST_SHARE)

    inside = np.minimum(heights / peak - share, 4 * ridges / peak + 0.2)  # the valley of a narrow joint is outside
    inside[resampled(found.cores, ct, smooth=True) > 0.55] = 1
    return blur(np.clip(inside, -0.25, 0.25), SURFACE_BLUR_MM / spacing) > 0
