"""Writing inputs as scanners and other programs do, and reading outputs."""

import copy
import json

import numpy as np
import pydicom
from pydicom.uid import CTImageStorage, EnhancedCTImageStorage, MRImageStorage, generate_uid

from mskai.mri import PHANTOM
from mskai.phantoms.shoulder import shoulder_study


def report_in(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def dataset(**tags):
    made = pydicom.Dataset()
    made.update(tags)
    return made


def slices_of(volume, **tags):
    """One data set for each slice, of a patient whose name must never come out again."""
    geometry, series = volume.geometry, generate_uid()
    common = {
        "SOPClassUID": CTImageStorage,
        "Modality": "CT",
        "PatientName": "Secret^Sam",
        "PatientID": "ID4711",
        "StudyInstanceUID": "1.2.3",
        "SeriesInstanceUID": series,
        "SeriesNumber": 2,
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "PixelSpacing": geometry.spacing[1:].round(6).tolist(),
        "ImageOrientationPatient": geometry.directions[:0:-1].ravel().round(6).tolist(),
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
    }
    slices = []
    for index, plane in enumerate(volume.voxels):
        slices.append(
            dataset(**common | tags, ImagePositionPatient=geometry.to_patient([index, 0, 0]).round(3).tolist())
        )
        slices[-1].set_pixel_data((plane - slices[-1].RescaleIntercept).astype(np.uint16), "MONOCHROME2", 16)
    return slices


def enhanced(slices):
    """The slices as one multi-frame data set."""
    joined = copy.deepcopy(slices[0])
    joined.SOPClassUID = EnhancedCTImageStorage

    def moved(*keywords):
        return [dataset(**{keyword: joined.pop(keyword).value for keyword in keywords})]

    joined.SharedFunctionalGroupsSequence = [
        dataset(
            PlaneOrientationSequence=moved("ImageOrientationPatient"),
            PixelMeasuresSequence=moved("PixelSpacing"),
            PixelValueTransformationSequence=moved("RescaleSlope", "RescaleIntercept"),
        )
    ]
    del joined.ImagePositionPatient
    joined.PerFrameFunctionalGroupsSequence = [
        dataset(PlanePositionSequence=[dataset(ImagePositionPatient=one.ImagePositionPatient)]) for one in slices
    ]
    joined.set_pixel_data(np.stack([one.pixel_array for one in slices]), "MONOCHROME2", 16)
    return joined


def write_dicom(folder, slices):
    """Under names that say nothing about their order."""
    folder.mkdir(parents=True, exist_ok=True)
    for one in slices:
        one.save_as(folder / one.SOPInstanceUID[-12:], enforce_file_format=True)
    return folder


def write_study(folder, study, **tags):
    for series, volume in study:
        own = {
            "SOPClassUID": MRImageStorage,
            "Modality": "MR",
            "Manufacturer": PHANTOM,
            "BodyPartExamined": "SHOULDER",
            "SeriesNumber": series.number,
            "SeriesDescription": series.description,
            "RescaleIntercept": 0,
        }
        write_dicom(folder, slices_of(volume, **own | tags))
    return folder


def write_studies(folder, seeds, easy=False):
    """Every other one has a lesion."""
    for seed in seeds:
        write_study(folder / f"{seed:04}", shoulder_study(bool(seed % 2), seed, easy)[0])
    (folder / "labels.csv").write_text("study,bankart\n" + "".join(f"{seed:04},{seed % 2}\n" for seed in seeds))
    return folder
