"""Lining the two sides up: their orientation, depth, probe position and gain."""

from dataclasses import dataclass

import cv2
import numpy as np

from mskai.boxes import moved

COARSE = 64
REACH = 12  # coarse pixels by which the probe or the layers may have moved
CLEAR_LEAD = 0.015  # in correlation, of one orientation over the other
DEPTH_SCALES = (0.75, 0.87, 1.0, 1.15, 1.33)


@dataclass(frozen=True, eq=False)
class View:
    """One side, with the other side to compare it with."""

    echo: np.ndarray
    other: np.ndarray
    to_other: np.ndarray
    """The 2 x 3 matrix from this side's pixels to the matching ones of the other."""

    def matching(self, boxes: np.ndarray) -> np.ndarray:
        return moved(boxes, self.to_other)

    def reference(self) -> np.ndarray:
        """The other side, laid on this one and given its brightness and contrast."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        laid = cv2.warpAffine(
            self.other, self.to_other, self.echo.shape[::-1], flags=flags, borderMode=cv2.BORDER_REFLECT
        )
        (mean, spread), (own_mean, own_spread) = (np.ravel(cv2.meanStdDev(one)) for one in (laid, self.echo))
        levels = (np.arange(256) - mean) * own_spread / max(spread, 1) + own_mean
        return cv2.LUT(laid, np.clip(levels, 0, 255).astype(np.uint8))


def line_up(left: np.ndarray, right: np.ndarray, orientation: str = "auto") -> tuple[View, View, str, bool]:
    """Each side's view, the orientation, and whether the pictures make it clear. Swapping them swaps the views."""
    if left.tobytes() > right.tobytes():  # one fit serves both sides, so it must not depend on their order
        right_view, left_view, chosen, is_clear = line_up(right, left, orientation)
        return left_view, right_view, chosen, is_clear
    features = _features(left), _features(right)
    fits = {name: _fit(*features, mirrored=name == "mirrored") for name in ("same", "mirrored")}
    chosen = max(fits, key=lambda name: fits[name][0]) if orientation == "auto" else orientation
    to_right = np.diag(right.shape[::-1]) @ fits[chosen][1] @ np.diag([1 / left.shape[1], 1 / left.shape[0], 1])
    views = View(left, right, to_right), View(right, left, cv2.invertAffineTransform(to_right))
    return *views, chosen, abs(fits["same"][0] - fits["mirrored"][0]) > CLEAR_LEAD


def _features(echo: np.ndarray) -> np.ndarray:
    """The layers, and the slant of the fibres, which a mirror reverses. Neither depends on the gain."""
    picture = cv2.GaussianBlur(
        cv2.resize(echo, (4 * COARSE,) * 2, interpolation=cv2.INTER_AREA).astype(np.float32), (0, 0), 1
    )
    across, down = cv2.Sobel(picture, cv2.CV_32F, 1, 0), cv2.Sobel(picture, cv2.CV_32F, 0, 1)
    coarse = cv2.resize(
        np.dstack([picture, 2 * across * down, across**2 + down**2]), (COARSE,) * 2, interpolation=cv2.INTER_AREA
    )
    layers = cv2.GaussianBlur(coarse[..., 0], (0, 0), 2, sigmaY=0.7) - cv2.GaussianBlur(coarse[..., 0], (0, 0), 8)
    slant, energy = cv2.split(cv2.GaussianBlur(coarse[..., 1:], (0, 0), 2))
    return np.dstack([layers / (layers.std() + 1e-3), 2.5 * slant / (energy + 0.05 * energy.mean() + 1e-3)])


def _fit(own: np.ndarray, other: np.ndarray, mirrored: bool) -> tuple[float, np.ndarray]:
    """How well they agree at best, and that map, in shares of each picture's width and height."""
    other = np.ascontiguousarray(other[:, ::-1] * np.array([1, -1], np.float32)) if mirrored else other
    shifts, fits = np.arange(-REACH, REACH + 1), []
    # Layers look alike all along, so stay put if in doubt.
    toll = 0.1 * (shifts[:, None] ** 2 + 2 * shifts**2) / REACH**2
    for scale in DEPTH_SCALES:
        stretch = np.array([[1, 0, -REACH], [0, scale, -REACH * scale]])
        padded = cv2.warpAffine(
            other, stretch, (COARSE + 2 * REACH,) * 2, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        agreement = cv2.matchTemplate(padded, own, cv2.TM_CCORR_NORMED) - toll - 0.1 * abs(np.log(scale))
        down, across = shifts[list(np.unravel_index(agreement.argmax(), agreement.shape))] / COARSE
        sideways = [-1, 0, 1 - across] if mirrored else [1, 0, across]
        fits.append((float(agreement.max()), np.array([sideways, [0, scale, scale * down]])))
    return max(fits, key=lambda fit: fit[0])
