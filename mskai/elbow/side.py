"""Which side an export names. A model of the wrong side could reach an operation."""

import dataclasses

from mskai.elbow.bones import segment_for
from mskai.elbow.result import Reconstruction
from mskai.errors import InputError
from mskai.laterality import SIDES


class SideConflictError(InputError):
    """The anatomy and the DICOM tag name different sides."""


def conflict(anatomy: str, tagged: str) -> str:
    """What to tell the user, or "" if nothing is in conflict."""
    if anatomy == tagged or anatomy not in SIDES or tagged not in SIDES:
        return ""
    return (
        f"The bones are those of a {anatomy} elbow, but the DICOM tag says {tagged}. The tag or the patient's "
        "position may have been entered wrongly, and a wrong position mirrors the scan."
    )


def settled(result: Reconstruction, tagged: str, confirmed: str = "") -> Reconstruction:
    """The result with the side to export: the user's word, or else the anatomy's unless the tag contradicts it."""
    if (problem := conflict(result.side, tagged)) and not confirmed:
        raise SideConflictError(f"{problem} Check which side was scanned, then confirm it (--confirm-side).")
    side = confirmed or result.side
    overruled = result.side in SIDES and side != result.side
    segments = tuple(segment_for(model.bone, side, is_elbow=not result.doubts) for model in result.models)
    return dataclasses.replace(
        result,
        side=side,
        masks=dataclasses.replace(result.masks, segments=segments),
        warnings=result.warnings
        + [f"The models are named {side} but have the shape of a {result.side} elbow."] * overruled,
        details=result.details | {"side_from_anatomy": result.side, "side_from_dicom": tagged},
    )
