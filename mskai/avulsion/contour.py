"""Finding the bone's contour by physics alone: it is the last bright line above a shadow."""

from dataclasses import dataclass

import cv2
import numpy as np

WIDTH = 240  # pixels across a picture, for this and for the quick model
STEEPEST = 3  # rows for each column
BONE_EVIDENCE = 0.42
MARGIN = 0.16  # of the width, around the contour: a fragment lies beside its bone


@dataclass(frozen=True, eq=False)
class Contour:
    columns: np.ndarray
    rows: np.ndarray
    evidence: float
    """How far the line outshines all that lies beneath it, as a share of the picture's brightest."""

    @property
    def is_bone(self) -> bool:
        return self.evidence > BONE_EVIDENCE

    @property
    def box(self) -> np.ndarray:
        ends = np.array([self.columns.min(), self.rows.min(), self.columns.max(), self.rows.max()])
        return ends + MARGIN * WIDTH * np.array([-1, -1, 1, 1])


def find_contour(picture: np.ndarray, within: np.ndarray | None = None) -> Contour:
    """In a picture that is `WIDTH` wide, and if a mask is given, `within` it."""
    merit = _merit(picture) * (1 if within is None else within)
    # The best path may start and end anywhere, and pays a toll for each column, so it covers just the bright part.
    gains = (merit - 0.35 * merit.max()).T
    totals, rows = gains.copy(), np.arange(len(picture))
    reach = np.clip(rows + np.arange(-STEEPEST, STEEPEST + 1)[:, None], 0, len(rows) - 1)
    for column in range(1, len(gains)):
        totals[column] += np.maximum(totals[column - 1][reach].max(axis=0), 0)
    column, row = map(int, np.unravel_index(totals.argmax(), totals.shape))
    path = [(column, row)]
    while column and totals[column - 1, reach[:, row]].max() > 0:
        column, row = column - 1, int(reach[totals[column - 1, reach[:, row]].argmax(), row])
        path.append((column, row))
    columns, found = np.array(path[::-1]).T
    return Contour(columns, found, float(np.sort(merit[found, columns])[-WIDTH // 12 :].sum() / (WIDTH // 12)))


def _merit(picture: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(picture, (0, 0), 1.2)
    smooth /= max(float(np.percentile(smooth, 99.8)), 0.1)
    gap = WIDTH // 20  # the line's own glow
    # Beyond the picture there may be anything, so its last rows show no shadow.
    beneath = np.pad(cv2.GaussianBlur(smooth, (0, 0), 2)[gap:], ((0, gap), (0, 0)), constant_values=0)
    brightest_beneath = np.maximum.accumulate(beneath[::-1], axis=0)[::-1]
    ridge = smooth - cv2.GaussianBlur(smooth, (0, 0), 5)
    depth = np.linspace(0, 1, len(picture), dtype=np.float32)[:, None]
    in_range = np.clip(12 * depth, 0, 1) * np.clip(6 * (0.97 - depth), 0, 1)
    return np.clip(np.minimum(smooth - 1.5 * brightest_beneath, 3 * ridge), 0, None) * in_range
