import numpy as np
import pytest
import torch

from mskai.elbow.bones import LONG_BONES, Bone
from mskai.elbow.method import reconstruct
from mskai.elbow.sam.checkpoint import load_checkpoint
from mskai.elbow.sam.engine import corrected
from mskai.elbow.sam.prompts import paper_margins
from mskai.elbow.settings import ElbowSettings
from mskai.errors import InputError
from mskai.geometry import Geometry, Volume
from mskai.metrics import iou
from mskai.phantoms.elbow import ElbowPhantom
from mskai.progress import silent


def test_the_engine_outlines_the_three_bones_itself():
    ct, truth = ElbowPhantom(spacing=(2, 0.7, 0.7), angle=170, turn=(0, 0, 0), extent=(110, 100, 100)).scan()
    result = reconstruct(ct, settings=ElbowSettings(engine="sam"))
    assert all(iou(result.masks.layers[0] == bone, truth == bone) > 0.82 for bone in LONG_BONES)
    assert iou(result.masks.layers > 0, reconstruct(ct).masks.layers > 0) < 0.98
    assert result.summary()["model"]["name"] == "sam-vit-base"


def test_boxes_grow_by_20_pixels_at_the_joint_and_10_on_the_shafts():
    labels = np.repeat([Bone.ULNA, Bone.HUMERUS], 60)[:, None, None] * np.ones((1, 4, 4), np.uint8)
    assert paper_margins(Volume(labels, Geometry.axial((1, 0.5, 0.5))))[[0, 50, 70, 119]].tolist() == [10, 20, 20, 10]


def test_correction_fills_holes_and_drops_what_belongs_to_another_bone():
    recognised = np.zeros((20, 40), np.uint8)
    recognised[5:15, 5:15], recognised[5:15, 17:27] = Bone.HUMERUS, Bone.ULNA
    mask = recognised > 0
    mask[9, 9], mask[0, 0] = False, True
    ((_, kept),) = corrected(mask[None], [Bone.HUMERUS], recognised)
    assert np.array_equal(kept, recognised == Bone.HUMERUS)


def test_a_medsam_checkpoint_loads_from_its_file_with_its_own_scaling(tmp_path):
    weights = load_checkpoint("", "auto", silent).network.state_dict()
    torch.save({"model": weights, "epoch": 3}, tmp_path / "medsam_elbow.pth")
    loaded = load_checkpoint(str(tmp_path / "medsam_elbow.pth"), "auto", silent)
    assert loaded.scaling == "medsam"
    assert torch.equal(loaded.network.image_encoder.pos_embed, weights["image_encoder.pos_embed"])


def test_other_weights_are_refused(tmp_path):
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / "other.pth")
    with pytest.raises(InputError, match="SAM ViT-B"):
        load_checkpoint(str(tmp_path / "other.pth"), "auto", silent)
