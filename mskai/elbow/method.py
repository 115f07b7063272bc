"""From an elbow CT to labelled bones and their models."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from mskai.elbow.bones import Bone
from mskai.elbow.fast import FastEngine
from mskai.elbow.hounsfield import check_ct
from mskai.elbow.models import build_models
from mskai.elbow.recognition import Recognition
from mskai.elbow.result import Reconstruction
from mskai.elbow.search import NotRecognisedError, find_elbow
from mskai.elbow.settings import ElbowSettings
from mskai.elbow.solid import make_solid
from mskai.geometry import Geometry, Volume, bounding_box
from mskai.progress import Progress, silent

THICK_SLICE_MM = 1.5
MARGIN_MM = 12  # room for the sam engine's boxes


class Engine(Protocol):
    device: str
    model: dict[str, Any] | None
    warnings: list[str]

    def segment(self, ct: Volume, found: Recognition, progress: Progress) -> np.ndarray:
        """Label the voxels of `ct`, which is cropped around the recognised bones."""


def reconstruct(
    ct: Volume,
    points: Mapping[Bone, ArrayLike] | None = None,
    settings: ElbowSettings | None = None,
    progress: Progress = silent,
) -> Reconstruction:
    """Find the humerus, the ulna and the radius.

    Args:
        ct: Hounsfield units, in any voxel order.
        points: A point inside each wanted bone, in LPS millimetres. With these, recognition is not needed, and the
            scan need not show an elbow.
        settings: The defaults, if None.
        progress: Receives the stages.
    """
    settings = settings or ElbowSettings()
    check_ct(ct)
    engine = _engine(settings, progress)
    seeds = {Bone(bone): np.asarray(point, float) for bone, point in (points or {}).items()}
    # All work is done in one voxel order, so that the file's own order cannot change the answer.
    ordered = ct.oriented_like(Geometry())
    found = find_elbow(ordered, seeds, settings, progress)

    box = ordered.box_around(found.labels.corners(bounding_box(found.labels.voxels)), MARGIN_MM)
    labels = Volume(np.zeros(ct.voxels.shape, np.uint8), ct.geometry)
    around_bones = labels.oriented_like(Geometry()).cropped(box)
    around_bones.voxels[:] = engine.segment(ordered.cropped(box), found, progress)
    make_solid(around_bones)

    result = build_models(labels, settings, progress)
    if result.doubts and not seeds:
        raise NotRecognisedError(result.doubts[0])
    return dataclasses.replace(
        result,
        warnings=result.warnings + engine.warnings + _warnings(ct, found),
        device=engine.device,
        details={"model": engine.model, "threshold_hu": round(found.tissue.threshold), "from_points": bool(seeds)},
    )


def _engine(settings: ElbowSettings, progress: Progress) -> Engine:
    if settings.engine == "fast":
        return FastEngine()
    from mskai.elbow.sam.engine import SamEngine

    return SamEngine(settings, progress)


def _warnings(ct: Volume, found: Recognition) -> list[str]:
    thickest = ct.geometry.spacing.max()
    warnings = {
        f"The slices are {thickest:.1f} mm apart, which blurs the joint surfaces.": thickest > THICK_SLICE_MM,
        "There is metal in or on the bones. Check the surfaces near it.": found.has_metal,
    }
    return [warning for warning, applies in warnings.items() if applies]
