import numpy as np
import pytest
import slicer

from mskai.errors import Cancelled, InputError
from mskai.flexicl.settings import FlexICLSettings
from mskai.geometry import Geometry
from mskai.io.seg_nrrd import read_segmentation, write_segmentation
from mskai.io.sweeps import read_sweep
from mskai.metrics import dice
from mskai.scene.flexicl_logic import FlexICLSegmenterLogic
from mskai.scene.frames import frames_of
from mskai.scene.segmentations import fill_segmentation, mask_of
from mskai.scene.sequences import browser_of, proxy_of
from mskai.scene.volumes import volume_node
from mskai.segmentation import Segment, Segmentation, layered

QUICK = FlexICLSettings(learning_steps=100)
GEOMETRY = Geometry.axial((1, 0.2, 0.2), origin=(5, -3, 2))
ANNOTATED = [2, 7, 12, 17, 22]


@pytest.fixture
def logic(worker):
    return FlexICLSegmenterLogic(worker)


def add_volume(scene, frames):
    return scene.AddNode(volume_node(frames, GEOMETRY, "Sweep"))


def add_sequence(scene, frames):
    sequence = scene.AddNewNodeByClass("vtkMRMLSequenceNode", "Sweep")
    for number, frame in enumerate(frames):
        sequence.SetDataNodeAtValue(volume_node(frame[None], GEOMETRY), f"{number / 30:.3f}")
    return sequence


def draw(images, phantom, frames):
    drawn = phantom.masks_on(frames)
    return frames_of(images).add_masks(Segmentation(drawn.layers, drawn.segments, GEOMETRY), "Drawn")


def labels_of(images, segmentation):
    return frames_of(images).read_masks(segmentation).layers[0]


def erase(images, segmentation, frame):
    """Erase the vessel on one frame, in the way that Segment Editor does."""
    brush = slicer.vtkOrientedImageData()
    node, slices = segmentation, frame
    if images.IsA("vtkMRMLSequenceNode"):
        browser_of(images).SetSelectedItemNumber(frame)
        node, slices = proxy_of(segmentation), 0
    node.GetBinaryLabelmapRepresentation("vessel", brush)
    extent = (*brush.GetExtent()[:4], slices, slices)
    slicer.vtkOrientedImageDataResample.FillImage(brush, 0, extent)
    assert slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(brush, node, "vessel")


@pytest.mark.parametrize("add_images", [add_volume, add_sequence])
def test_propagate_save_reopen_correct_and_propagate_again(headless, logic, sweep_phantom, tmp_path, add_images):
    images = add_images(headless.scene, sweep_phantom.sweep.frames)
    drawn = draw(images, sweep_phantom, ANNOTATED)
    result = logic.propagate(images, drawn, QUICK)
    labels, summary = labels_of(images, result), logic.summary(result)
    assert dice(labels == 2, sweep_phantom.labels == 2) > 0.9
    assert np.array_equal(labels[ANNOTATED], sweep_phantom.labels[ANNOTATED])
    assert np.array_equal(labels_of(images, drawn), sweep_phantom.masks_on(ANNOTATED).layers[0])

    ids = images.GetID(), result.GetID()
    headless.reopen(tmp_path / "scène.mrb")
    images, result = map(headless.scene.GetNodeByID, ids)
    assert np.array_equal(labels_of(images, result), labels)
    assert logic.summary(result) == summary

    erase(images, result, 10)
    stages = set()
    again = logic.propagate(images, result, QUICK, lambda stage, _: stages.add(stage))
    assert logic.summary(again)["annotated_frames"] == sorted([*ANNOTATED, 10])
    assert np.array_equal(labels_of(images, again)[10], labels[10] == 1)
    assert "Learning from the annotations" not in stages


def test_the_result_follows_the_browser_with_stable_segment_ids(headless, logic, sweep_phantom):
    images = add_sequence(headless.scene, np.stack([sweep_phantom.sweep.frames] * 3, axis=-1))
    drawn = draw(images, sweep_phantom, [4, 18])
    logic.mark_empty(images, drawn, 23)
    result = logic.propagate(proxy_of(images), proxy_of(drawn), QUICK)
    for frame in (18, 23, 4):
        browser_of(images).SetSelectedItemNumber(frame)
        shown = proxy_of(result)
        assert shown.GetSegmentation().GetSegmentIDs() == ("bone", "vessel")
        expected = (sweep_phantom.labels[frame] == 2) & (frame != 23)
        assert np.array_equal(mask_of(shown, "vessel", (1, *expected.shape), GEOMETRY)[0], expected)


def test_a_segment_added_anew_on_each_frame_is_one_structure(headless, sweep_phantom):
    images = add_sequence(headless.scene, sweep_phantom.sweep.frames)
    drawn = headless.scene.AddNewNodeByClass("vtkMRMLSequenceNode")
    for frame in (4, 18):
        item, segment = slicer.vtkMRMLSegmentationNode(), Segment(f"random-{frame}", "vessel", (1, 0, 0), 2)
        fill_segmentation(item, Segmentation(sweep_phantom.labels[None, [frame]], (segment,), GEOMETRY))
        drawn.SetDataNodeAtValue(item, images.GetNthIndexValue(frame))
    masks = frames_of(images).read_masks(drawn)
    assert len(masks.segments) == 1
    assert np.flatnonzero(masks.layers[0].any(axis=(1, 2))).tolist() == [4, 18]


def test_closing_the_scene_in_mid_run_adds_nothing(headless, logic, sweep_phantom):
    images = add_volume(headless.scene, sweep_phantom.sweep.frames)
    job = logic.start(images, draw(images, sweep_phantom, [4]), QUICK)
    headless.scene.Clear(0)
    with pytest.raises(Cancelled):
        job.wait()
    assert headless.scene.GetNumberOfNodesByClass("vtkMRMLSegmentationNode") == 0


def test_a_refusal_reaches_the_caller(headless, logic, sweep_phantom):
    images = add_volume(headless.scene, sweep_phantom.sweep.frames)
    with pytest.raises(InputError, match="no masks"):
        logic.propagate(images, draw(images, sweep_phantom, []))


@pytest.mark.parametrize("colour", [False, True])
def test_a_sequence_saved_by_slicer_is_read(headless, sweep_phantom, tmp_path, colour):
    frames = sweep_phantom.sweep.frames
    sequence = add_sequence(headless.scene, np.stack([frames] * 3, axis=-1) if colour else frames)
    storage = headless.scene.AddNewNodeByClass("vtkMRMLVolumeSequenceStorageNode")
    storage.SetFileName(str(tmp_path / "sweep.seq.nrrd"))
    assert storage.WriteData(sequence)
    sweep = read_sweep(tmp_path / "sweep.seq.nrrd")
    assert np.array_equal(sweep.frames, frames)
    assert sweep.geometry.matches(GEOMETRY)
    assert not sweep.is_volume


@pytest.mark.parametrize("cropped", [False, True])
def test_a_segmentation_file_survives_a_round_trip_through_slicer(headless, sweep_phantom, tmp_path, cropped):
    labels = sweep_phantom.masks_on([4, 18]).layers[0]
    drawn = [(Segment("a", "Péroné: 骨", (1, 0, 0), 1), labels == 1), (Segment("b", "both", (0, 1, 0), 1), labels > 0)]
    write_segmentation(tmp_path / "ours.seg.nrrd", layered(drawn, labels.shape, GEOMETRY))
    node = headless.logics["Segmentations"].LoadSegmentationFromFile(str(tmp_path / "ours.seg.nrrd"))
    node.GetStorageNode().SetCropToMinimumExtent(cropped)
    node.GetStorageNode().SetFileName(str(tmp_path / "slicers.seg.nrrd"))
    assert node.GetStorageNode().WriteData(node)

    masks = read_segmentation(tmp_path / "slicers.seg.nrrd", labels.shape)
    assert masks.geometry.matches(GEOMETRY)
    for segment, (original, mask) in zip(masks.segments, drawn, strict=True):
        assert segment.name == original.name
        assert np.array_equal(masks.mask(segment), mask)
    with pytest.raises(InputError, match="size is 240 x 176 x 30"):
        read_segmentation(tmp_path / "slicers.seg.nrrd", (30, 176, 240))
