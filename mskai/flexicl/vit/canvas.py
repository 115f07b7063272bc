"""The 2 x 2 canvas: a support frame and its mask above, and the query frame and its mask below."""

from dataclasses import dataclass

import cv2
import numpy as np

from mskai.geometry import bounding_box

SIDE = 224
HALF = SIDE // 2
SMALLEST_CROP = 150 / 224
ZOOM_MARGIN = 2.0


@dataclass(frozen=True)
class View:
    """The square of a frame that fills a quarter of the canvas. It may reach beyond the frame."""

    centre: np.ndarray
    """(x, y)"""
    side: float
    mirrored: bool = False

    @classmethod
    def of(cls, support_mask: np.ndarray, zoomed: bool) -> "View":
        """The whole frame padded to a square, as in the paper, or only the surroundings of the support's mask."""
        size = np.array(support_mask.shape[::-1])
        if not zoomed or not support_mask.any():
            return cls((size - 1) / 2, size.max())
        low, high = np.array([(part.start, part.stop - 1) for part in bounding_box(support_mask)[::-1]]).T
        return cls((low + high) / 2, float(np.clip(ZOOM_MARGIN * max(high - low), size.max() / 3, size.max())))

    def varied(self, random: np.random.Generator, mirrored: bool, smallest: float = SMALLEST_CROP) -> "View":
        side = self.side * random.uniform(smallest, 1)
        return View(self.centre + (self.side - side) * random.uniform(-0.5, 0.5, 2), side, mirrored)

    def quarter(self, picture: np.ndarray) -> np.ndarray:
        """Values from 0 to 1. It is sampled twice as finely and then averaged, so that thin masks do not break up."""
        values = picture.astype(np.float32) / (1 if picture.dtype == bool else 255)
        fine = cv2.warpAffine(values, self._to_frame(SIDE), (SIDE, SIDE), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return cv2.resize(fine, (HALF, HALF), interpolation=cv2.INTER_AREA)

    def on_frame(self, quarter: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        return cv2.warpAffine(quarter, self._to_frame(HALF), shape[::-1])

    def _to_frame(self, pixels: int) -> np.ndarray:
        scale = np.array([-1 if self.mirrored else 1, 1]) * self.side / pixels
        return np.column_stack([np.diag(scale), self.centre - scale * (pixels - 1) / 2])


def canvas(support: np.ndarray, support_mask: np.ndarray, query: np.ndarray, query_mask: np.ndarray) -> np.ndarray:
    return np.block([[support, support_mask], [query, query_mask]])
