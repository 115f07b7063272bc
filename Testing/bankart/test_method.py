import dataclasses

import numpy as np
import pytest
import torch
import torchvision
from skimage.transform import resize

from mskai.bankart.ensemble import by_view, combined, thresholds_for
from mskai.bankart.method import classify
from mskai.bankart.settings import BankartSettings
from mskai.bankart.slices import standardised, statistics_of
from mskai.errors import InputError
from mskai.geometry import Geometry, Volume
from mskai.mri import hung
from mskai.phantoms.shoulder import shoulder_study

STUDY, SITE = shoulder_study(True, 1001, easy=True)


@pytest.fixture
def settings(toy_bankart_model):
    return BankartSettings(model=str(toy_bankart_model))


def changed(**fields):
    return [(dataclasses.replace(series, **fields), volume) for series, volume in STUDY]


def test_storage_order_and_gain_change_nothing_and_the_saliency_is_on_the_lesion(settings):
    stored = [
        (series, volume.oriented_like(Geometry(volume.geometry.steps[[0, 2, 1]] * [[-1], [-1], [1]])))
        for series, volume in STUDY
    ]
    first, second = (
        classify(STUDY, settings),
        classify([(s, Volume(7.0 * v.voxels, v.geometry)) for s, v in stored], settings),
    )
    assert first.views == pytest.approx(second.views, abs=1e-4)
    assert first.probability > first.threshold
    assert np.linalg.norm(max(second.readings, key=lambda one: one.probability).peaks()[0] - SITE) < 8


def test_a_missing_view_is_stated_and_has_its_own_threshold(settings):
    whole, partial = classify(STUDY, settings), classify(STUDY[:2], settings)
    assert "no sagittal view" in partial.warnings[0]
    assert partial.threshold != whole.threshold


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"is_phantom": False}, "trained on phantoms"),
        ({"arthrogram": True}, "counts as arthrogram"),
        ({"body_part": "knee"}, "not of a shoulder"),
        ({"body_part": "unknown"}, "do not name its body part"),
    ],
)
def test_refusals(settings, fields, cause):
    with pytest.raises(InputError, match=cause):
        classify(changed(**fields), settings)


def test_without_a_model_there_is_no_probability():
    with pytest.raises(InputError, match="No model is bundled"):
        classify(STUDY, BankartSettings())


def test_standardisation_takes_effect():
    slices = np.random.default_rng(0).random((4, 64, 64))
    statistics = statistics_of([("T1", slices), ("PD FS", slices**3)])
    assert standardised(slices, "T1", statistics).mean() == pytest.approx(0, abs=0.1)
    assert standardised(slices, "PD FS", statistics).mean() > 0.7


def test_series_are_averaged_within_a_view_first_and_the_threshold_balances_the_errors():
    assert combined(by_view([("axial", 0.9), ("coronal", 0.2), ("coronal", 0.4)])) == pytest.approx(0.6)
    scores, labels = [0.1, 0.2, 0.3, 0.7, 0.4, 0.5, 0.8, 0.9], [0, 0, 0, 0, 1, 1, 1, 1]
    assert thresholds_for([{"axial": score} for score in scores], labels) == {"axial": pytest.approx(0.45)}


def test_the_authors_checkpoint_gives_what_their_network_and_preprocessing_give(mskai, tmp_path):
    torch.manual_seed(0)
    theirs = torch.nn.ModuleDict({"model": torchvision.models.swin_t(), "classifier": torch.nn.Linear(768, 1)}).eval()
    theirs["model"].head = torch.nn.Identity()
    torch.nn.init.normal_(theirs["classifier"].weight, std=0.05)
    torch.save({"model": theirs.state_dict(), "epoch": 7}, tmp_path / "axial.pth")
    assert (
        mskai("bankart", "import", "--axial", tmp_path / "axial.pth", "--contrast", "standard", "-o", tmp_path / "m")[0]
        == 0
    )

    series, volume = STUDY[0][0], STUDY[0][1].cropped((slice(4, 7), slice(None), slice(None)))
    slices = np.stack([resize(plane.astype(float), (400, 400)) for plane in hung(volume, "axial").voxels])[
        :, 88:312, 88:312
    ]
    with torch.no_grad():
        scaled = torch.tensor((slices - slices.min()) / np.ptp(slices)).float()[:, None].repeat(1, 3, 1, 1)
        expected = float(theirs["classifier"](theirs["model"](scaled).amax(dim=0)).sigmoid())
    result = classify([(series, volume)], BankartSettings(model=str(tmp_path / "m")))
    assert 0.05 < expected < 0.95
    assert (result.probability, result.threshold) == (pytest.approx(expected, abs=0.01), None)
