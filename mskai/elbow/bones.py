"""The labels of a result."""

from enum import IntEnum

from mskai.segmentation import PALETTE, Segment


class Bone(IntEnum):
    HUMERUS = 1
    ULNA = 2
    RADIUS = 3
    UNASSIGNED = 4
    """Loose bodies, chips and ossification centres."""

    @property
    def key(self) -> str:
        return self.name.lower()


LONG_BONES = (Bone.HUMERUS, Bone.ULNA, Bone.RADIUS)

# The category and the type, in SNOMED CT.
CODES = {
    Bone.HUMERUS: "SCT^123037004^Anatomical Structure~SCT^85050009^Humerus",
    Bone.ULNA: "SCT^123037004^Anatomical Structure~SCT^23416004^Ulna",
    Bone.RADIUS: "SCT^123037004^Anatomical Structure~SCT^62413002^Radius",
    Bone.UNASSIGNED: "SCT^85756007^Tissue~SCT^272673000^Bone",
}
SIDE_CODES = {"left": "SCT^7771000^Left", "right": "SCT^24028007^Right"}


def segment_for(bone: Bone, side: str, is_elbow: bool = True) -> Segment:
    """What is not an elbow is coded as just bone, whatever the points in it were called."""
    coded = bone if is_elbow else Bone.UNASSIGNED
    terminology = [
        "Segmentation category and type - DICOM master list",
        CODES[coded],
        SIDE_CODES.get(side, "^^") if coded in LONG_BONES else "^^",
        "Anatomic codes - DICOM master list",
        "^^",
        "^^",
    ]
    return Segment(bone.key, bone.key, PALETTE[bone - 1], int(bone), tags={"TerminologyEntry": "~".join(terminology)})
