import json

import numpy as np
import pytest
import SimpleITK as sitk  # noqa: N813
import trimesh

from mskai.geometry import Volume
from mskai.io.itk_files import write_volume
from mskai.io.seg_nrrd import write_segmentation
from Testing.support.files import report_in, slices_of, write_dicom


def test_run_writes_watertight_models_in_lps_with_their_side(mskai, elbow_phantom, tmp_path, output):
    ct, truth = elbow_phantom
    path = write_volume(tmp_path / "ct.nii.gz", ct)
    assert mskai("elbow", "run", path, "-o", output, "--formats", "stl", "obj", "ply")[0] == 0
    labels = sitk.ReadImage(output / "bones.seg.nrrd")
    assert labels.GetOrigin() == pytest.approx(sitk.ReadImage(path).GetOrigin(), abs=1e-3)
    assert np.mean(sitk.GetArrayFromImage(labels) == truth) > 0.995
    assert report_in(output)["side"] == "right"
    for suffix in ("stl", "obj", "ply"):
        mesh = trimesh.load_mesh(output / f"radius.{suffix}")
        assert mesh.is_volume
        assert mesh.center_mass == pytest.approx(ct.geometry.to_patient(np.argwhere(truth == 3).mean(axis=0)), abs=0.5)
        assert b"SPACE=LPS units=mm bone=radius side=right" in (output / f"radius.{suffix}").read_bytes()[:200]


def test_a_side_that_conflicts_with_the_tag_must_be_confirmed(mskai, elbow_phantom, tmp_path, output):
    folder = write_dicom(tmp_path / "Secret Sam", slices_of(elbow_phantom[0], Laterality="L"))
    code, message = mskai("elbow", "run", folder, "-o", output)
    assert (code, output.exists()) == (2, False)
    assert "--confirm-side" in message

    assert mskai("elbow", "run", folder, "-o", output, "--confirm-side", "left")[0] == 0
    assert b"side=left" in (output / "ulna.stl").read_bytes()[:80]
    assert "shape of a right elbow" in report_in(output)["warnings"][0]
    assert not any(word in path.read_bytes() for path in output.iterdir() for word in (b"Secret", b"ID4711"))
    assert mskai("elbow", "rebuild", output / "bones.seg.nrrd", "-o", tmp_path / "again")[0] == 2


def test_rebuild_takes_the_edits_and_exports_fragments(mskai, elbow_result, tmp_path, output):
    masks = elbow_result.masks
    cut = type(masks)(masks.layers.copy(), masks.segments, masks.geometry)
    cut.layers[0, -14:-11] = 0
    write_segmentation(tmp_path / "edited.seg.nrrd", cut)
    assert mskai("elbow", "rebuild", tmp_path / "edited.seg.nrrd", "-o", output, "--fragments")[0] == 0
    large, small = (trimesh.load_mesh(output / f"humerus-{number}.stl").volume for number in (1, 2))
    assert large > small
    assert large + small == pytest.approx(trimesh.load_mesh(output / "humerus.stl").volume, rel=1e-3)
    assert len(json.loads((output / "flexion.mrk.json").read_text())["markups"][0]["controlPoints"]) == 3


def test_evaluate_scores_the_labelled_bones_and_lists_all_problems_at_once(mskai, elbow_phantom, tmp_path, output):
    (ct, truth), data = elbow_phantom, tmp_path / "data"
    data.mkdir()
    write_volume(data / "a.nrrd", ct)
    write_volume(data / "a-labels.nii.gz", Volume(truth * (truth < 3), ct.geometry))
    assert mskai("elbow", "evaluate", data, "-o", output)[0] == 0
    results = report_in(output)["results"]
    assert 0.95 < results["ulna iou"]["value"] < 1
    assert "radius iou" not in results

    write_volume(data / "b.nrrd", ct)
    write_volume(data / "c.nrrd", ct)
    write_volume(data / "c-labels.nrrd", Volume(truth, ct.geometry).cropped((slice(0, None, 2),) * 3))
    code, message = mskai("elbow", "evaluate", data)
    assert code == 2
    assert "b: It needs both" in message
    assert "c: The labels are not on the CT's grid" in message
