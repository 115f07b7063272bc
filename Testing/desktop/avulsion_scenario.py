"""Examining a volume of frames, a colour cine loop and a still, by the panel's controls."""

import json

import numpy as np
import slicer
import vtk
from PIL import Image

from mskai.panels import views
from mskai.phantoms.bone import bone_still
from mskai.scene.volumes import voxels_of
from Testing.desktop import user

panel = user.open_panel("UltrasoundAvulsion")
assert panel.examine.hint.text == "Choose a still or a sweep."
sweep = user.load_sample("Simulated bone")
user.pick(panel, "images", sweep)
user.press(panel, panel.examine)
assert "There are regions to review.\nNo verdict." in panel.status.text, panel.tasks.message.text
assert views.current_frame(sweep) == views.current_frame(sweep, "Yellow") == 7
user.screenshot("avulsion")

points, selections = vtk.vtkIdTypeArray(), vtk.vtkCollection()
points.InsertNextValue(3)
selections.AddItem(points)
panel.plot.plotView().dataSelected(vtk.vtkStringArray(), selections)
assert views.current_frame(sweep) == 3
user.reopen_scene()
user.press(panel, panel.worst)
assert views.current_frame(panel.pickers["images"].currentNode()) == 7
assert panel.plot.visible

cine = user.as_sequence([np.dstack([bone_still(frame == 2, frame)[0]] * 3) for frame in range(5)])
user.pick(panel, "images", cine)
user.press(panel, panel.examine)
assert views.current_frame(cine) == 2, panel.tasks.message.text
errors = slicer.util.getFirstNodeByClassByName("vtkMRMLScalarVolumeNode", "Cine errors")
worst = int(voxels_of(errors).sum())
views.go_to_frame(cine, 0)
assert voxels_of(errors).sum() < worst / 2

Image.fromarray(bone_still(fragment=False)[0]).save(user.SCRATCH / "still.png")
user.pick(panel, "images", slicer.util.loadVolume(str(user.SCRATCH / "still.png"), {"singleFile": True}))
user.press(panel, panel.examine)
panel.training.folder.currentPath = str(user.SCRATCH / "normals")
user.press(panel, panel.training.add)
(x0, y0), (x1, y1) = json.loads((user.SCRATCH / "normals" / "p001_1.json").read_bytes())["shapes"][0]["points"]
assert x0 < 240 < x1
assert y0 < 160 < y1
user.finish()
