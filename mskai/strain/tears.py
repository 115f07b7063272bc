"""Simulated tears: a collection or oedema in which the fibres fade. They vary widely in all that they can."""

import cv2
import numpy as np

from mskai.augment import beneath, blob


def with_tear(picture: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The picture and the tear's mask, which is empty if the place has no fibres to tear."""
    length = random.triangular(16, 42, 90)
    radii = np.array([length, min(random.triangular(8, 16, 38), length)])
    weight = blob(random, picture.shape, random.uniform(0.1, 0.9, 2) * picture.shape[::-1], radii, random.normal(0, 20))
    weight /= max(weight.max(), 0.5)
    tear = weight > 0.4
    if tear.sum() < 150 or picture[tear].std() < 0.025:
        return picture, np.zeros_like(tear)
    level = _blurred(picture, random.uniform(3, 12)) if random.random() < 0.8 else picture[tear].mean()
    faded = level + random.triangular(0, 0.15, 0.55) * (picture - level)
    inside = (faded * random.triangular(0.15, 0.65, 1) + random.uniform(0, 0.03)) * _filling(picture, random)
    torn = picture + weight * (inside - picture)
    if random.random() < 0.3:  # fluid lets more sound through
        torn *= 1 + random.uniform(0, 0.2) * cv2.blur(beneath(weight), (11, 11))
    return torn, tear


def with_artefact(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Darkness that is no tear: fibres that the beam meets at a slant, or a strip where the probe has lifted."""
    centre = random.random(2) * picture.shape[::-1]
    if random.random() < 0.8:
        patch = blob(random, picture.shape, centre, random.uniform((20, 12), (100, 40)), random.normal(0, 25))
        patch = _blurred(patch, 10)
    else:
        patch = np.exp(-(((np.arange(picture.shape[1]) - centre[0]) / random.uniform(10, 60)) ** 2), dtype=np.float32)
    return picture * (1 - random.uniform(0.2, 0.7) * patch)


def roughened(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As from a scanner that smooths its speckle less."""
    return picture * np.exp(random.uniform(0, 0.22) * _grain(picture.shape, random))


def as_saved(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With another scanner's noise, resolution and compression."""
    if random.random() < 0.25:
        picture = picture + random.uniform(0, 0.016) * _grain(picture.shape, random)
    if random.random() < 0.15:
        small = cv2.resize(
            picture, None, fx=(scale := random.uniform(0.5, 0.95)), fy=scale, interpolation=cv2.INTER_AREA
        )
        picture = cv2.resize(small, picture.shape[::-1])
    saved = cv2.convertScaleAbs(np.maximum(picture, 0), alpha=255)
    if random.random() < 0.6:
        jpeg = cv2.imencode(".jpg", saved, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(65, 98))])[1]
        saved = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return saved / np.float32(255)


def _filling(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A factor around 1. Half the tears get the picture's own speckle, so that a foreign one is not all that tells."""
    if random.random() < 0.5:
        return np.exp(random.uniform(0.03, 0.16) * _grain(picture.shape, random))
    own = (picture + 0.03) / (cv2.GaussianBlur(picture, (0, 0), random.uniform(1, 2.5)) + 0.03)
    return np.roll(own, 37, axis=(0, 1)) ** random.uniform(0.1, 0.7)


def _grain(shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """Noise of unit deviation, in grains of any shape."""
    across, down = np.exp(random.uniform(-1.1, 0.9, 2))
    grain = cv2.GaussianBlur(random.standard_normal(shape, np.float32), (0, 0), across, sigmaY=down)
    return grain / grain.std()


def _blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    """A wide blur costs a fraction at half the size."""
    return cv2.pyrUp(cv2.GaussianBlur(cv2.pyrDown(picture), (0, 0), sigma / 2), dstsize=picture.shape[::-1])
