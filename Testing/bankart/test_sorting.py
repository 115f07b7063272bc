import csv
import json
from itertools import groupby

import numpy as np
import pytest

from mskai.bankart.sorting import sort_study
from mskai.geometry import Volume
from mskai.mri import Header
from mskai.phantoms.shoulder import shoulder_study
from mskai.workflows.bankart_study import read_study
from Testing.support.files import slices_of, write_disc

OBLIQUE = np.array([[0.84, 0.49, 0.25]])  # nearest to sagittal, and coronal in a left shoulder


def header(normals=OBLIQUE, centre=None, **tags):
    return Header(tags.get, normals, 20, centre)


def test_the_real_headers(data):
    with (data / "mri" / "series-headers.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    wrong = []
    for _, study in groupby(rows, key=lambda row: row["study"]):
        study = list(study)
        normals = (
            np.cross(*np.array(row["ImageOrientationPatient"].split("\\"), float).reshape(2, 3)) for row in study
        )
        headers = [
            Header(row.get, normal[None], int(row["slices"])) for row, normal in zip(study, normals, strict=True)
        ]
        for row, series in zip(study, sort_study(headers), strict=True):
            found = {
                "view": series.view,
                "sequence": series.sequence,
                "fat_suppressed": "yes" if series.fat_suppressed else "no",
            }
            wrong += [(row["SeriesDescription"], name) for name, value in found.items() if row[name] not in ("", value)]
            assert not series.arthrogram
    assert (len(rows), wrong) == (22, [("T1_tseB_cor_neu", "fat_suppressed")])


def test_the_real_knee_from_its_files(data, mskai):
    series = json.loads(mskai("bankart", "series", data / "mri" / "knee", "--json")[1])
    assert [one["view"] for one in series] == ["excluded", "excluded", "sagittal", "coronal", "axial", "sagittal"]
    assert [(one["sequence"], one["fat_suppressed"]) for one in series[2:]] == [("PD", True)] * 3 + [("T1", False)]
    assert "not of a shoulder (body part: knee)" in mskai("bankart", "run", data / "mri" / "knee", "-o", "unused")[1]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"Laterality": "L"}, {"view": "coronal", "side": "left"}),
        ({"centre": np.array([-130, 0, 0])}, {"view": "sagittal", "side": "right"}),
        ({"SeriesDescription": "T1 FS ABER"}, {"view": "excluded"}),
        ({"normals": np.eye(3)}, {"view": "excluded"}),
        (
            {"normals": np.eye(3)[2:], "SeriesDescription": "COR T2FS"},
            {"view": "axial", "sequence": "T2", "fat_suppressed": True},
        ),
        ({"RepetitionTime": 3000, "EchoTime": 35}, {"sequence": "PD", "fat_suppressed": False}),
        ({"SeriesDescription": "Ax 2D MERGE T2*"}, {"sequence": "MERGE"}),
        ({"StudyDescription": "ARTHRO-IRM ÉPAULE"}, {"arthrogram": True, "body_part": "shoulder"}),
        ({"ContrastBolusAgent": "Dotarem", "ContrastBolusRoute": "IV"}, {"arthrogram": False}),
    ],
)
def test_geometry_tags_and_names_together(tags, expected):
    (series,) = sort_study([header(**tags)])
    assert {name: getattr(series, name) for name in expected} == expected
    assert all(series.reasons[name] for name in expected)


def test_a_disc_and_inverted_greys_give_the_same_study(tmp_path):
    series, volume = shoulder_study(True, 1)[0][0]
    signal, tags = volume.voxels - volume.voxels.min(), {"Modality": "MR", "RescaleIntercept": 0}
    slices = slices_of(Volume(4095 - signal, volume.geometry), SeriesDescription=series.description, **tags)
    for one in slices:
        one.PhotometricInterpretation = "MONOCHROME1"
    ((found, read),) = read_study(write_disc(tmp_path, slices) / "DICOMDIR")
    assert found.view == series.view
    assert np.array_equal(read.voxels, signal) or np.array_equal(read.voxels[::-1], signal)
