import cv2
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk  # noqa: N813
from PIL import Image
from pydicom.uid import RLELossless

from mskai.errors import InputError
from mskai.io.sweeps import read_sweep, ultrasound_files
from Testing.support.files import cine, write_dicom, write_disc


@pytest.fixture
def frames(sweep_phantom):
    return sweep_phantom.sweep.frames[:12]


def test_a_folder_sorts_naturally_and_ignores_stray_files(sweep_phantom, sweep_folders):
    folder, _ = sweep_folders
    (folder / "Thumbs.db").write_bytes(b"x")
    (folder / "._frame2.png").write_bytes(b"x")
    (folder / "frame10.png").rename(folder / "Frame10.PNG")
    assert np.array_equal(read_sweep(folder).frames, sweep_phantom.sweep.frames)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_grey_pictures_saved_in_colour_read_the_same(frames, tmp_path, mode):
    for number, frame in enumerate(frames):
        Image.fromarray(frame).convert(mode).save(tmp_path / f"{number}.png")
    assert np.array_equal(read_sweep(tmp_path).frames, frames)


def test_sixteen_bit_pictures_are_scaled_together(tmp_path):
    for number, value in enumerate([0, 13107, 65535]):
        Image.fromarray(np.full((4, 4), value, np.uint16)).save(tmp_path / f"{number}.png")
    assert read_sweep(tmp_path).frames[:, 0, 0].tolist() == [0, 51, 255]


@pytest.mark.parametrize("suffix", [".nrrd", ".nii.gz", ".mha", ".NRRD", ".MHA"])
@pytest.mark.parametrize("colour", [False, True])
def test_volume_files(frames, tmp_path, suffix, colour):
    image = sitk.GetImageFromArray(np.stack([frames] * 3, axis=-1) if colour else frames)
    image.SetSpacing((0.1, 0.2, 0.5))
    image.SetOrigin((1, 2, 3))
    sitk.WriteImage(image, tmp_path / f"written{suffix.lower()}")
    sweep = read_sweep((tmp_path / f"written{suffix.lower()}").rename(tmp_path / f"é{suffix}"))
    assert np.array_equal(sweep.frames, frames)
    assert sweep.is_volume
    assert sweep.geometry.to_patient((2, 1, 10)) == pytest.approx((2, 2.2, 4))


def test_a_stack_with_no_distance_between_frames_is_not_a_volume(frames, tmp_path):
    image = sitk.GetImageFromArray(frames)
    image.SetSpacing((0.1, 0.1, 1))
    sitk.WriteImage(image, tmp_path / "stack.nii.gz")
    assert not read_sweep(tmp_path / "stack.nii.gz").is_volume


def test_a_sequence_of_older_slicers_has_its_frames_on_the_fastest_axis(frames, tmp_path):
    nrrd.write(
        str(tmp_path / "old.seq.nrrd"), frames.transpose(0, 2, 1)[..., None], {"kinds": ["list"] + 3 * ["domain"]}
    )
    assert np.array_equal(read_sweep(tmp_path / "old.seq.nrrd").frames, frames)


@pytest.mark.parametrize(("name", "codec"), [("clip.avi", "MJPG"), ("clip.mp4", "mp4v")])
def test_video(frames, tmp_path, name, codec):
    video = cv2.VideoWriter(str(tmp_path / name), cv2.VideoWriter.fourcc(*codec), 25, frames.shape[:0:-1])
    for frame in frames:
        video.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR))
    video.release()
    assert np.abs(read_sweep(tmp_path / name).frames - frames.astype(int)).mean() < 5


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("BoneUltrasound_L14.igs.mha", (21, 616, 820)),
        ("NwirePhantomFreehand.igs.nrrd", (97, 616, 820)),
        ("OBXXXX1A_rle_2frame.dcm", (2, 600, 800)),
        ("examples_palette.dcm", (1, 350, 800)),
        ("examples_ybr_color.dcm", (30, 240, 320)),
    ],
)
def test_scanner_and_plus_files(data, name, shape):
    sweep = read_sweep(data / "ultrasound" / "formats" / name)
    assert sweep.frames.shape == shape
    assert not sweep.is_volume
    assert np.median(sweep.frames[0]) < 40 < sweep.frames[0].max()  # echoes on a dark ground


@pytest.mark.parametrize("seed", range(12))
def test_a_cine_loop_reads_the_same_however_it_is_stored(tmp_path, seed):
    random = np.random.default_rng(seed)
    frames = random.integers(0, 256, random.integers((1, 8, 8), (5, 40, 40)), np.uint8)
    frames[0, 0, :2] = 0, 255
    stored = [
        cine(frames),
        cine(255 - frames, "MONOCHROME1"),
        cine(frames * np.uint16(257)),
        cine(65535 - frames * np.uint16(257), "MONOCHROME1"),
        cine(np.stack([frames] * 3, axis=-1), "RGB"),
        cine(255 - frames, "PALETTE COLOR"),
    ][seed % 6]
    for colour in ("Red", "Green", "Blue") if stored.PhotometricInterpretation == "PALETTE COLOR" else ():
        stored.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [256, 0, 16])
        stored.add_new(
            f"{colour}PaletteColorLookupTableData", "OW", (257 * np.arange(256, dtype="<u2"))[::-1].tobytes()
        )
    if seed >= 6:
        stored.compress(RLELossless)
    assert np.array_equal(read_sweep(next(write_dicom(tmp_path, [stored]).iterdir())).frames, frames)


def test_a_disc_gets_a_message_that_leads_to_its_pictures(frames, tmp_path):
    disc = write_disc(tmp_path, [cine(frames, StudyInstanceUID="1.2", SeriesInstanceUID="1.3", SeriesNumber=1)])
    with pytest.raises(InputError, match="DICOM disc"):
        ultrasound_files(disc)


@pytest.mark.parametrize("name", ["a.nrrd", "a.mha", "a.nii.gz", "a.mp4", "a.png", "a.dcm", "a.txt"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"not a sweep" * 50)
    with pytest.raises(InputError, match=name):
        read_sweep(tmp_path / name)


def test_a_header_that_claims_too_much_is_refused_unread(tmp_path):
    (tmp_path / "a.nrrd").write_text("NRRD0004\ntype: uint8\ndimension: 3\nsizes: 9000 9000 9000\nencoding: raw\n\n")
    with pytest.raises(InputError, match="too large"):
        read_sweep(tmp_path / "a.nrrd")
    (huge := cine(np.zeros((2, 8, 8), np.uint8))).NumberOfFrames = 10**9
    with pytest.raises(InputError, match="too large"):
        read_sweep(next(write_dicom(tmp_path / "cine", [huge]).iterdir()))
    (tmp_path / "a.mha").write_text(
        "NDims = 3\nDimSize = 900 900 90\nElementNumberOfChannels = 9000\n"
        "ElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
    )
    with pytest.raises(InputError, match="9,000 values in each pixel"):
        read_sweep(tmp_path / "a.mha")
