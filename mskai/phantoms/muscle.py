"""A simulated longitudinal view of a muscle on both sides, with a tear on the right."""

import numpy as np
from scipy import ndimage

from mskai.boxes import box_of

ROWS, COLUMNS = 440, 500


def muscle_pair(seed: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The left and the right picture, and the tear's box."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:ROWS, :COLUMNS].astype(float)
    across, down = random.uniform((160, 170), (340, 250))
    distance = np.hypot((x - across) / 52, (y - down + 0.25 * (x - across)) / 21)
    tear = np.clip((1.1 - distance) / 0.2, 0, 1)
    return _muscle(random, y, x, np.zeros_like(tear)), _muscle(random, y, x, tear), box_of(distance < 1)


def _muscle(random: np.random.Generator, y: np.ndarray, x: np.ndarray, tear: np.ndarray) -> np.ndarray:
    streaks = ndimage.gaussian_filter(random.normal(size=(2 * ROWS, COLUMNS)), (1.4, 12))
    fibres = ndimage.map_coordinates(streaks / streaks.std(), [y + random.uniform(0.25, 0.35) * x, x], order=1)
    fasciae = sum(np.exp(-(((y - depth - random.normal(0, 8) - 0.03 * x) / 7) ** 2)) for depth in (45, 340))
    speckle = np.hypot(*ndimage.gaussian_filter(random.normal(size=(2, *y.shape)), (0, 1, 2.2)))
    echo = (0.33 * np.exp(0.36 * fibres) + 0.5 * fasciae) * (speckle / speckle.mean()) ** 0.4
    echo += tear * (0.13 * (speckle / speckle.mean()) ** 0.15 - echo)
    return (255 * np.clip(ndimage.gaussian_filter(echo, 0.7) * random.uniform(0.9, 1.1), 0, 1)).astype(np.uint8)
