"""Which bone each segment of a user's segmentation is."""

from collections.abc import Sequence

import numpy as np

from mskai.elbow.bones import LONG_BONES, Bone
from mskai.errors import InputError
from mskai.geometry import Volume
from mskai.segmentation import Segment, Segmentation


def bones_of(segments: Sequence[Segment]) -> list[tuple[Segment, Bone]]:
    """By name, or by value if none has a name. Any other segment is unassigned bone, and comes first so that a
    named bone can be painted over it."""
    bones = [_named(segment.name) or _named(segment.id) for segment in segments]
    if not any(bones):
        if any(not segment.name.startswith("Label ") for segment in segments):
            raise InputError("No segment is named humerus, ulna or radius. Rename the segments.")
        bones = [Bone(segment.value) if segment.value in LONG_BONES else None for segment in segments]
    pairs = ((segment, bone or Bone.UNASSIGNED) for segment, bone in zip(segments, bones, strict=True))
    return sorted(pairs, key=lambda pair: pair[1] is not Bone.UNASSIGNED)


def bone_labels(masks: Segmentation) -> Volume:
    labels = np.zeros(masks.layers.shape[1:], np.uint8)
    for segment, bone in bones_of(masks.segments):
        labels[masks.mask(segment)] = bone
    return Volume(labels, masks.geometry)


def _named(text: str) -> Bone | None:
    return next((bone for bone in LONG_BONES if bone.key in text.casefold()), None)
