"""What the DICOM database knows."""

from pathlib import Path

import slicer

from mskai.laterality import side_of_tag

LATERALITY_TAGS = ("0020,0062", "0020,0060")  # of the image, and of the series
STUDY_FIELDS = ("StudyDate", "StudyDescription")


def tagged_side(volume: slicer.vtkMRMLVolumeNode) -> str:
    instances, database = (
        (volume.GetAttribute("DICOM.instanceUIDs") or "").split(),
        getattr(slicer, "dicomDatabase", None),
    )
    values = (database.instanceValue(instances[0], tag) for tag in LATERALITY_TAGS if instances and database)
    return side_of_tag(next(filter(None, values), ""))


def database_studies() -> dict[str, str]:
    """A title for each study with MRI in the application's DICOM database, by its UID."""
    if not (database := getattr(slicer, "dicomDatabase", None)):
        return {}
    return {
        study: " ".join(
            [database.nameForPatient(patient), *(database.fieldForStudy(one, study) for one in STUDY_FIELDS)]
        )
        for patient in database.patients()
        for study in database.studiesForPatient(patient)
        if any(database.fieldForSeries("Modality", series) == "MR" for series in database.seriesForStudy(study))
    }


def study_files(study: str) -> list[Path]:
    database = slicer.dicomDatabase
    return [Path(file) for series in database.seriesForStudy(study) for file in database.filesForSeries(series)]
