"""Which side an export names. A model of the wrong side could reach an operation."""

from mskai.elbow.bones import SIDES
from mskai.errors import InputError


def in_conflict(anatomy: str, tagged: str) -> bool:
    return anatomy in SIDES and tagged in SIDES and anatomy != tagged


def side_to_export(anatomy: str, tagged: str, confirmed: str = "") -> str:
    """The user's word, or else the anatomy's unless the DICOM tag contradicts it."""
    if not confirmed and in_conflict(anatomy, tagged):
        raise InputError(
            f"The bones are those of a {anatomy} elbow, but the DICOM tag says {tagged}. The tag or the patient's "
            "position may have been entered wrongly, and a wrong position mirrors the scan. Check which side was "
            "scanned, then confirm it (--confirm-side)."
        )
    return confirmed or anatomy
