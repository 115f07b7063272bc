"""Writing inputs as scanners and other programs do, and reading outputs."""

import copy
import json

import numpy as np
import pydicom
from PIL import Image, ImageDraw
from pydicom.fileset import FileSet
from pydicom.uid import (
    CTImageStorage,
    EnhancedCTImageStorage,
    MRImageStorage,
    UltrasoundMultiFrameImageStorage,
    generate_uid,
)

from mskai.mri import PHANTOM
from mskai.phantoms.shoulder import shoulder_study

PATIENT = {"PatientName": "Secret^Sam", "PatientID": "ID4711"}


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
        **PATIENT,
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


def cine(frames, photometric="MONOCHROME2", **tags):
    """Ultrasound, of the same patient."""
    made = dataset(SOPClassUID=UltrasoundMultiFrameImageStorage, Modality="US", **PATIENT | tags)
    made.set_pixel_data(frames if len(frames) > 1 else frames[0], photometric, 8 * frames.itemsize)
    return made


def write_disc(folder, slices):
    """As a PACS burns it: a DICOMDIR, the images three folders down, and a viewer."""
    disc = FileSet()
    for number, one in enumerate(slices, start=1):
        one.update({"StudyDate": "20200101", "StudyTime": "1200", "StudyID": "1", "InstanceNumber": number})
        disc.add(one)
    disc.write(folder)
    (folder / "AUTORUN.INF").write_text("[autorun]")
    (folder / "VIEWER.EXE").write_bytes(b"MZ" * 200)
    return folder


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


def on_screen(echo, name="DOE^JANE"):
    """As a scanner saves it: at (120, 70) under a banner, with settings beside it and calipers on it."""
    screen = Image.new("RGB", (echo.shape[1] + 260, echo.shape[0] + 120))
    screen.paste(Image.fromarray(echo), (120, 70))
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, screen.width, 50), fill=(40, 60, 110))
    draw.multiline_text((130, 6), f"{name}  1970-01-01\nGeneral Hospital", font_size=16)
    draw.multiline_text((10, 90), "MSK\nL12-5\nGain 54\nDR 65\n3.5 cm", font_size=16)
    for x, colour in ((220, "white"), (320, "yellow")):
        draw.line([(x - 5, 130), (x + 5, 130), (x, 130), (x, 125), (x, 135)], fill=colour)
    return np.asarray(screen)
