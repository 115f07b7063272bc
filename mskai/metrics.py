"""Overlap between two masks."""

import numpy as np


def dice(first: np.ndarray, second: np.ndarray) -> float:
    """Two empty masks agree, so they score 1."""
    total = np.count_nonzero(first) + np.count_nonzero(second)
    return float(2 * np.count_nonzero(first & second) / total) if total else 1.0


def iou(first: np.ndarray, second: np.ndarray) -> float:
    overlap = dice(first, second)
    return overlap / (2 - overlap)
