"""A simulated ultrasound still of a bone, with or without a fragment torn off it."""

import numpy as np
from scipy import ndimage

ROWS, COLUMNS = 400, 480


def bone_still(fragment: bool, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The picture, and the fragment's mask. One seed gives the same bone with and without it."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:ROWS, :COLUMNS].astype(float)
    layers = ndimage.gaussian_filter(random.normal(size=y.shape), (2.5, 22))
    echo = 0.3 * np.exp(0.35 * layers / layers.std())
    speckle = np.hypot(*ndimage.gaussian_filter(random.normal(size=(2, *y.shape)), (0, 0.9, 2)))
    middle, depth, bend = random.uniform((200, 130, 40), (280, 190, 70))
    below = y - depth - bend * ((x - middle) / 170) ** 2
    on_bone = np.clip((170 - abs(x - middle)) / 25, 0, 1)
    torn = np.clip(22 - abs(x - middle - 30), 0, 3) / 3 * fragment

    lifted = torn * np.exp(-(((below + 24 + (x - middle - 30) / 5) / 4) ** 2))
    echo *= 1 - 0.93 * on_bone * np.clip(below / 14, 0, 1)
    echo *= 1 - 0.5 * torn * (below > -22)
    echo += 0.75 * (on_bone * (1 - torn) * np.exp(-((below / 4) ** 2)) + lifted)
    picture = echo * (speckle / speckle.mean()) ** 0.3 * np.exp(-y / 900)
    return (255 * np.clip(ndimage.gaussian_filter(picture, 0.8), 0, 1)).astype(np.uint8), lifted > 0.3
