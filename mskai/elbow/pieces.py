"""Separating bone into solid pieces, without knowing which bone each is.

A threshold cannot do it: thin cortex has holes, and a narrow joint blurs into a bridge. But each bone is a chamber
of marrow behind a wall of cortex. The chambers are flooded up to the walls' crests, against a flood from outside.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet
from skimage.segmentation import watershed

from mskai.elbow.contacts import Contacts, merge_open, merge_small
from mskai.elbow.filters import brightest, closed, grow, shrink
from mskai.elbow.landscape import Landscape
from mskai.geometry import Volume, bounding_box

SMALL_PIECE_MM3 = 1500
BARE = 0.3  # of the height that cortex typically has in this scan
BARE_MM2 = 20
PIT_MM = 8
SHARED_MARROW_MM2 = 60
OUTSIDE = 1


@dataclass(frozen=True)
class Walls:
    """How readily a bright sheet counts as a wall."""

    height: float
    """Hounsfield units above its surroundings."""
    hole_mm: float
    """The radius of a hole that marrow does not pass through."""


USUAL_WALLS = Walls(35, 1.3)
FAINT_WALLS = Walls(15, 2.0)


@dataclass(frozen=True, eq=False)
class Pieces:
    labels: np.ndarray
    """Each piece's number, on all of its bone and a little blur around it."""
    cores: np.ndarray
    """What lies inside the crest of the cortex, and so is bone however dark it is."""


def find_pieces(land: Landscape, walls: Walls) -> Pieces:
    wall = land.shell & (land.ridges > walls.height)
    cores = _flood(land, _numbered(_marrow(land, walls), land.mm), wall)
    chips = _numbered(wall & ~ndimage.binary_propagation(cores > 0, mask=wall | (cores > 0)), land.mm)
    markers = np.where(chips > 0, chips + cores.max(), cores)
    labels = watershed(-land.heights, markers, mask=land.shell | (cores > 0))
    contacts = Contacts.between(labels)
    labels = merge_small(contacts, contacts.lowest(land.ridges) > 0, labels, SMALL_PIECE_MM3 / land.mm**3)
    if land.metal.any():  # a screw in a bone is part of it, and a plate on it is not
        blooming = grow(land.metal, 1 / land.mm)
        labels[blooming & ~closed((labels > 0) & ~blooming, 6 / land.mm)] = 0
    pieces = Pieces(labels, (cores > 0) & (labels > 0))
    _plug_open_marrow(land, pieces)
    return pieces


def separate(land: Landscape, pieces: Pieces, seeds: np.ndarray) -> None:
    """Give each of the `seeds`, which are indices, a piece of its own."""
    groups, contacts = DisjointSet(pieces.labels[tuple(seeds.T)].tolist()), Contacts.between(pieces.labels)
    # Marrow that runs from one piece into the next shows that the cut between them is in the wrong place.
    through_marrow = contacts.lowest(pieces.cores) & (contacts.highest(land.ridges) < USUAL_WALLS.height)
    for pair, faces in contacts.per_pair(through_marrow).items():
        if all(piece in groups for piece in pair) and faces * land.mm**2 > SHARED_MARROW_MM2:
            groups.merge(*pair)
    for group in groups.subsets():
        joined = np.isin(pieces.labels, list(group))
        if len(sharing := seeds[joined[tuple(seeds.T)]]) > 1:
            _split(land, pieces, joined, sharing)


def _split(land: Landscape, pieces: Pieces, joined: np.ndarray, seeds: np.ndarray) -> None:
    """Cut the marrow at its narrowest necks between the seeds. Cortex goes with the marrow that it covers."""
    box = bounding_box(joined, 1)
    room = ndimage.distance_transform_edt((joined & pieces.cores & (land.ridges < USUAL_WALLS.height))[box])
    roomy = np.argwhere(room >= min(2, room.max()))
    markers = np.zeros(room.shape, np.int32)
    for number, seed in enumerate(seeds - [part.start for part in box], start=pieces.labels.max() + 1):
        nearest = roomy[np.linalg.norm(roomy - seed, axis=1).argmin()]  # a point in the cortex is in no chamber
        markers[tuple(nearest)] = markers[tuple(seed)] = number
    chambers = watershed(-room, markers, mask=(room > 0) | (markers > 0))
    chambers *= (room >= 2) | (markers > 0)  # or a film of one bone's marrow would claim the other's cortex
    owners = chambers[tuple(ndimage.distance_transform_edt(chambers == 0, None, False, True))]
    # What was plugged may be the gap between the bones, so each is plugged anew.
    np.copyto(pieces.labels[box], owners * (~land.outside[box] | (markers > 0)), where=joined[box])
    pieces.cores[box] &= pieces.labels[box] > 0
    _plug_open_marrow(land, pieces)


def _plug_open_marrow(land: Landscape, pieces: Pieces) -> None:
    """Fill the pits that the outer flood dug where marrow lies bare: in a broken shaft, or under faint cortex."""
    surface = (pieces.labels > 0) & grow(pieces.labels == 0, 1)
    if not surface.any():
        return
    cortex = brightest(land.ridges, 1.3 / land.mm)
    bare = surface & (cortex < BARE * np.median(cortex[surface]))
    labels = Volume(pieces.labels, land.geometry)
    boxes = ndimage.find_objects(pieces.labels)
    for piece in np.flatnonzero(np.bincount(pieces.labels[bare]) * land.mm**2 > BARE_MM2):
        box = labels.box_around(labels.corners(boxes[piece - 1]), PIT_MM + 1)
        own = pieces.labels[box] == piece
        hollows, count = ndimage.label(closed(own, PIT_MM / land.mm) & (pieces.labels[box] == 0))
        floors, linings = (np.bincount(hollows[grow(one, 1)], minlength=count + 1) for one in (own & bare[box], own))
        pits = (hollows > 0) & (floors > 0.15 * linings)[hollows]  # a fossa is lined with cortex throughout
        pieces.labels[box][pits] = piece
        pieces.cores[box] |= pits | (grow(pits, 3) & shrink(own | pits, 2))


def _marrow(land: Landscape, walls: Walls) -> np.ndarray:
    wall = land.shell & ((land.ridges > walls.height) | (land.heights > 0.7 * land.tissue.cortex))
    return shrink(~land.outside & ~wall, walls.hole_mm / land.mm)


def _numbered(mask: np.ndarray, millimetres: float) -> np.ndarray:
    """The connected parts that are more than noise."""
    labels, _ = ndimage.label(mask)
    large = np.bincount(labels[mask], minlength=1) * millimetres**3 >= 2
    labels[mask] = (np.cumsum(large) * large)[labels[mask]]
    return labels


def _flood(land: Landscape, chambers: np.ndarray, wall: np.ndarray) -> np.ndarray:
    """Each bone up to the crest of its cortex."""
    in_chamber = chambers > 0
    markers = np.where(in_chamber, chambers + OUTSIDE, land.outside * np.int32(OUTSIDE))
    basins = watershed(land.heights, markers, mask=grow(~land.outside, 1))
    contacts = Contacts.between(basins)
    basins = merge_open(contacts, ~contacts.highest(wall) & (contacts.first != OUTSIDE), basins)

    # A recess between bones is a chamber too, but a soft one, open to the outside and with no cortex of its own.
    contacts, count = Contacts.between(basins), int(basins.max()) + 1
    outer, crest = contacts.first == OUTSIDE, contacts.highest(land.shell)
    own_cortex = contacts.per_label(outer & crest, count) > 0.3 * contacts.per_label(True, count)
    sealed = contacts.per_label(outer & ~crest, count) == 0
    dense = np.bincount(basins[in_chamber], land.heights[in_chamber] - land.tissue.threshold, count) > 0
    is_bone = (own_cortex | sealed | dense) & (np.arange(count) > OUTSIDE)
    return basins * is_bone[basins]
