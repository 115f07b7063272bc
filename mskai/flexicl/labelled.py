"""Sweeps with true masks, to train on and to measure on."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from mskai.segmentation import Segmentation
from mskai.sweep import Sweep


@dataclass(frozen=True, eq=False)
class Examples:
    """One structure on the annotated frames of one sweep, in their order."""

    frames: np.ndarray
    masks: np.ndarray
    patient: str


@dataclass(frozen=True, eq=False)
class LabelledSweep:
    sweep: Sweep
    masks: Segmentation
    annotated: list[int]
    patient: str

    def keeping(self, frames: list[int]) -> "LabelledSweep":
        """With the masks of all other frames gone."""
        layers = np.zeros_like(self.masks.layers)
        layers[:, frames] = self.masks.layers[:, frames]
        segments = tuple(dataclasses.replace(segment, tags={}) for segment in self.masks.segments)
        return LabelledSweep(self.sweep, Segmentation(layers, segments, self.masks.geometry), frames, self.patient)

    def examples(self) -> list[Examples]:
        frames = self.sweep.frames[self.annotated]
        return [Examples(frames, self.masks.mask(one, self.annotated), self.patient) for one in self.masks.segments]
