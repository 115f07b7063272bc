"""How completely bone surrounds each voxel.

Filling holes needs a sealed shell, and thin cortex, fractures and the scan's own end all leave it open.
Counting the rays that hit bone does not.
"""

import itertools

import numpy as np
from scipy import ndimage

from mskai.elbow.filters import grow

DIRECTIONS = [step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)]
REACH_MM = 90  # the widest chamber, which is a knee's
LARGEST_CUT_MM2 = 5000


def escaping_rays(shell: np.ndarray, millimetres: float) -> np.ndarray:
    """For each voxel, how many of 26 rays meet no `shell`. Right beside the shell, none does."""
    capped = np.pad(shell | _cut_ends(shell, millimetres), [(0, size % 2) for size in shell.shape], "edge")
    # Half the resolution is enough, and thickens the shell so that diagonal rays cannot slip through it.
    coarse = np.logical_or.reduce([capped[z::2, y::2, x::2] for z, y, x in itertools.product((0, 1), repeat=3)])
    escapes = np.zeros(coarse.shape, np.uint8)
    for direction in DIRECTIONS:
        escapes += ~_shadow(coarse, direction, round(REACH_MM / (2 * millimetres * np.linalg.norm(direction))))
    return escapes.repeat(2, 0).repeat(2, 1).repeat(2, 2)[tuple(map(slice, shell.shape))]


def _shadow(shell: np.ndarray, direction: tuple[int, ...], steps: int) -> np.ndarray:
    """The voxels that lie up to about `steps` behind the shell. Each pass doubles the length."""
    shadow, length = shell.copy(), 1
    while length < steps:
        shift = [step * min(length, steps - length) for step in direction]
        target = tuple(slice(move, None) if move >= 0 else slice(move) for move in shift)
        source = tuple(slice(-move, None) if move <= 0 else slice(-move) for move in shift)
        shadow[target] |= shadow[source]
        length *= 2
    return shadow


def _cut_ends(shell: np.ndarray, millimetres: float) -> np.ndarray:
    """Lids for the bones that leave the array: the small patches of its surface that cortex rings."""
    surface = np.ones_like(shell)
    surface[1:-1, 1:-1, 1:-1] = False
    gaps_closed = 2.5 / millimetres
    patches, _ = ndimage.label(surface & ~grow(shell & surface, gaps_closed))
    areas = np.bincount(patches[surface]) * millimetres**2
    areas[0] = 0
    open_patches = np.zeros_like(shell)
    open_patches[surface] = areas[patches[surface]] > min(LARGEST_CUT_MM2, areas.max() / 2)
    return surface & ~grow(open_patches, gaps_closed)
