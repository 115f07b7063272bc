"""The cropped, smaller frames on which the engine works."""

from dataclasses import dataclass

import cv2
import numpy as np

from mskai.geometry import Box, bounding_box
from mskai.scan_area import scan_area

SIDES = (208, 288, 400)  # work sizes to choose from, as the side of a square of the same area
MIN_THICKNESS = 3.0  # work pixels across the thinnest structure
MAX_ENLARGEMENT = 2.0


@dataclass(frozen=True)
class WorkGrid:
    box: Box
    shape: tuple[int, int]

    @classmethod
    def fitted_to(cls, frames: np.ndarray, masks: np.ndarray) -> "WorkGrid":
        """The coarsest grid over the live picture that resolves `masks` (annotation, segment, row, column)."""
        area = scan_area(frames)
        # The margin takes in shadows, where nothing moves.
        box = bounding_box(area, np.array(area.shape) / 4) if area.any() else bounding_box(~area)
        if np.count_nonzero(masks[:, :, box[0], box[1]]) < np.count_nonzero(masks):
            box = bounding_box(np.ones_like(area))
        height, width = area[box].shape
        thinnest = min(_thickness(segment) for segment in masks.swapaxes(0, 1) if segment.any())
        scales = [min(side / (height * width) ** 0.5, MAX_ENLARGEMENT) for side in SIDES]
        scale = next((scale for scale in scales if thinnest * scale >= MIN_THICKNESS), scales[-1])
        # Multiples of 16 pass through the network's four halvings without padding.
        return cls(box, (16 * max(round(height * scale / 16), 2), 16 * max(round(width * scale / 16), 2)))

    def shrink(self, picture: np.ndarray) -> np.ndarray:
        return cv2.resize(picture[self.box], self.shape[::-1], interpolation=cv2.INTER_AREA)

    def shrink_masks(self, masks: np.ndarray) -> np.ndarray:
        """The share of each work pixel that is in each of the (frame, segment, row, column) masks."""
        return np.array([[self.shrink(mask.astype(np.float32)) for mask in frame] for frame in masks])

    def enlarge(self, picture: np.ndarray) -> np.ndarray:
        """A work picture at the frames' resolution, covering `box`."""
        rows, columns = self.box
        return cv2.resize(picture, (columns.stop - columns.start, rows.stop - rows.start))

    def signed_distance(self, mask: np.ndarray) -> np.ndarray:
        """Work pixels to the outline of a full-size mask. It is measured before shrinking, to keep thin shapes."""
        pixels_per_work_pixel = (mask[self.box].size / np.prod(self.shape)) ** 0.5
        return self.shrink(signed_distance(mask)) / np.float32(pixels_per_work_pixel)


def signed_distance(mask: np.ndarray) -> np.ndarray:
    """Pixels to a mask's outline: positive inside, negative outside."""
    inside, outside = (cv2.distanceTransform(side.astype(np.uint8), cv2.DIST_L2, 5) for side in (mask, ~mask))
    return np.clip(np.where(mask, inside - 0.5, 0.5 - outside), -sum(mask.shape), sum(mask.shape))


def _thickness(masks: np.ndarray) -> float:
    """A band's mean depth below its outline is a quarter of its thickness."""
    return float(np.median([4 * signed_distance(mask)[mask].mean() for mask in masks if mask.any()]))
