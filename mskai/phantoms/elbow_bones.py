"""The three bones of a right elbow, as signed distances in millimetres that are negative inside.

The hinge is the x axis, which points laterally. With the arm straight, y is anterior and z points to the shoulder.
"""

import numpy as np
from numpy.typing import ArrayLike

SHAFT = 400.0


def humerus(points: np.ndarray) -> np.ndarray:
    shaft = rod(points, (-3, -7, 30), (0, -9, SHAFT), 10.5, 10.5)
    columns = np.minimum(rod(points, (-21, -4, 11), (-4, -7, 62), 7, 9), rod(points, (17, -3, 8), (-1, -7, 62), 8, 9))
    bone = blend(blend(shaft, columns, 6), rod(points, (-29, -5, 11), (19, -3, 9), 6, 7), 4)
    fossae = np.minimum(ball(points, (-6, -16, 22), 11), ball(points, (-5, 6, 22), 7))
    return blend(-blend(-bone, fossae, 2), _condyle(points), 3)


def ulna(points: np.ndarray, gap: float) -> np.ndarray:
    beak = blend(rod(points, (-9, -15, 7), (-9, -13, -14), 10, 11), rod(points, (-9, 3, -17), (-8, -9, -34), 8, 9), 5)
    bone = blend(beak, rod(points, (-9, -12, -14), (-7, -10, -62), 11, 7.5), 3)
    bone = np.minimum(bone, rod(points, (-7, -10, -62), (-12, -8, -SHAFT), 7.5, 6))
    return np.maximum(bone, gap - np.minimum(_condyle(points), radius(points, gap)))


def radius(points: np.ndarray, gap: float) -> np.ndarray:
    head = -blend(11 - np.hypot(points[..., 0] - 13, points[..., 1] - 1), 5.5 - abs(points[..., 2] + 16), 2)
    shaft = np.minimum(rod(points, (13, 1, -20), (13, 1, -48), 7, 7), rod(points, (13, 1, -48), (40, 4, -SHAFT), 7, 8))
    bone = blend(blend(head, shaft, 4), ball(points, (9, 3, -45), 6), 2)
    return np.maximum(bone, gap - _condyle(points))


def _condyle(points: np.ndarray) -> np.ndarray:
    """The trochlea's spool and the capitellum. They are round about the hinge, so they fit at any flexion."""
    across, from_hinge = points[..., 0] + 9, np.hypot(points[..., 1], points[..., 2])
    spool = -blend(11.5 - 1.5 * np.cos(across / 3.8) - from_hinge, 12 - abs(across), 2)
    return blend(spool, ball(points, (12, 0, 0), 11), 2)


def ball(points: np.ndarray, centre: ArrayLike, size: float) -> np.ndarray:
    return np.linalg.norm(points - np.asarray(centre, np.float32), axis=-1) - size


def rod(points: np.ndarray, start: ArrayLike, end: ArrayLike, start_radius: float, end_radius: float) -> np.ndarray:
    offsets, axis = points - np.asarray(start, np.float32), np.subtract(end, start, dtype=np.float32)
    along = np.clip(offsets @ axis / (axis @ axis), 0, 1)
    return (
        np.linalg.norm(offsets - along[..., None] * axis, axis=-1) - start_radius - along * (end_radius - start_radius)
    )


def blend(first: np.ndarray, second: np.ndarray, width: float) -> np.ndarray:
    """The union, with the crease between the two rounded over `width`."""
    return np.minimum(first, second) - np.maximum(width - abs(first - second), 0) ** 2 / (4 * width)
