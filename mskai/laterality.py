"""The patient's two sides."""

SIDES = ("left", "right")
UNKNOWN = "unknown"


def side_of_tag(value: str) -> str:
    """From DICOM's Laterality, Image Laterality or Frame Laterality."""
    return {"L": "left", "R": "right"}.get(value.strip().upper()[:1], UNKNOWN)
