"""Random variations of ultrasound pictures, whose values run from 0 to 1."""

import cv2
import numpy as np


def smooth_noise(random: np.random.Generator, shape: tuple[int, ...], knots: int = 4) -> np.ndarray:
    """About unit deviation, changing `knots` times across the picture. A third axis holds independent fields."""
    values = random.standard_normal((knots, knots, *shape[2:]), np.float32)
    return cv2.resize(values, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def speckle(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """A factor around 1, in grains that are wider than high."""
    grains = cv2.GaussianBlur(random.standard_normal(shape, np.float32), (0, 0), random.uniform(0.6, 2), sigmaY=0.6)
    return np.exp(grains * (random.uniform(0.03, 0.3) / grains.std()))


def relit(picture: np.ndarray, random: np.random.Generator, strength: float = 1) -> np.ndarray:
    """Another gain, dynamic range and sharpness."""
    gain = np.exp(strength * (0.12 * smooth_noise(random, picture.shape, 3) + random.normal(0, 0.2)))
    if random.random() < 0.3:
        picture = cv2.addWeighted(
            picture, 1 - (blur := random.uniform(-0.6, 1)), cv2.GaussianBlur(picture, (0, 0), 0.9), blur, 0
        )
    return np.clip(np.maximum(picture, 0) ** np.float32(np.exp(random.normal(0, 0.17 * strength))) * gain, 0, 1)


def random_view(
    random: np.random.Generator,
    centre: np.ndarray,
    size: tuple[int, int],
    degrees: float = 8,
    zoom: float = 0.2,
    mirrors: bool = True,
) -> np.ndarray:
    """The 2 x 3 matrix from a picture to a crop of `size` (width, height) around `centre` (x, y), perhaps mirrored.
    Never upside down: sound comes from above."""
    angle = np.radians(random.normal(0, degrees))
    stretch = np.exp(random.normal(0, zoom) + random.normal(0, zoom / 3, 2)) * (
        random.choice([-1, 1]) if mirrors else 1,
        1,
    )
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * stretch
    return np.column_stack([linear, np.divide(size, 2) - linear @ centre])


def blob(
    random: np.random.Generator, shape: tuple[int, ...], centre: np.ndarray, radii: np.ndarray, degrees: float
) -> np.ndarray:
    """From 0 outside to 1 inside an ellipse around (x, y), with an edge that is ragged and soft by chance."""
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    waves = np.arange(2, 9)[:, None]
    ragged = (
        random.normal(0, 1, waves.shape) / waves * np.cos(waves * angles + random.uniform(0, 7, waves.shape))
    ).sum(0)
    outline = (
        np.exp(random.uniform(0, 0.3) * ragged)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]) * radii
    )
    turn = np.radians(degrees)
    corners = outline @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]] + centre
    inside = cv2.fillPoly(np.zeros(shape, np.float32), [np.rint(corners * 16).astype(np.int32)], 1, shift=4)
    return cv2.GaussianBlur(inside, (0, 0), random.uniform(0.5, 0.6 + min(radii) / 4))


def beneath(body: np.ndarray) -> np.ndarray:
    """From 0 to 1, where sound has passed through `body`: the place of its shadow or its enhancement."""
    return np.maximum.accumulate(body, axis=0) - body
