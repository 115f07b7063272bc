"""From labelled bones, found or edited, to their models and measurements."""

import numpy as np

from mskai.elbow.anatomy import Elbow
from mskai.elbow.bones import LONG_BONES, Bone, segment_for
from mskai.elbow.result import BoneModel, Reconstruction
from mskai.elbow.settings import ElbowSettings
from mskai.elbow.shapes import shapes_of
from mskai.elbow.solid import fragments
from mskai.errors import InputError
from mskai.geometry import Geometry, Volume, bounding_box
from mskai.mesh import Mesh
from mskai.progress import Progress, silent, tracked
from mskai.segmentation import Segmentation
from mskai.surfaces import surface_of

MAX_FRAGMENTS = 500


def build_models(labels: Volume, settings: ElbowSettings, progress: Progress = silent) -> Reconstruction:
    """`labels` hold the values of `Bone`, and are taken as they are."""
    if not labels.voxels.any():
        raise InputError("There is no bone to make a model of: every segment is empty.")
    ordered = labels.oriented_like(Geometry())
    bones = ordered.cropped(bounding_box(ordered.voxels, 2))
    models = [
        _model(bone, Volume(mask, bones.geometry), settings.smoothing)
        for bone in tracked(list(Bone), "Building the models", progress)
        if (mask := bones.voxels == bone).any()
    ]
    shapes = shapes_of(bones)
    doubts = [f"there is no {bone.key}" for bone in LONG_BONES if bone not in shapes]
    side, flexion = "unknown", None
    if not doubts:
        elbow = Elbow(*(shapes[bone] for bone in LONG_BONES))
        if not (doubts := elbow.doubts):
            side, flexion = elbow.side, elbow.flexion
    segments = tuple(segment_for(model.bone, side, is_elbow=not doubts) for model in models)
    masks = Segmentation(labels.voxels[None], segments, labels.geometry)
    return Reconstruction(masks, models, side, flexion, doubts, _warnings(models, side, doubts))


def _model(bone: Bone, mask: Volume, smoothing: float) -> BoneModel:
    meshes: list[Mesh] = []
    for box, piece, _ in fragments(mask):
        if len(meshes) == MAX_FRAGMENTS:
            raise InputError(f"The {bone.key} has over {MAX_FRAGMENTS} separate parts. Remove the small islands.")
        meshes.append(surface_of(piece, mask.geometry.cropped(box), smoothing))
    return BoneModel(bone, float(np.count_nonzero(mask.voxels) * mask.geometry.voxel_mm3 / 1000), meshes)


def _warnings(models: list[BoneModel], side: str, doubts: list[str]) -> list[str]:
    warnings = []
    if doubts:
        warnings.append(f"These bones do not look like an elbow ({doubts[0]}), so they get no side or angle.")
    elif side == "unknown":
        warnings.append("The side cannot be read from these bones.")
    for model in models:
        if model.bone is Bone.UNASSIGNED:
            warnings.append(
                f"Bone near the joint that could not be assigned is kept as label 4: {model.volume_ml:.2f} ml in "
                f"{len(model.fragments)} piece(s). It may be a loose body, a chip or an ossification centre."
            )
        elif len(model.fragments) > 1:
            warnings.append(f"The {model.bone.key} is in {len(model.fragments)} pieces. Check that each belongs to it.")
    return warnings
