import json
import subprocess
import sys

import numpy as np
import pytest
import SimpleITK as sitk  # noqa: N813
from PIL import Image, ImageDraw

from mskai.metrics import dice
from Testing.support.files import report_in


@pytest.fixture
def run(mskai, sweep_folders, output):
    frames, masks = sweep_folders

    def flexicl_run(*options, sweep=frames, masks=masks):
        return mskai("flexicl", "run", sweep, "--masks", masks, "-o", output, "--learning-steps", 100, *options)

    return flexicl_run


def test_run_writes_masks_a_preview_and_a_report_that_names_no_path(run, output, sweep_phantom):
    assert run("--empty", "22-23")[0] == 0
    labels = sitk.GetArrayFromImage(sitk.ReadImage(output / "masks.seg.nrrd"))
    assert np.array_equal(labels[[4, 18]], sweep_phantom.labels[[4, 18]])
    assert dice(labels[:19] == 2, sweep_phantom.labels[:19] == 2) > 0.9
    assert not labels[22:].any()
    report = report_in(output)
    assert report["annotated_frames"] == [4, 18, 22, 23]
    assert report["files"] == ["masks.seg.nrrd", "preview.png", "reuse.npz"]
    assert len(report["confidence"]) == 24
    assert "ance 1" not in json.dumps(report)


def test_a_rerun_needs_overwrite_and_takes_its_own_output_as_masks(run, output):
    run()
    code, message = run()
    assert code == 2
    assert "--overwrite" in message
    assert run("--overwrite", masks=output / "masks.seg.nrrd")[0] == 0
    assert report_in(output)["annotated_frames"] == [4, 18]
    assert "Learning from the annotations" not in report_in(output)["timings"]

    (output / "reuse.npz").write_bytes(b"damaged")
    assert run("--overwrite")[0] == 0
    assert "Learning from the annotations" in report_in(output)["timings"]


def test_3d_ultrasound_gets_volumes_and_surfaces(run, output, sweep_phantom, tmp_path):
    image = sitk.GetImageFromArray(sweep_phantom.sweep.frames)
    image.SetSpacing((0.1, 0.1, 0.5))
    sitk.WriteImage(image, tmp_path / "volume.nrrd")
    assert run(sweep=tmp_path / "volume.nrrd")[0] == 0
    assert sitk.ReadImage(output / "masks.seg.nrrd").GetSpacing() == image.GetSpacing()
    assert report_in(output)["segments"][1]["volume_ml"] > 0.08
    assert (output / "segment-2.stl").stat().st_size > 10_000


def test_the_preview_leaves_out_the_banner(run, output, sweep_folders):
    previews = []
    for name in ("DOE^JANE 1970-01-01", "ROE^RICHARD 1980-02-02"):
        for path in sweep_folders[0].iterdir():
            frame = Image.open(path)
            ImageDraw.Draw(frame).rectangle((0, 0, 240, 20), fill=60)
            ImageDraw.Draw(frame).text((4, 4), f"{name} {path.stem[-1]}", fill=255)
            frame.save(path)
        run("--overwrite")
        previews.append(np.asarray(Image.open(output / "preview.png"), int))
    top_of_first_tile = np.s_[22:40, :320]
    assert np.array_equal(previews[0][top_of_first_tile], previews[1][top_of_first_tile])


def no_masks(frames, masks):
    for path in masks.iterdir():
        path.unlink()


def empty_masks(frames, masks):
    for path in masks.iterdir():
        Image.new("L", (240, 176)).save(path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (no_masks, "no masks"),
        (empty_masks, "every frame is empty"),
        (lambda _, masks: Image.new("L", (120, 88)).save(masks / "frame9.png"), "frame9.png is 120 x 88"),
        (lambda _, masks: Image.new("L", (240, 176)).save(masks / "frame99.png"), "frame99.png names no frame"),
        (lambda frames, _: Image.new("L", (120, 88)).save(frames / "frame9.png"), "mixed sizes"),
        (lambda frames, _: (frames / "frame9.png").write_bytes(b""), "frame9.png cannot be read"),
        (lambda _, masks: masks.rename(masks.with_name("moved")), "does not exist"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(run, output, sweep_folders, spoil, cause):
    spoil(*sweep_folders)
    code, message = run()
    assert code == 2
    assert cause in message
    assert not output.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--empty", "4"], "has a mask"), (["--empty", "24"], "no frame 24"), (["--learning-steps", "0"], "from 50")],
)
def test_bad_options_are_refused(run, options, cause):
    code, message = run(*options)
    assert code == 2
    assert cause in message


def test_help_imports_nothing_heavy():
    imports = subprocess.run([sys.executable, "-X", "importtime", "-m", "mskai", "--help"], capture_output=True)
    assert b"flexicl" in imports.stdout
    assert b"numpy" not in imports.stderr
