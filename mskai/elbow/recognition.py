"""Deciding which pieces of bone are the humerus, the ulna and the radius."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mskai.elbow.anatomy import Elbow, could_be_elbow
from mskai.elbow.bones import LONG_BONES, Bone
from mskai.elbow.filters import brightest
from mskai.elbow.fractures import LIKELY, Group, fracture_links, likely_groupings
from mskai.elbow.landscape import Landscape
from mskai.elbow.pieces import FAINT_WALLS, USUAL_WALLS, Pieces, find_pieces, separate
from mskai.elbow.shapes import Shape, shapes_of
from mskai.elbow.tissue import Tissue
from mskai.errors import InputError
from mskai.geometry import Volume

SMALLEST_BONE_MM3 = 1500
NEIGHBOUR_MM = 30
POINT_TOLERANCE_MM = 3

Points = Mapping[Bone, np.ndarray]
Triple = tuple[Group, Group, Group]


@dataclass(frozen=True, eq=False)
class Recognition:
    """The bones on a work grid, a little too wide. An engine finds their surfaces."""

    labels: Volume
    cores: Volume
    tissue: Tissue
    points: Points
    """One inside each bone."""
    has_metal: bool
    side: str = "unknown"


def recognise(land: Landscape) -> list[Recognition]:
    """Every elbow in view."""
    for walls in (USUAL_WALLS, FAINT_WALLS):
        skeleton = Skeleton(land, find_pieces(land, walls))
        if elbows := skeleton.elbows():
            return elbows
    return []


def recognise_from(land: Landscape, points: Points) -> Recognition:
    """The bones in which the user placed `points`, whatever they are."""
    pieces = find_pieces(land, USUAL_WALLS)
    seeds = {bone: _snapped(land, pieces, bone, point) for bone, point in points.items()}
    if len(set(seeds.values())) < len(seeds):
        raise InputError("Two of the points are in the same place. Place one inside each bone.")
    separate(land, pieces, np.array(list(seeds.values())))
    return Skeleton(land, pieces).assigned({int(pieces.labels[seed]): bone for bone, seed in seeds.items()})


class Skeleton:
    """The pieces of bone in one region, and which of them a fracture parted."""

    def __init__(self, land: Landscape, pieces: Pieces) -> None:
        self._land, self._pieces = land, pieces
        self._shapes = shapes_of(Volume(pieces.labels * (pieces.cores | (land.ridges > 0)), land.geometry))
        self._joined_shapes: dict[Group, Shape] = {}
        self._links = fracture_links(self._shapes)

    def elbows(self) -> list[Recognition]:
        verdicts: dict[Triple, str | None] = {}
        for groups in likely_groupings(self._shapes, self._links):
            bones = {group: shape for group in groups if (shape := self._joined(group)).volume_mm3 > SMALLEST_BONE_MM3}
            found = {}
            for triple, others in _neighbouring_triples(bones):
                if triple not in verdicts:
                    verdicts[triple] = _side_if_elbow([bones[one] for one in triple], [bones[one] for one in others])
                if side := verdicts[triple]:
                    found[triple] = side
            used = [group for triple in found for group in triple]
            if found and len(set(used)) == len(used):  # a piece that fits two readings makes both unsure
                return [
                    self.assigned({piece: bone for bone in LONG_BONES for piece in triple[bone - 1]}, side)
                    for triple, side in found.items()
                ]
        return []

    def assigned(self, main: dict[int, Bone], side: str = "unknown") -> Recognition:
        """Start from some pieces of each bone. Add its other fragments, and keep all else nearby as unassigned."""
        for piece, bone in main.items():
            if piece not in self._shapes:
                raise InputError(f"The {bone.key} point is on a speck. Move it into the middle of the bone.")
        bone_of, links = dict(main), [link for link, score in self._links.items() if score > LIKELY]
        while link := next((link for link in links if (link[0] in bone_of) != (link[1] in bone_of)), None):
            known, fragment = link if link[0] in bone_of else link[::-1]
            bone_of[fragment] = bone_of[known]
        bones = [
            self._joined(frozenset(piece for piece in bone_of if bone_of[piece] == bone)) for bone in set(main.values())
        ]
        for piece, shape in self._shapes.items():
            if piece not in bone_of and _is_loose_beside(shape, bones):
                bone_of[piece] = Bone.UNASSIGNED

        table = np.zeros(self._pieces.labels.max() + 1, np.uint8)
        table[list(bone_of)] = list(bone_of.values())
        labels = table[self._pieces.labels]
        labels = np.where((self._pieces.labels > 0) | self._land.metal, labels, brightest(labels, 1))
        return Recognition(
            Volume(labels, self._land.geometry),
            Volume(self._pieces.cores, self._land.geometry),
            self._land.tissue,
            {
                main[piece]: self._shapes[piece].middle
                for piece in sorted(main, key=lambda one: self._shapes[one].volume_mm3)
            },
            has_metal=bool(labels[brightest(self._land.metal.view(np.uint8), 3) > 0].any()),
            side=side,
        )

    def _joined(self, pieces: Group) -> Shape:
        if pieces not in self._joined_shapes:
            self._joined_shapes[pieces] = Shape.joined([self._shapes[piece] for piece in sorted(pieces)])
        return self._joined_shapes[pieces]


def _neighbouring_triples(bones: dict[Group, Shape]) -> Iterator[tuple[Triple, list[Group]]]:
    """Every choice of a humerus, an ulna and a radius, and the ulna's other neighbours."""
    for ulna, shape in bones.items():
        beside = [other for other in bones if other != ulna and shape.gap_to(bones[other]) < NEIGHBOUR_MM]
        for humerus, radius in itertools.permutations(beside, 2):
            yield (humerus, ulna, radius), [other for other in beside if other not in (humerus, radius)]


def _side_if_elbow(bones: list[Shape], others: list[Shape]) -> str | None:
    if not could_be_elbow(*bones) or (elbow := Elbow(*bones)).doubts:
        return None
    # A reading that has no place for a large bone at the joint has mistaken fragments for bones.
    large = (other for other in others if other.volume_mm3 > bones[0].volume_mm3)
    return None if any(other.distance_to(elbow.joint) < NEIGHBOUR_MM for other in large) else elbow.side


def _is_loose_beside(piece: Shape, bones: list[Shape]) -> bool:
    """Not the ribs or the pelvis, most of which is far from the arm, nor the bones of the shoulder or the wrist."""
    distances = np.array([bone.distance_to(piece.sample(100)) for bone in bones])
    beside = distances.min() < 12 or np.percentile(distances.min(axis=0), 90) < NEIGHBOUR_MM
    return bool(beside and distances.min(axis=1).max() < 100)


def _snapped(land: Landscape, pieces: Pieces, bone: Bone, point: np.ndarray) -> tuple[int, ...]:
    """The index of the bone voxel that is nearest to a point."""
    labels = Volume(pieces.labels, land.geometry)
    box = labels.box_around([point], POINT_TOLERANCE_MM)
    candidates = np.argwhere(labels.voxels[box]) + np.array([part.start for part in box])
    if not len(candidates):
        raise InputError(f"The {bone.key} point is not in a bone. Move it into the {bone.key}.")
    return tuple(candidates[np.linalg.norm(land.geometry.to_patient(candidates) - point, axis=1).argmin()].tolist())
