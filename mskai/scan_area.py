"""Telling the ultrasound picture from the scanner's banner, text and borders around it."""

import cv2
import numpy as np

SAMPLED_FRAMES = 24
MIN_CHANGE = 2.0  # grey levels; video compression alone makes still text flicker by less


def scan_area(frames: np.ndarray) -> np.ndarray:
    """A mask of the live picture, which is empty if nothing moves.

    Speckle changes from frame to frame and the scanner's overlay does not, except for small patches such as
    a clock.
    """
    area = np.zeros(frames.shape[1:], np.uint8)
    sample = frames[np.unique(np.linspace(0, len(frames) - 1, SAMPLED_FRAMES).astype(int))].astype(np.int16)
    if len(sample) < 2:
        return area > 0
    change = np.abs(np.diff(sample, axis=0)).mean(axis=0, dtype=np.float32)
    stroke = np.ones((max(min(area.shape) // 60, 3) | 1,) * 2, np.uint8)
    moving = cv2.morphologyEx((cv2.medianBlur(change, 3) > MIN_CHANGE).astype(np.uint8), cv2.MORPH_OPEN, stroke)
    count, patches, stats, _ = cv2.connectedComponentsWithStats(moving)
    if count > 1:
        sizes = stats[1:, cv2.CC_STAT_AREA]
        large = np.isin(patches, 1 + np.flatnonzero(sizes >= sizes.max() / 5))
        cv2.fillConvexPoly(area, cv2.convexHull(cv2.findNonZero(large.astype(np.uint8))), (1,))
    return area > 0
