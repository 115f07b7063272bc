"""A candidate's enlarged feature box, and the region of the other side that matches it best by HOG."""

import functools

import cv2
import numpy as np

from mskai.strain.alignment import View

PATCH = 128
CELL, BINS = 8, 9
ENLARGEMENT = 1.6
SMALLEST_SIDE = 64
JITTERS = np.array([(0, 0), (32, 0), (-32, 0), (0, 32)])  # the mirror patch, and three jittered ones


def patch_pairs(view: View, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each box, its own patch and its reference's, from 0 to 1, and the reference's box on the other side."""
    reference, pairs, shifts = (
        view.reference(),
        np.empty((len(boxes), 2, PATCH, PATCH), np.float32),
        np.zeros((len(boxes), 2)),
    )
    for pair, shift, box in zip(pairs, shifts, boxes, strict=True):
        centre, size = (box[:2] + box[2:]) / 2, np.maximum(ENLARGEMENT * (box[2:] - box[:2]), SMALLEST_SIDE)
        patches = np.stack(
            [_patch(view.echo, centre, size), *(_patch(reference, centre + one, size) for one in JITTERS)]
        )
        descriptors = hog(patches)
        best = int(np.linalg.norm(descriptors[1:] - descriptors[0], axis=1).argmin())
        pair[:], shift[:] = patches[[0, 1 + best]], JITTERS[best]
    return pairs, view.matching(boxes + np.tile(shifts, 2))


def hog(patches: np.ndarray) -> np.ndarray:
    """Blocks of 2 x 2 cells with L2-Hys norm, as scikit-image computes them, but for many patches at once."""
    blocks = np.lib.stride_tricks.sliding_window_view(cell_histograms(patches), (2, 2), axis=(1, 2)).transpose(
        0, 1, 2, 4, 5, 3
    )
    blocks = blocks.reshape(len(patches), -1, 4 * BINS)
    for ceiling in (0.2, 1):
        blocks = np.minimum(blocks / np.sqrt((blocks**2).sum(axis=2, keepdims=True) + 1e-10), ceiling)
    return blocks.reshape(len(patches), -1)


def cell_histograms(patches: np.ndarray) -> np.ndarray:
    """Unsigned gradients, as (patch, row, column, direction)."""
    down, across = np.zeros((2, *patches.shape), np.float32)
    down[:, 1:-1], across[..., 1:-1] = patches[:, 2:] - patches[:, :-2], patches[..., 2:] - patches[..., :-2]
    strength, degrees = cv2.cartToPolar(across.reshape(-1, PATCH), down.reshape(-1, PATCH), angleInDegrees=True)
    bins = _first_bins(len(patches)) + (degrees * (BINS / 180)).astype(np.uint8) % BINS
    sums = np.bincount(bins.ravel(), strength.ravel(), strength.size // CELL**2 * BINS)
    return sums.astype(np.float32).reshape(len(patches), PATCH // CELL, PATCH // CELL, BINS) / CELL**2


@functools.lru_cache(maxsize=2)
def _first_bins(patches: int) -> np.ndarray:
    """For each pixel of so many patches, where its cell's histogram starts."""
    return BINS * (np.arange(patches * PATCH)[:, None] // CELL * (PATCH // CELL) + np.arange(PATCH) // CELL)


def _patch(picture: np.ndarray, centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    matrix, flags = np.column_stack([np.diag(size / PATCH), centre - size / 2]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, matrix, (PATCH, PATCH), flags=flags, borderMode=cv2.BORDER_REFLECT) / np.float32(255)
