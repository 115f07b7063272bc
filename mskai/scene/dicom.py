"""What the DICOM database knows about a node."""

import slicer

from mskai.laterality import side_of_tag

LATERALITY_TAGS = ("0020,0062", "0020,0060")  # of the image, and of the series


def tagged_side(volume: slicer.vtkMRMLVolumeNode) -> str:
    instances, database = (
        (volume.GetAttribute("DICOM.instanceUIDs") or "").split(),
        getattr(slicer, "dicomDatabase", None),
    )
    values = (database.instanceValue(instances[0], tag) for tag in LATERALITY_TAGS if instances and database)
    return side_of_tag(next(filter(None, values), ""))
