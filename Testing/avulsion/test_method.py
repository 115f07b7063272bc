import numpy as np
import pytest
import torch

from mskai.avulsion.autoencoder import chessboards
from mskai.avulsion.method import examine
from mskai.avulsion.model import Look
from mskai.avulsion.verdict import threshold_for
from mskai.errors import InputError
from mskai.io.sweeps import read_sweep
from mskai.phantoms.bone import bone_still
from Testing.support.files import on_screen


def test_the_scanners_screen_gives_the_clean_pictures_result():
    picture, fragment = bone_still(fragment=True)
    clean, framed = examine(picture[None]), examine(on_screen(picture)[None])
    assert framed.scores == pytest.approx(clean.scores, abs=0.03)
    assert framed.regions[0, 70:470, 120:600][fragment].mean() > 0.5
    assert not framed.reconstructions[0, :68].any()
    assert clean.scores[0] > 0.8 > 0.4 > examine(on_screen(bone_still(fragment=False)[0])[None]).scores[0]
    assert (clean.verdict, clean.warnings) == (None, [])


def test_real_muscle_is_flagged_as_showing_no_bone(data):
    frames = read_sweep(data / "ultrasound" / "muscle" / "train-healthy" / "S1_00_left.jpg").frames
    assert "No bone" in examine(frames).warnings[0]


def test_the_chessboards_are_distinct_and_hide_each_pixel_half_the_time():
    for stride, count in ((1, 128), (2, 32)):
        boards = chessboards(stride)
        assert len(boards.flatten(1).unique(dim=0)) == count
        assert torch.equal(boards.sum(dim=0), torch.full((128, 128), count // 2))


def test_the_score_is_the_mean_of_the_top_errors_in_the_box():
    errors = np.zeros((100, 100), np.float32)
    errors[0, :30], errors[50, 40:55] = 1, 0.5
    look = Look(errors, errors, np.array([20, 20, 80, 80]), shows_bone=True)
    assert (look.score("full"), look.score("bone")) == (1, 0.25)


def test_the_threshold_keeps_its_specificity_and_says_how_many_cases_it_takes():
    draws = np.random.default_rng(0).random((4000, 20))
    assert np.mean([one[-1] <= threshold_for(one[:-1], 0.95) for one in draws]) == pytest.approx(0.95, abs=0.012)
    with pytest.raises(InputError, match="at least 19 normal cases"):
        threshold_for(draws[0, :18], 0.95)
