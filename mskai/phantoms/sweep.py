"""A simulated ultrasound sweep across a bone and a vessel."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from mskai.segmentation import PALETTE, Segment, Segmentation
from mskai.sweep import Sweep

BONE = Segment("bone", "bone surface", PALETTE[0], value=1)
VESSEL = Segment("vessel", "vessel", PALETTE[1], value=2)
ROWS, COLUMNS = 176, 240


@dataclass(frozen=True, eq=False)
class SweepPhantom:
    sweep: Sweep
    labels: np.ndarray

    def masks_on(self, frames: list[int]) -> Segmentation:
        """The truth on some frames only, as a user would annotate it."""
        layers = np.zeros((1, *self.labels.shape), np.uint8)
        layers[0, frames] = self.labels[frames]
        return Segmentation(layers, (BONE, VESSEL), self.sweep.geometry)


def bone_sweep(frames: int = 60, sway: float = 25, seed: int = 0) -> SweepPhantom:
    """The probe sways sideways by `sway` pixels and returns. From about 200, both structures leave the picture."""
    random = np.random.default_rng(seed)
    width = COLUMNS + 2 * int(sway) + 2
    muscle = ndimage.gaussian_filter(random.normal(size=(frames, ROWS, width)), (8, 1.5, 9), mode="wrap")
    muscle = 0.3 * np.exp(0.45 * muscle / muscle.std())
    scatterers = ndimage.gaussian_filter(random.normal(size=(2, *muscle.shape)), (0, 1, 0.6, 1.2))
    speckle = np.hypot(*scatterers) / np.hypot(*scatterers).mean()
    y, x = np.mgrid[:ROWS, :COLUMNS].astype(float)

    pictures, labels = np.empty((2, frames, ROWS, COLUMNS), np.uint8)
    for frame, phase in enumerate(np.linspace(0, np.pi, frames)):
        shift = round(sway * np.sin(phase) ** 2)
        across = (x + shift - 150) / (42 + 8 * np.sin(2 * phase))
        below_bone = y - (100 + 10 * np.cos(1.5 * phase) + 22 * across**2)
        bone = (abs(across) < 1) & (abs(below_bone) < 3.5)
        vessel = np.hypot((x + shift - 70) / 20, (y - 62 - 5 * np.sin(3 * phase)) / (14 + np.sin(9 * phase))) < 1

        echo = muscle[frame, :, shift : shift + COLUMNS].copy()
        echo[(abs(across) < 1) & (below_bone > 0)] *= 0.15
        echo[bone], echo[vessel] = 1.3, 0.03
        echo = ndimage.gaussian_filter(echo, 1) * speckle[frame, :, shift : shift + COLUMNS] ** 0.6 * np.exp(-y / 400)
        pictures[frame] = 255 * np.clip(echo, 0, 1) ** 0.8
        labels[frame] = bone * BONE.value + vessel * VESSEL.value
    return SweepPhantom(Sweep(pictures), labels)
