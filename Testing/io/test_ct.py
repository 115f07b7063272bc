import shutil

import gdcm
import numpy as np
import pytest
from pydicom.uid import RLELossless

from mskai.errors import InputError
from mskai.geometry import Geometry, Volume
from mskai.io.ct import read_ct
from mskai.io.itk_files import write_volume
from Testing.support.files import enhanced, slices_of, write_dicom, write_disc

CT = Volume(
    np.random.default_rng(0).integers(-1000, 2000, (12, 64, 48), np.int16), Geometry.axial((0.8, 0.5, 0.4), (3, -7, 90))
)


def assert_same(read, written=CT):
    assert np.array_equal(read.voxels, written.voxels)
    assert read.geometry.matches(written.geometry)


@pytest.mark.parametrize("suffix", [".nrrd", ".nii", ".nii.gz", ".mha", ".mhd"])
def test_volume_files(tmp_path, suffix):
    assert_same(read_ct(write_volume(tmp_path / f"épaule{suffix}", CT)).volume)


def test_a_disc_with_stray_files_copies_a_localiser_and_a_thicker_series(tmp_path):
    write_dicom(tmp_path / "DICOM" / "B", slices_of(CT, Laterality="L"))
    shutil.copytree(tmp_path / "DICOM" / "B", tmp_path / "copy")
    thick = Volume(CT.voxels[:9], Geometry.axial((3, 0.5, 0.4)))
    write_dicom(tmp_path / "DICOM" / "A", slices_of(thick, SeriesNumber=1))
    write_dicom(tmp_path / "DICOM" / "A", slices_of(CT, SeriesNumber=0, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"]))
    (tmp_path / "AUTORUN.INF").write_text("[autorun]")
    scan = read_ct(tmp_path)
    assert_same(scan.volume)
    assert scan.tagged_side == "left"
    assert "1 (9 slices of 3 mm)" in scan.warnings[0]
    assert_same(read_ct(tmp_path, series=1).volume, thick)
    assert_same(read_ct(next((tmp_path / "copy").iterdir())).volume)


def test_a_disc_is_read_from_its_folder_or_its_index(tmp_path):
    disc = write_disc(tmp_path / "Données", slices_of(CT))
    assert_same(read_ct(disc).volume)
    assert_same(read_ct(disc / "DICOMDIR").volume)


def test_hounsfield_units_do_not_depend_on_how_they_are_shown(tmp_path):
    for one in (slices := slices_of(CT)):
        one.PhotometricInterpretation = "MONOCHROME1"
    assert_same(read_ct(write_dicom(tmp_path, slices)).volume)


def test_a_tilted_gantry_keeps_its_shear(tmp_path):
    tilt = np.radians(15)
    steps = np.array([[0, 0, 0.8], [0, 0.5 * np.cos(tilt), -0.5 * np.sin(tilt)], [0.4, 0, 0]])
    tilted = Volume(CT.voxels, Geometry(steps, np.zeros(3)))
    assert_same(read_ct(write_dicom(tmp_path, slices_of(tilted))).volume, tilted)


def test_enhanced_multi_frame(tmp_path):
    assert_same(read_ct(write_dicom(tmp_path, [enhanced(slices_of(CT)[::-1])])).volume)


def test_two_phases_in_one_series_are_not_mixed(tmp_path):
    for phase, volume in enumerate([CT, Volume(CT.voxels[:10] + 1, CT.geometry)]):
        write_dicom(tmp_path, slices_of(volume, SeriesInstanceUID="1.2.9", AcquisitionNumber=phase))
    assert_same(read_ct(tmp_path).volume)


def test_run_length_compression(tmp_path):
    slices = slices_of(CT)
    for one in slices:
        one.compress(RLELossless)
    assert_same(read_ct(write_dicom(tmp_path, slices)).volume)


@pytest.mark.parametrize("syntax", ["JPEGLosslessProcess14_1", "JPEGLSLossless", "JPEG2000Lossless"])
def test_jpeg_compression(tmp_path, syntax):
    for path in write_dicom(tmp_path, slices_of(CT)).iterdir():
        reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
        reader.SetFileName(str(path))
        assert reader.Read()
        change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
        change.SetInput(reader.GetImage())
        assert change.Change()
        writer.SetFileName(str(path))
        writer.SetFile(reader.GetFile())
        writer.SetImage(change.GetOutput())
        assert writer.Write()
    assert_same(read_ct(tmp_path).volume)


def truncated(slices):
    slices[3].PixelData = slices[3].PixelData[:100]
    return slices


@pytest.mark.parametrize(
    ("slices", "cause"),
    [
        (lambda: slices_of(CT)[:3], "single CT slices"),
        (lambda: [one for index, one in enumerate(slices_of(CT)) if index != 5], "slice is missing"),
        (lambda: slices_of(CT, Modality="MR"), "MRI, not CT"),
        (lambda: slices_of(CT) + slices_of(CT, PatientID="other"), "2 patients"),
        (lambda: truncated(slices_of(CT)), "cannot be read as a DICOM slice"),
        (list, "holds no CT"),
    ],
)
def test_refusals(tmp_path, slices, cause):
    with pytest.raises(InputError, match=cause):
        read_ct(write_dicom(tmp_path, slices()))


def test_a_header_that_claims_too_much_is_refused_unread(tmp_path):
    (tmp_path / "huge.mha").write_text(
        "ObjectType = Image\nNDims = 3\nDimSize = 9000 9000 9000\nElementType = MET_SHORT\nElementDataFile = LOCAL\n"
    )
    with pytest.raises(InputError, match="the limit is"):
        read_ct(tmp_path / "huge.mha")
    for one in (slices := slices_of(CT)):
        one.Rows = one.Columns = 60000
    with pytest.raises(InputError, match="the limit is"):
        read_ct(write_dicom(tmp_path / "huge", slices))
