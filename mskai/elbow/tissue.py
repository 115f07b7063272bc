"""The densities that this scan gives to soft tissue and bone."""

from dataclasses import dataclass

import numpy as np

AIR = -400.0
METAL = 2700.0
MUSCLE_RANGE = (10, 130)


@dataclass(frozen=True)
class Tissue:
    """Hounsfield units."""

    muscle: float
    threshold: float
    """Only bone and foreign objects are denser."""
    cortex: float
    """Compact bone that is too thick for blur to dim it."""

    @classmethod
    def measured_in(cls, voxels: np.ndarray, threshold: float = 0) -> "Tissue":
        """Muscle is the histogram's peak, and the threshold clears its noise, unless one is given."""
        sample = voxels.ravel()[::7]
        counts, edges = np.histogram(sample, 24, MUSCLE_RANGE)
        muscle = float(edges[counts.argmax() : counts.argmax() + 2].mean())
        above = sample[(sample > muscle) & (sample < muscle + 120)] - muscle
        noise = 1.48 * float(np.median(above)) if len(above) else 0
        threshold = threshold or muscle + float(np.clip(4.5 * noise, 90, 200))
        bone = sample[(sample > threshold) & (sample < METAL)]
        return cls(muscle, threshold, max(float(np.percentile(bone, 97)) if len(bone) else 0, 1000))
