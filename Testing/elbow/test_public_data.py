"""On scans that are not this project's own: simulated from BodyParts3D, and real bone from the Visible Human."""

import numpy as np
import pytest
import trimesh
from PIL import Image

from mskai.elbow.bones import Bone
from mskai.elbow.evaluation import compare
from mskai.elbow.method import reconstruct
from mskai.elbow.sam.engine import SamEngine
from mskai.elbow.settings import ElbowSettings
from mskai.errors import InputError
from mskai.io.ct import read_ct
from Testing.support.data import simulated_elbow

# For each bone a point to start from, and one in its far end, both read off the scans.
REAL_BONES = {
    "knee-and-shin": {
        Bone.HUMERUS: [(200, 275, 496), (160, 280, 496)],
        Bone.ULNA: [(178, 268, 420), (185, 275, 472)],
        Bone.RADIUS: [(161, 309, 420), (152, 307, 460)],
    },
    "forearm-wrist-pelvis": {
        Bone.ULNA: [(78, 200, 512), (99, 170, 484)],
        Bone.RADIUS: [(110, 160, 512), (118, 150, 503)],
    },
}


@pytest.mark.usefixtures("data")
def test_thin_cortex_and_narrow_joints():
    ct, truth = simulated_elbow("osteopenic-narrow")
    result = reconstruct(ct)
    assert result.side == "right"
    for scores, limit in zip(compare(result.masks.layers[0], truth).values(), (1.1, 1.5, 2.1), strict=True):
        assert scores["iou"] > 0.95
        assert scores["surface_mean_mm"] < 0.2
        assert scores["surface_max_mm"] < limit


@pytest.mark.parametrize("name", REAL_BONES)
def test_real_bones_that_are_no_elbow_are_refused_and_come_out_from_points(data, name):
    ct = read_ct(data / "ct" / "not-an-elbow" / f"{name}.nii.gz").volume
    with pytest.raises(InputError, match="No elbow"):
        reconstruct(ct)
    result = reconstruct(ct, {bone: points[0] for bone, points in REAL_BONES[name].items()})
    assert (result.side, result.flexion) == ("unknown", None)
    for model, (bone, points) in zip(result.models, REAL_BONES[name].items(), strict=False):
        assert (result.masks.layers[0][*np.rint(ct.geometry.to_index(points)).astype(int).T] == bone).all()
        mesh = trimesh.Trimesh(model.mesh.vertices, model.mesh.triangles)
        assert mesh.is_watertight
        assert mesh.body_count == 1


def test_sam_separates_the_two_bones_of_a_real_slice(data):
    picture = np.asarray(Image.open(data / "ct" / "elbow-slice.png").convert("L"))
    boxes = np.array([[222, 138, 375, 388], [355, 160, 450, 290]])
    humerus, ulna = SamEngine(ElbowSettings()).segmenter.masks(picture, boxes)
    assert humerus[[170, 260, 350], 290].all()
    assert ulna[225, 400]
    assert not (humerus | ulna)[[225, 260, 100], [338, 490, 300]].any()  # the joint space, the marker and muscle
    assert np.count_nonzero(humerus & ulna) < 20
