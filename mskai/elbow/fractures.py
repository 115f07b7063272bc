"""Finding the pieces that were one bone.

Two pieces that face each other meet at a joint or at a fracture. At a joint each is rounded off in its own way.
At a fracture both end abruptly, and with the same cross-section.
"""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from mskai.elbow.shapes import Shape, unit

MAX_GAP_MM = 20
SMALLEST_FRAGMENT_MM3 = 150
FACE_POINTS = 1500
EVEN_ODDS = 0.58
LIKELY = 0.5  # once the bones are known, which rules out the joints between them
MAX_DOUBTFUL = 6

Group = frozenset[int]


@dataclass(frozen=True, eq=False)
class Face:
    normal: np.ndarray
    section: np.ndarray
    """The points of a slab just under the face, about their centre."""
    abruptness: float
    """1 for a cut, and less for what is rounded or hollow."""


def fracture_links(shapes: dict[int, Shape]) -> dict[tuple[int, int], float]:
    """For each pair of pieces that face each other, from 0 to 1, how much they look like a fracture. Best first."""
    links = {}
    large = [piece for piece, shape in shapes.items() if shape.volume_mm3 > SMALLEST_FRAGMENT_MM3]
    for first, second in itertools.combinations(large, 2):
        if shapes[first].gap_to(shapes[second]) < MAX_GAP_MM:
            one, other = _face(shapes[first], shapes[second]), _face(shapes[second], shapes[first])
            if one and other and one.normal @ other.normal < -0.6:
                links[first, second] = _overlap(one, other) * (one.abruptness * other.abruptness) ** 0.5
    return dict(sorted(links.items(), key=lambda link: -link[1]))


def likely_groupings(pieces: Collection[int], links: dict[tuple[int, int], float]) -> Iterator[list[Group]]:
    """The ways to join the pieces into bones, the likeliest first, and last of all with none joined."""
    doubt = {link: abs(score - EVEN_ODDS) for link, score in links.items() if abs(score - EVEN_ODDS) < 0.25}
    doubtful = sorted(doubt, key=lambda link: doubt[link])[:MAX_DOUBTFUL]
    reversals = (chosen for count in range(4) for chosen in itertools.combinations(doubtful, count))
    believed = {link for link, score in links.items() if score > EVEN_ODDS}
    for reversed_links in [*sorted(reversals, key=lambda chosen: sum(doubt[link] for link in chosen)), tuple(believed)]:
        groups = DisjointSet(pieces)
        for link in believed.symmetric_difference(reversed_links):
            groups.merge(*link)
        yield [frozenset(group) for group in groups.subsets()]


def _face(shape: Shape, other: Shape) -> Face | None:
    """The side of `shape` that is turned to `other`."""
    near = np.flatnonzero(other.within(shape.surface, MAX_GAP_MM + 5))
    points, normals = (cloud[near[:: 1 + len(near) // FACE_POINTS]] for cloud in (shape.surface, shape.normals))
    towards = other.nearest(points) - points
    gaps = np.linalg.norm(towards, axis=1)
    facing = np.sum(unit(towards) * normals, axis=1) > 0.5
    if facing.sum() < 10:
        return None
    close = gaps < np.percentile(gaps[facing], 10) + 6
    on_face = facing & close
    for _ in range(3):
        normal = unit(normals[on_face].mean(axis=0))
        level = np.median(points[on_face] @ normal)
        on_face = close & (normals @ normal > 0.7) & (abs(points @ normal - level) < 3)
        if on_face.sum() < 10:
            return None

    depth = level - shape.inside @ normal
    slab = np.flatnonzero((depth > -5) & (depth < 8))
    flattened = shape.inside[slab] + depth[slab, None] * normal
    beneath = KDTree(points[on_face]).query(flattened, distance_upper_bound=10)[0] < 10
    flattened, depth = flattened[beneath], depth[slab][beneath]
    above, at, below = (int(np.sum(abs(depth - centre) < 1.3)) for centre in (-3, 1.3, 5.5))
    section = flattened[abs(depth - 2) < 2]
    if not at:
        return None
    return Face(normal, section - section.mean(axis=0), min(at / max(below, 1), 1) * max(1 - above / at, 0))


def _overlap(first: Face, second: Face) -> float:
    """How much of each section the other covers, once they are laid on each other."""
    normal = unit(first.normal - second.normal)
    one, other = (face.section - np.outer(face.section @ normal, normal) for face in (first, second))
    return float(np.prod([np.mean(KDTree(a).query(b)[0] < 1.3) for a, b in ((one, other), (other, one))]))
