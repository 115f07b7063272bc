"""From a CT to STL files, by the panel's controls."""

import json

import numpy as np
import slicer

from mskai.elbow.bones import LONG_BONES
from mskai.geometry import swap_lps_ras
from mskai.phantoms.elbow import ElbowPhantom
from mskai.scene.results import store_record
from Testing.desktop import user

panel = user.open_panel("ElbowCTReconstruction")
assert (panel.reconstruct.button.enabled, panel.reconstruct.hint.text) == (False, "Choose a CT.")
ct = user.load_sample("Simulated elbow")
user.pick(panel, "ct", ct)

user.click(panel.reconstruct)
panel.tasks.cancel_button.click()
assert (panel.tasks.busy, panel.tasks.message.text) == (False, "Cancelled.")
user.press(panel, panel.reconstruct)
assert panel.status.text.startswith("Side: right"), panel.tasks.message.text
user.screenshot("elbow")

phantom, truth = ElbowPhantom().scan()
for bone in LONG_BONES:
    inside = np.argwhere(truth == bone)
    point = swap_lps_ras(phantom.geometry.to_patient(inside[len(inside) // 2]))
    slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode().JumpSliceByCentering(*point)
    panel.point_buttons[bone].click()
    user.click_in_view([point])
    assert "✓" in panel.point_buttons[bone].text
user.press(panel, panel.reconstruct)
bones = slicer.util.getNode("Simulated elbow bones_1")
assert panel.logic.summary(bones)["from_points"]
assert not slicer.util.getNode("Simulated elbow bones").GetDisplayVisibility()

before = panel.logic.summary(bones)["bones"]["radius"]["volume_ml"]
user.unfold(panel.editor.widget)
panel.editor.widget.setCurrentSegmentID("radius")
panel.editor.widget.setActiveEffectByName("Erase")
panel.editor.widget.activeEffect().setCommonParameter("BrushSphere", 1)
panel.editor.widget.activeEffect().setCommonParameter("BrushRelativeDiameter", 10)
user.click_in_view([point, point + 1])
user.press(panel, panel.rebuild)
assert panel.logic.summary(bones)["bones"]["radius"]["volume_ml"] < before

store_record(bones, "Elbow", panel.logic.summary(bones) | {"side_from_dicom": "left"})
panel.settings_form.controls["smoothing"].value = 0.3
user.reopen_scene()
assert panel.pickers["ct"].currentNode().GetName() == "Simulated elbow"
assert panel.settings.smoothing == panel.settings_form.controls["smoothing"].value == 0.3
panel.folder.currentPath = str(user.SCRATCH / "Coude à imprimer")
user.pause()
assert "Confirm the side" in panel.export.hint.text
panel.side.currentIndex = 2
user.press(panel, panel.export)
assert json.loads((user.SCRATCH / "Coude à imprimer" / "report.json").read_bytes())["side"] == "right"
loaded = slicer.util.loadModel(str(user.SCRATCH / "Coude à imprimer" / "ulna.stl"))
assert np.allclose(loaded.GetPolyData().GetBounds(), slicer.util.getNode("ulna").GetPolyData().GetBounds(), atol=1)
panel.training.folder.currentPath = str(user.SCRATCH / "training")
user.press(panel, panel.training.add)
assert (user.SCRATCH / "training" / "p001_1-labels.nrrd").exists(), panel.tasks.message.text

user.click(panel.reconstruct)
slicer.mrmlScene.Clear(0)
user.pause(1)
assert not panel.tasks.busy
assert not slicer.util.getNodesByClass("vtkMRMLSegmentationNode")
assert panel.reconstruct.hint.text == "Choose a CT."
user.finish()
