"""Endless variations of a few annotated frames."""

import cv2
import numpy as np

from mskai.augment import smooth_noise
from mskai.flexicl.fast.motion import pixel_positions

CROP = 96
ON_STRUCTURE = 0.7  # the share of crops that are centred on a structure; the rest teach the background
MIRRORED = 0.25


class Variations:
    def __init__(self, frames: np.ndarray, masks: np.ndarray, seed: int) -> None:
        """`frames` hold values from 0 to 1, and `masks` (frame, segment, row, column) the share of each pixel."""
        self._frames, self._masks = frames, masks
        self._random = np.random.default_rng(seed)
        # One entry for each drawn mask, so that a thin structure is seen as often as a large one.
        self._structures = [
            (frame, np.argwhere(mask > 0)[:, ::-1])
            for frame, segments in enumerate(masks)
            for mask in segments
            if mask.any()
        ]

    def draw(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A crop, the depth of each of its pixels as a share of the frame, and its masks."""
        random = self._random
        rows, columns = self._frames.shape[1:]
        if random.random() < ON_STRUCTURE:
            frame, pixels = self._structures[random.integers(len(self._structures))]
            centre = pixels[random.integers(len(pixels))] + random.normal(0, CROP / 10, 2)
        else:
            frame, centre = int(random.integers(len(self._frames))), random.random(2) * (columns, rows)

        positions = self._sampling_positions(centre)
        crop, *masks = (
            cv2.remap(picture, positions, None, cv2.INTER_LINEAR)
            for picture in (self._frames[frame], *self._masks[frame])
        )
        gain = np.exp(0.15 * smooth_noise(random, (CROP, CROP)) + random.normal(0, 0.2))
        return (crop * gain) ** float(np.exp(random.normal(0, 0.2))), positions[..., 1] / rows, np.stack(masks)

    def _sampling_positions(self, centre: np.ndarray) -> np.ndarray:
        random = self._random
        angle = np.radians(random.normal(0, 6))
        stretch = np.exp(random.normal(0, 0.09) + random.normal(0, 0.06, 2))
        if random.random() < MIRRORED:  # never upside down: sound comes from above
            stretch[0] *= -1
        linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * stretch
        affine = np.column_stack([linear, centre - linear.sum(axis=1) * CROP / 2])
        return cv2.transform(pixel_positions(CROP, CROP), affine) + 1.5 * smooth_noise(random, (CROP, CROP, 2))
