import dataclasses

import numpy as np
import pytest

from mskai.errors import Cancelled, InputError
from mskai.flexicl.method import propagate
from mskai.flexicl.settings import FlexICLSettings
from mskai.geometry import Geometry
from mskai.metrics import dice
from mskai.phantoms.sweep import BONE, VESSEL, bone_sweep
from mskai.segmentation import layered
from mskai.sweep import Sweep
from Testing.support.data import annotations, labelled_sweep

QUICK = FlexICLSettings(learning_steps=200)
ANNOTATED = [2, 7, 12, 17, 22]


@pytest.fixture(scope="module")
def result(sweep_phantom):
    return propagate(sweep_phantom.sweep, sweep_phantom.masks_on(ANNOTATED), settings=QUICK)


def stages_of_run(*arguments, **keywords):
    stages = set()
    return propagate(*arguments, **keywords, progress=lambda stage, _: stages.add(stage)), stages


def test_a_thin_and_a_round_structure_are_found_on_every_frame(sweep_phantom, result):
    for segment in (BONE, VESSEL):
        pairs = zip(result.masks.mask(segment), sweep_phantom.labels == segment.value, strict=True)
        assert min(dice(*pair) for pair in pairs) > 0.85


def test_annotated_frames_come_back_unchanged_and_certain(sweep_phantom, result):
    assert result.annotated == ANNOTATED
    assert np.array_equal(result.masks.layers[0, ANNOTATED], sweep_phantom.labels[ANNOTATED])
    assert np.flatnonzero(result.confidence == 1).tolist() == ANNOTATED
    assert result.suggested_frame not in ANNOTATED


def test_one_annotated_frame_is_enough(sweep_phantom):
    result = propagate(sweep_phantom.sweep, sweep_phantom.masks_on([0]), settings=QUICK)
    assert dice(result.masks.layers[0, -8:] > 0, sweep_phantom.labels[-8:] > 0) > 0.85


@pytest.mark.parametrize("annotated", [[2], [2, 57], [2, 30]], ids=["one", "both ends", "marked empty"])
def test_a_structure_may_leave_the_picture_and_return(annotated):
    phantom = bone_sweep(frames=60, sway=240)
    truth = phantom.labels == BONE.value
    absent = ~truth.any(axis=(1, 2))
    assert absent[30]
    settings = FlexICLSettings(learning_steps=300)
    found = propagate(phantom.sweep, annotations(truth, annotated), annotated, settings).masks.layers[0] > 0
    assert not found[absent].any()
    assert dice(found[45:], truth[45:]) > 0.8


def test_confidence_falls_on_frames_without_the_picture(sweep_phantom):
    frames = sweep_phantom.sweep.frames.copy()
    frames[10:13] = np.random.default_rng(0).integers(0, 20, frames[10:13].shape)  # the probe was lifted
    result = propagate(Sweep(frames), sweep_phantom.masks_on([2, 20]), settings=QUICK)
    assert not result.masks.layers[0, 10:13].any()
    assert result.confidence[10:13].max() < np.delete(result.confidence, [10, 11, 12]).min()


def test_a_correction_reuses_the_earlier_work_and_reaches_its_neighbours(sweep_phantom, result):
    layers = result.masks.layers.copy()
    layers[0, 10] = np.roll(layers[0, 10], -4, axis=0)
    corrected = dataclasses.replace(result.masks, layers=layers)
    again, stages = stages_of_run(sweep_phantom.sweep, corrected, settings=QUICK, earlier=result.memory)
    assert stages == {"Preparing the frames", "Carrying the masks"}
    assert again.annotated == sorted([*ANNOTATED, 10])
    assert np.array_equal(again.masks.layers[0, 10], layers[0, 10])
    assert dice(again.masks.layers[0, 9] > 0, layers[0, 10] > 0) > dice(layers[0, 9] > 0, layers[0, 10] > 0)
    assert np.array_equal(again.masks.layers[0, 12:], layers[0, 12:])


def test_an_erased_frame_becomes_an_empty_annotation(sweep_phantom, result):
    layers = result.masks.layers.copy()
    layers[0, 23] = 0
    erased = dataclasses.replace(result.masks, layers=layers)
    again = propagate(sweep_phantom.sweep, erased, settings=QUICK, earlier=result.memory)
    assert again.annotated == [*ANNOTATED, 23]
    assert not again.masks.layers[0, 23].any()


def test_the_network_learns_again_after_many_changes(sweep_phantom, result):
    masks = sweep_phantom.masks_on([*ANNOTATED, 4, 9, 14])
    _, stages = stages_of_run(sweep_phantom.sweep, masks, settings=QUICK, earlier=result.memory)
    assert "Learning from the annotations" in stages
    assert "Following the motion" not in stages


def test_the_memory_of_another_sweep_changes_nothing(result):
    other = bone_sweep(frames=24, seed=1)
    runs = [propagate(other.sweep, other.masks_on(ANNOTATED), (), QUICK, memory) for memory in (result.memory, None)]
    assert np.array_equal(runs[0].masks.layers, runs[1].masks.layers)


def test_overlapping_segments_stay_overlapping(sweep_phantom):
    drawn = sweep_phantom.masks_on([4, 18])
    both = [(BONE, drawn.layers[0] > 0), (VESSEL, drawn.mask(VESSEL))]
    masks = propagate(sweep_phantom.sweep, layered(both, drawn.layers.shape[1:], Geometry()), settings=QUICK).masks
    everything, vessel = (masks.mask(segment, 11) for segment in masks.segments)
    assert dice(everything & vessel, sweep_phantom.labels[11] == VESSEL.value) > 0.9


def test_only_a_real_volume_has_volumes(sweep_phantom, result):
    assert result.volumes_ml is None
    volume = Sweep(sweep_phantom.sweep.frames, Geometry.axial((0.5, 0.1, 0.1)), is_volume=True)
    measured = propagate(volume, result.masks, settings=QUICK, earlier=result.memory).volumes_ml
    assert measured["vessel"] == pytest.approx((sweep_phantom.labels == VESSEL.value).sum() * 5e-6, rel=0.06)


def test_masks_drawn_across_the_frames_are_refused(sweep_phantom):
    masks = sweep_phantom.masks_on([])
    masks.layers[0, :, :, 60] = sweep_phantom.labels[:, :, 60]
    with pytest.raises(InputError, match="across the frames"):
        propagate(sweep_phantom.sweep, masks)


def test_progress_can_cancel(sweep_phantom):
    def cancel(stage, fraction):
        if fraction > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        propagate(sweep_phantom.sweep, sweep_phantom.masks_on([4]), progress=cancel)


@pytest.mark.parametrize(
    ("name", "structure", "least"),
    [("fibula", "surface", 0.73), ("carotid-10", "artery", 0.93)],
)
def test_real_sweeps(data, name, structure, least):
    sweep, truth = labelled_sweep(name, structure)
    annotated = list(range(10, len(truth), 20))
    found = propagate(sweep, annotations(truth, annotated)).masks.layers[0] > 0
    assert np.delete([dice(*pair) for pair in zip(found, truth, strict=True)], annotated).mean() >= least
