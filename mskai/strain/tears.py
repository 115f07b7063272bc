"""Simulated tears: a collection or oedema in which the fibres fade. They vary widely in all that they can."""

import cv2
import numpy as np

from mskai.augment import blob, smooth_noise, speckle


def tear_mask(random: np.random.Generator, shape: tuple[int, ...], centre: np.ndarray) -> np.ndarray:
    length = random.triangular(9, 22, 48)
    radii = np.array([length, min(random.triangular(4, 8, 20), length)])
    mask = blob(random, shape, centre, radii, random.normal(0, 20))
    mask = cv2.GaussianBlur(mask, (0, 0), random.uniform(0.1, 2.5))
    return mask / max(mask.max(), 0.5)


def with_tear(picture: np.ndarray, mask: np.ndarray, random: np.random.Generator) -> np.ndarray:
    smooth = cv2.GaussianBlur(picture, (0, 0), random.uniform(1.5, 6))
    level = smooth if random.random() < 0.7 else np.float32((picture * mask).sum() / (mask.sum() + 1e-6))
    level = level * np.float32(random.triangular(0.1, 0.7, 1)) + np.float32(random.uniform(0, 0.04))
    # Whatever fills a tear has speckle of its own, as fine as the picture's.
    fine = np.roll(
        (picture + 0.02) / (cv2.GaussianBlur(picture, (0, 0), random.uniform(0.6, 1.2)) + 0.02), 37, axis=(0, 1)
    )
    grain = (fine if random.random() < 0.4 else speckle(random, picture.shape)) ** np.float32(random.uniform(0.1, 0.9))
    inside = level * grain * np.exp(np.float32(random.uniform(0, 0.12)) * smooth_noise(random, picture.shape, 24))
    torn = picture + mask * np.float32(min(random.uniform(0.6, 1.15), 1)) * (inside - picture)
    if random.random() < 0.3:  # fluid lets more sound through
        torn *= 1 + np.float32(random.uniform(0, 0.25)) * cv2.blur(np.maximum.accumulate(mask, axis=0) - mask, (7, 7))
    return torn


def with_artefact(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Darkness that is no tear: fibres that the beam meets at a slant, or a strip where the probe has lifted."""
    if random.random() < 0.7:
        patch = cv2.GaussianBlur(tear_mask(random, picture.shape, random.random(2) * picture.shape[::-1]), (0, 0), 7)
    else:
        across = (np.arange(picture.shape[1], dtype=np.float32) - random.uniform(0, picture.shape[1])) / random.uniform(
            5, 30
        )
        patch = np.exp(-(across**2))[None]
    return picture * (1 - np.float32(random.uniform(0.2, 0.8)) * patch)
