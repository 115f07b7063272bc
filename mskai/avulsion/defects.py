"""Simulated defects. They vary widely, so that a network learns the break and not the simulator."""

import cv2
import numpy as np

from mskai.augment import beneath, blob, smooth_noise, speckle
from mskai.avulsion.contour import Contour

Planted = tuple[np.ndarray, np.ndarray]
"""The changed picture, and from 0 to 1 where the defect is."""


def bone_defect(picture: np.ndarray, contour: Contour, random: np.random.Generator) -> Planted:
    kinds = (torn_off, chip, gap, step)
    return kinds[random.choice(len(kinds), p=(0.55, 0.25, 0.1, 0.1))](picture, contour, random)


def torn_off(picture: np.ndarray, contour: Contour, random: np.random.Generator) -> Planted:
    """A piece of the contour is lifted and turned. Mostly it leaves a gap."""
    piece, centre = _piece(picture, contour, random)
    move = cv2.getRotationMatrix2D(centre.tolist(), random.normal(0, 16), random.uniform(0.85, 1.1))
    move[:, 2] += _lift(random)
    echo, fragment = (cv2.warpAffine(one, move, picture.shape[::-1]) for one in (picture, piece))
    leaves_gap = random.random() < 0.7
    ground = _erased(picture, piece, random) if leaves_gap else picture
    return _laid_on(ground, echo * np.float32(random.uniform(0.8, 1.35)), fragment, random), np.maximum(
        fragment, piece * leaves_gap
    )


def chip(picture: np.ndarray, contour: Contour, random: np.random.Generator) -> Planted:
    """A bright body beside the bone, such as an old, rounded fragment."""
    piece, centre = _piece(picture, contour, random)
    radii, place, degrees = random.uniform((3.5, 1.2), (14, 3.5)), centre + _lift(random), random.normal(0, 25)
    fragment = blob(random, picture.shape, place, radii, degrees)
    if random.random() < 0.4:  # only its upper side reflects
        fragment *= 1 - blob(random, picture.shape, place + np.array([0, 1.2 * radii[1]]), radii * (0.8, 1), degrees)
    fragment /= max(fragment.max(), 0.1)
    echo = speckle(random, picture.shape) * np.float32(
        random.uniform(0.75, 1.1) * max(picture[piece > 0.5].max(initial=0), 0.6)
    )
    leaves_gap = random.random() < 0.4
    ground = _erased(picture, piece, random) if leaves_gap else picture
    return _laid_on(ground, echo, fragment, random), np.maximum(fragment, piece * leaves_gap)


def gap(picture: np.ndarray, contour: Contour, random: np.random.Generator) -> Planted:
    piece, _ = _piece(picture, contour, random, longest=16)
    return _erased(picture, piece, random), piece


def step(picture: np.ndarray, contour: Contour, random: np.random.Generator) -> Planted:
    """The contour goes on at another depth."""
    _, (x, y) = _piece(picture, contour, random)
    rows, columns = np.indices(picture.shape, np.float32)
    drop, beyond = random.choice([-1, 1]) * random.uniform(4, 11), (columns - x) * random.choice([-1, 1])
    shift = drop * np.clip(beyond, 0, 1) * np.exp(-((beyond / 50) ** 2) - ((rows - y) / 22) ** 2)
    where = np.exp(-(((columns - x) / 6) ** 4) - ((rows - y - drop / 2) / (3 + abs(drop) / 2)) ** 4)
    return cv2.remap(picture, columns, (rows - shift).astype(np.float32), cv2.INTER_LINEAR), where.astype(np.float32)


def soft_defect(picture: np.ndarray, random: np.random.Generator) -> Planted:
    """For pictures without bone: a mass or a collection, darker than the tissue and without its layers."""
    centre = random.uniform((0.12, 0.12), (0.88, 0.6)) * picture.shape[::-1]
    radius = np.exp(random.uniform(np.log(7), np.log(45)))
    mass = blob(random, picture.shape, centre, radius * np.array([1, random.uniform(0.45, 1)]), random.normal(0, 15))
    level = np.float32(random.uniform(0.05, 0.6) * (picture * mass).sum() / mass.sum())
    texture = picture / (cv2.GaussianBlur(picture, (0, 0), random.uniform(1, 6)) + 0.01)
    inside = (
        level
        * (texture if random.random() < 0.6 else speckle(random, picture.shape))
        * np.exp(0.25 * smooth_noise(random, picture.shape, 24))
    )
    behind = 1 + np.float32(random.uniform(-0.5, 0.5)) * _shadow(mass, 2 + radius / 6)
    return picture * behind * (1 - mass) + inside * mass, mass


def decoy(picture: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The traces of editing with no defect: a patch that is resampled, or a faint shadow."""
    patch = blob(random, picture.shape, random.random(2) * picture.shape[::-1], random.uniform(6, 30, 2), 0)
    nudged = cv2.warpAffine(picture, np.column_stack([np.eye(2), random.normal(0, 0.5, 2)]), picture.shape[::-1])
    return (picture + patch * (nudged - picture)) * (1 - np.float32(random.uniform(0, 0.25)) * _shadow(patch, 5))


def _piece(
    picture: np.ndarray, contour: Contour, random: np.random.Generator, longest: float = 38
) -> tuple[np.ndarray, np.ndarray]:
    """A soft mask along part of the contour, and that part's centre."""
    points = np.column_stack([contour.columns, contour.rows])
    centre = points[int(random.beta(1.6, 1.6) * len(points))]
    part = points[np.linalg.norm(points - centre, axis=1) <= random.uniform(7, longest) / 2]
    band = cv2.polylines(
        np.zeros(picture.shape, np.float32), [part.astype(np.int32)], False, 1, int(random.integers(4, 11))
    )
    band = cv2.GaussianBlur(band, (0, 0), random.uniform(0.5, 2))
    return band / band.max(), centre.astype(float)


def _lift(random: np.random.Generator) -> np.ndarray:
    angle = np.clip(random.normal(0, 0.45), -1.1, 1.1)
    return np.array([np.sin(angle), -np.cos(angle)]) * np.exp(random.uniform(np.log(5), np.log(26)))


def _erased(picture: np.ndarray, piece: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if random.random() < 0.5:
        filling = picture * np.float32(random.uniform(0.1, 0.45))
    else:  # the shadow from below, or the tissue from above
        filling = np.minimum(np.roll(picture, random.choice([-1, -1, 1]) * random.integers(8, 16), axis=0), picture)
    return picture + piece * (filling - picture)


def _laid_on(picture: np.ndarray, echo: np.ndarray, fragment: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if random.random() < 0.7:
        picture = picture * (1 - np.float32(random.uniform(0.15, 0.8)) * _shadow(fragment, random.uniform(0.6, 2.5)))
    return np.maximum(picture, echo * fragment) if random.random() < 0.5 else picture + fragment * (echo - picture)


def _shadow(body: np.ndarray, blur: float) -> np.ndarray:
    return cv2.GaussianBlur(beneath(body), (0, 0), blur)
