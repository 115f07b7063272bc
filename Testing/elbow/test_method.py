import dataclasses

import numpy as np
import pytest

from mskai.elbow.bones import LONG_BONES, Bone
from mskai.elbow.method import reconstruct
from mskai.elbow.settings import ElbowSettings
from mskai.errors import InputError
from mskai.geometry import Geometry, Volume
from mskai.metrics import iou
from mskai.phantoms.elbow import ElbowPhantom

SMALL = ElbowPhantom(spacing=(0.9, 0.7, 0.7), extent=(110, 130, 110))


def worst_iou(result, truth):
    return min(iou(result.masks.layers[0] == bone, truth == bone) for bone in LONG_BONES)


def test_bones_side_angle_and_volumes(elbow_phantom, elbow_result):
    ct, truth = elbow_phantom
    assert worst_iou(elbow_result, truth) > 0.95
    assert elbow_result.side == "right"
    assert elbow_result.flexion.degrees == pytest.approx(130, abs=6)
    for model in elbow_result.models:
        true_mm3 = np.count_nonzero(truth == model.bone) * ct.geometry.voxel_mm3
        assert model.mesh.volume_mm3 == pytest.approx(true_mm3, rel=0.04)


@pytest.mark.parametrize(
    "change",
    [
        {"side": "left", "angle": 82, "turn": (10, 170, 30), "extras": ("cast", "marker")},
        {"angle": 180, "gap": 0.5, "density": 0.55, "extras": ()},
        {"extras": ("torso", "screw"), "extent": (110, 130, 170)},
        {"fractured": 1},
        {"fractured": 2, "side": "left"},
        {"dislocated": True},
        {"spacing": (2, 0.7, 0.7)},
    ],
    ids=str,
)
def test_recognition_holds(change):
    phantom = dataclasses.replace(SMALL, **change)
    ct, truth = phantom.scan()
    result = reconstruct(ct)
    assert worst_iou(result, truth) > 0.93
    assert result.side == phantom.side
    if phantom.fractured:
        assert len(result.models[phantom.fractured - 1].fragments) == 2


def test_a_loose_body_is_kept_and_reported():
    ct, truth = dataclasses.replace(SMALL, extras=("loose body",)).scan()
    result = reconstruct(ct)
    assert iou(result.masks.layers[0] == Bone.UNASSIGNED, truth == Bone.UNASSIGNED) > 0.75
    assert "label 4" in result.warnings[0]


def test_voxel_order_changes_nothing(elbow_phantom, elbow_result):
    ct = elbow_phantom[0]
    stored = ct.oriented_like(Geometry(np.array([[-1.0, 0, 0], [0, 0, -1], [0, 1, 0]])))
    result = reconstruct(Volume(stored.voxels.copy(), stored.geometry))
    labels = Volume(result.masks.layers[0], stored.geometry).oriented_like(ct.geometry)
    assert stored.voxels.shape != ct.voxels.shape
    assert np.array_equal(labels.voxels, elbow_result.masks.layers[0])
    assert result.side == "right"


def test_of_two_elbows_the_user_picks_one(elbow_phantom):
    ct = elbow_phantom[0]
    both = Volume(np.concatenate([ct.voxels, ct.voxels[..., ::-1]], axis=2), ct.geometry)
    with pytest.raises(InputError, match=r"1 \(side: right\), 2 \(side: left\)"):
        reconstruct(both)
    result = reconstruct(both, settings=ElbowSettings(elbow="left"))
    assert not result.masks.layers[..., : ct.voxels.shape[2]].any()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda voxels: voxels + 1024, "not Hounsfield"),
        (lambda voxels: (voxels + 1024) / 4096, "not Hounsfield"),
        (lambda voxels: voxels[-35:], "No elbow was recognised"),
        (lambda voxels: voxels[:1], "not a CT volume"),
    ],
)
def test_refusals(elbow_phantom, spoil, cause):
    with pytest.raises(InputError, match=cause):
        reconstruct(Volume(spoil(elbow_phantom[0].voxels), elbow_phantom[0].geometry))


def test_a_point_outside_the_scan_is_refused(elbow_phantom):
    with pytest.raises(InputError, match="ulna point is outside"):
        reconstruct(elbow_phantom[0], {Bone.ULNA: (900, 0, 0)})
