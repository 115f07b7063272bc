"""Annotating, propagating, correcting and exporting by the panel's controls, on a volume and on a sequence."""

import json

import numpy as np
import slicer
from PIL import Image

from mskai.geometry import swap_lps_ras
from mskai.metrics import dice
from mskai.panels import views
from mskai.phantoms.sweep import bone_sweep
from mskai.scene.frames import frames_of
from mskai.scene.volumes import array_of, geometry_of
from Testing.desktop import user


def paint(sweep, frame, row, column):
    panel.editor.widget.setActiveEffectByName("Paint")
    user.click_in_view(swap_lps_ras(geometry_of(sweep).to_patient([[frame, row, column], [frame, row, column + 12]])))
    panel.editor.put_down()


def click_on_strip(frame, frames):
    user.mouse(panel.strip, (frame + 0.5) * panel.strip.width / frames, 10)


def annotate(sweep, truth, frames):
    """Through the editor's own way of changing a segment, as tracing each outline with the mouse would."""
    user.press(panel, panel.begin)
    assert panel.propagate.hint.text == "Draw the structure on at least one frame."
    for frame in frames:
        click_on_strip(frame, len(truth))
        panel.editor.widget.setActiveEffectByName("Paint")
        effect = panel.editor.widget.activeEffect()
        labelmap = effect.defaultModifierLabelmap()
        array_of(labelmap)[:] = truth[frame]
        effect.modifySelectedSegmentByLabelmap(labelmap, slicer.qSlicerSegmentEditorAbstractEffect.ModificationModeAdd)
        user.pause()
    panel.editor.put_down()
    assert panel.annotated == set(frames), panel.annotated


panel = user.open_panel("FlexICLSegmenter")
assert panel.propagate.hint.text == "Choose a sweep."
sweep = user.load_sample("Simulated sweep")
user.pick(panel, "sweep", sweep)
assert panel.annotated == {10, 30, 50}
panel.settings_form.controls["learning_steps"].value = 300
user.press(panel, panel.propagate)
user.press(panel, panel.suggested)
suggested = views.current_frame(sweep)
assert f"Frame {suggested} is predicted" in panel.status.text, panel.tasks.message.text
user.screenshot("flexicl")
paint(sweep, suggested, 20, 30)
assert f"Frame {suggested} is yours" in panel.status.text
click_on_strip(58, 60)
user.press(panel, panel.empty)
user.reopen_scene()
user.press(panel, panel.propagate)
sweep, masks = (panel.pickers[role].currentNode() for role in ("sweep", "masks"))
assert panel.logic.summary(masks)["annotated_frames"] == sorted([10, 30, 50, 58, suggested])
labels = frames_of(sweep).read_masks(masks).layers
assert labels[:, suggested, 20, 36].any()
assert not labels[:, 58].any()
assert labels[:, 30].any()
panel.folder.currentPath = str(user.SCRATCH / "volume")
user.press(panel, panel.export)
assert (user.SCRATCH / "volume" / "masks.seg.nrrd").exists(), panel.tasks.message.text

panel.training.folder.currentPath, panel.training.name.text = str(user.SCRATCH / "training"), "our probe"
user.press(panel, panel.training.add)
panel.training.settings_form.controls["steps"].value = 20
user.press(panel, panel.training.train)
assert panel.settings_form.controls["model"].findText("our probe") > 0, panel.tasks.message.text
user.press(panel, panel.propagate)
assert panel.logic.summary(panel.pickers["masks"].currentNode())["model"]["training_data"]["masks"] == 2 * 5

slicer.mrmlScene.Clear(0)
fibula = user.DATA / "ultrasound" / "sweeps" / "fibula"
if fibula.exists():
    frames, truth = (
        np.stack([Image.open(path).convert("L") for path in sorted((fibula / kind).iterdir())])
        for kind in ("frames", "section")
    )
else:
    frames, truth = bone_sweep().sweep.frames, bone_sweep().labels == 2
truth, annotated = truth > 0, list(range(10, len(truth), 20))
sweep = user.as_sequence(frames)
user.pick(panel, "sweep", sweep)
annotate(sweep, truth, annotated)
print("First run, and its longest stall:", user.press(panel, panel.propagate))
click_on_strip(20, len(truth))
paint(sweep, 0, 20, 30)
assert panel.annotated == {*annotated, 20}
print("Second run, and its longest stall:", user.press(panel, panel.propagate))
panel.format.currentIndex, panel.folder.currentPath = 1, str(user.SCRATCH / "pictures")
user.press(panel, panel.export)
found = np.stack([Image.open(path) for path in sorted((user.SCRATCH / "pictures").glob("*.png"))]) > 0
assert np.array_equal(found[annotated], truth[annotated])
print("Dice:", score := np.mean([dice(*pair) for pair in zip(found, truth, strict=True)]))
assert score > 0.9
assert json.loads((user.SCRATCH / "pictures" / "report.json").read_bytes())["annotated_frames"] == sorted(
    [*annotated, 20]
)
user.finish()
