import numpy as np
import pytest
from skimage.feature import hog as stock_hog

from mskai.boxes import overlaps, region_of
from mskai.errors import InputError
from mskai.phantoms.muscle import muscle_pair
from mskai.strain.alignment import View
from mskai.strain.decision import cascade, fused, tuned
from mskai.strain.evaluation import Tally, detection_figures
from mskai.strain.method import compare
from mskai.strain.patches import hog, patch_pairs
from mskai.strain.settings import StrainSettings
from Testing.support.files import on_screen

LEFT, RIGHT, TEAR = muscle_pair()


def test_swapping_the_inputs_swaps_the_findings():
    (found,), (swapped,) = compare(LEFT, RIGHT).findings, compare(RIGHT, LEFT).findings
    assert (found.side, swapped.side) == ("right", "left")
    assert found.summary() | {"side": "left"} == swapped.summary()
    assert overlaps(found.box, TEAR).item() > 0.6
    assert found.summary()["size_mm"] is None


def test_what_both_sides_have_in_one_place_is_no_finding():
    other = LEFT.copy()
    other[region_of(TEAR)] = RIGHT[region_of(TEAR)]
    result = compare(other, RIGHT)
    assert not result.findings
    assert {one.side for one in result.candidates if one.stage == "other side"} == {"left", "right"}


def test_a_mirrored_side_is_noticed_and_the_user_can_overrule_it():
    result = compare(LEFT[:, ::-1], RIGHT)
    assert (result.orientation, compare(LEFT, RIGHT).orientation) == ("mirrored", "same")
    assert result.findings[0].reference_box[[0, 2]] == pytest.approx(LEFT.shape[1] - TEAR[[2, 0]], abs=50)
    assert compare(LEFT[:, ::-1], RIGHT, StrainSettings(orientation="same")).orientation == "same"


@pytest.mark.parametrize("gap", [0, 10])
def test_a_split_screen_gives_boxes_in_its_own_pixels(gap):
    screen = on_screen(np.hstack([RIGHT, np.zeros((len(LEFT), gap), np.uint8), LEFT]))
    (found,) = compare(screen, settings=StrainSettings(first_half="right")).findings
    assert found.side == "right"
    assert overlaps(found.box, TEAR + np.array([120, 70, 120, 70])).item() > 0.6
    assert found.reference_box[0] > 120 + RIGHT.shape[1]


def test_a_darker_side_and_the_side_without_pain_are_flagged():
    result = compare((LEFT * 0.55).astype(np.uint8), RIGHT, StrainSettings(painful_side="left"))
    assert not result.findings
    assert result.warnings == [
        "The whole left side is darker, which suggests probe tilt or gain rather than a tear.",
        "The side without pain has 1 finding(s), which are not listed.",
    ]


@pytest.mark.parametrize(
    ("right", "cause"), [(LEFT, "same picture"), (LEFT[:, ::-1], "same picture"), (None, "not a split")]
)
def test_refusals(right, cause):
    with pytest.raises(InputError, match=cause):
        compare(LEFT, right)


def test_hog_is_scikit_images_and_finds_the_shifted_reference():
    patch = LEFT[100:228, 100:228] / np.float32(255)
    assert np.corrcoef(hog(patch[None])[0], stock_hog(patch, cells_per_block=(2, 2)))[0, 1] > 0.99
    box = np.array([[200.0, 150, 280, 210]])
    _, reference = patch_pairs(View(LEFT, np.roll(LEFT, -32, axis=1), np.eye(3)[:2]), box)
    assert reference == pytest.approx(box - (32, 0, 32, 0))


def test_the_cascade_and_its_tuning():
    assert cascade(np.array([0.005, 0.01, 0.1, 0.2]), np.array([1, 1, -1, -1]), (0.01, 0.2)).tolist() == [0, 1, 0, 1]
    detector, verifier = np.tile([0.6, 0.03, 0.25, 0.004], 10), np.tile([-0.2, 0.9, -0.9, 0.5], 10)
    is_lesion = np.tile([True, True, False, False], 10)
    chosen = tuned(detector, verifier, is_lesion, 20)
    assert np.array_equal(cascade(detector, verifier, chosen["tuned"]), is_lesion)
    assert np.array_equal(fused(detector, verifier, chosen["fusion_weights"]) >= chosen["fusion"], is_lesion)


def test_figures_count_a_lesion_once():
    truth = np.array([[0, 0, 10, 10], [50, 50, 60, 60]])
    figures = detection_figures([Tally.of(truth[[0, 0, 1]], np.array([0.9, 0.8, 0.7]), truth, "one")])
    values = [figures[name].value for name in ("precision", "recall", "F1", "F2", "mAP at IoU 0.5")]
    assert values == pytest.approx([2 / 3, 1, 0.8, 10 / 11, 5 / 6], abs=1e-3)
