"""Boxes in a picture, as (x0, y0, x1, y1) along the edges of pixels."""

import numpy as np

from mskai.geometry import Box, bounding_box


def box_of(mask: np.ndarray) -> np.ndarray:
    rows, columns = bounding_box(mask)
    return np.array([columns.start, rows.start, columns.stop, rows.stop], float)


def region_of(box: np.ndarray) -> Box:
    """To index a picture with."""
    x0, y0, x1, y1 = np.maximum(np.rint(box), 0).astype(int).tolist()
    return slice(y0, y1), slice(x0, x1)


def mask_of(box: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape, bool)
    mask[region_of(box)] = True
    return mask


def clipped(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.clip(boxes, 0, np.tile([shape[1], shape[0]], 2))


def rescaled(boxes: np.ndarray, shape: tuple[int, ...], new_shape: tuple[int, ...]) -> np.ndarray:
    return boxes * np.tile(np.divide(new_shape[:2], shape[:2])[::-1], 2)


def moved(boxes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The boxes around the ellipses in `boxes` after an affine map. Boxes around their corners would be too large."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 @ matrix[:, :2].T + matrix[:, 2]
    radii = np.sqrt(((boxes[:, 2:] - boxes[:, :2]) / 2) ** 2 @ matrix[:, :2].T ** 2)
    return np.hstack([centres - radii, centres + radii])


def overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The IoU of each of `boxes` with each of `others`."""
    first, second = np.reshape(boxes, (-1, 1, 4)), np.reshape(others, (1, -1, 4))
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    shared, areas = (
        np.maximum(sides, 0).prod(-1),
        sum((one[..., 2:] - one[..., :2]).prod(-1) for one in (first, second)),
    )
    return shared / np.maximum(areas - shared, 1e-9)
