import numpy as np
import pytest
import torch

from mskai.flexicl.labelled import Examples
from mskai.flexicl.settings import FlexICLTraining
from mskai.flexicl.vit.canvas import HALF, SIDE, View
from mskai.flexicl.vit.network import Painter
from mskai.flexicl.vit.training import PaperCourse, QuickCourse, train
from mskai.metrics import dice
from mskai.progress import silent
from mskai.training.run import Run


@pytest.fixture
def examples(sweep_phantom):
    return [Examples(sweep_phantom.sweep.frames[::4], sweep_phantom.labels[::4] == 2, "one")]


def test_the_paper_preset_trains_vit_base(examples):
    settings = FlexICLTraining(preset="paper", steps=4, batch=1, masking="soft")
    painter, trained = train(examples, settings, Run(settings), silent)
    assert sum(one.numel() for one in painter.parameters()) == pytest.approx(85.6e6, rel=0.01)
    assert trained.histories["ViT"].losses[-1] < trained.histories["ViT"].losses[0]


def test_each_epoch_pairs_the_pools_five_times_and_anew(examples, monkeypatch):
    monkeypatch.setattr(PaperCourse, "design", QuickCourse.design)
    course, epochs = PaperCourse(examples, FlexICLTraining()), []
    for step in range(2):
        course.begin_step(step)
        epochs.append(sorted(course._pairs[:, 1:].tolist()))
    supports, queries = map(set, zip(*epochs[0], strict=True))
    assert len(epochs[0]) == 5 * 3
    assert not supports & queries
    assert epochs[0] != epochs[1]
    assert course.schedule().steps == 1200


def test_the_querys_mask_is_never_visible():
    painter, canvases = Painter(QuickCourse.design).eval(), torch.rand(1, SIDE, SIDE).repeat(3, 1, 1)
    canvases[1, HALF:, HALF:] = canvases[2, :HALF, HALF:] = 1
    plain, other_answer, other_support = painter.query_masks(canvases)
    assert torch.allclose(plain, other_answer, atol=1e-6)
    assert not torch.allclose(plain, other_support, atol=1e-3)


@pytest.mark.parametrize("zoomed", [False, True])
def test_a_mask_comes_back_from_the_canvas_to_its_place(examples, zoomed):
    mask = examples[0].masks[0]
    view = View.of(mask, zoomed).varied(np.random.default_rng(0), mirrored=True, smallest=0.9)
    assert dice(view.on_frame(view.quarter(mask), mask.shape) > 0.5, mask) > 0.97
