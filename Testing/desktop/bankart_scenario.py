"""Sorting a real study from the DICOM database, and classifying a phantom, by the panel's controls."""

import numpy as np
import slicer

from mskai.geometry import swap_lps_ras
from mskai.panels import views
from mskai.phantoms.shoulder import shoulder_study
from mskai.scene.dicom import tagged_side
from mskai.store.listing import new_model_folder
from Testing.desktop import user

if has_knee := (user.DATA / "mri" / "knee").exists():
    user.open_database(user.DATA / "mri" / "knee")
panel = user.open_panel("BankartClassifier")
assert "No model is bundled" in panel.classify.hint.text
panel.logic.submit(
    "bankart", "mskai.workflows.bankart:train_on_phantoms", {"model": new_model_folder("toy")}, bool
).wait()
panel.refresh()
panel.main_form.controls["model"].currentText = "toy"

if has_knee:
    panel.database.currentIndex = 1
    user.press(panel, panel.load)
    shown = [[panel.series.table.cellWidget(row, column).currentText for column in (1, 2, 3)] for row in range(6)]
    assert [row[0] for row in shown] == ["excluded", "excluded", "sagittal", "coronal", "axial", "sagittal"]
    assert shown[4:] == [["axial", "PD", "suppressed"], ["sagittal", "T1", "bright"]]
    volume = views.slice_logic("Yellow").GetBackgroundLayer().GetVolumeNode()
    assert volume.GetName().startswith("3: SAG DP FS")
    user.press(panel, panel.classify)
    assert "not of a shoulder" in panel.tasks.message.text
    panel.series.choices["body_part"].currentIndex = 0
    user.press(panel, panel.classify)
    assert "trained on phantoms" in panel.tasks.message.text
    volume.SetAttribute("DICOM.instanceUIDs", slicer.dicomDatabase.instanceForFile(slicer.dicomDatabase.allFiles()[0]))
    assert tagged_side(volume) == "right"
    slicer.mrmlScene.Clear(0)
    user.pause()
    panel.main_form.controls["model"].currentText = "toy"

user.pick(panel, "study", user.load_sample("Simulated shoulder"))
user.press(panel, panel.classify)
assert "at or above the threshold" in panel.status.text, panel.tasks.message.text
panel.training.form.parentWidget().collapsed = True
user.screenshot("bankart")
user.reopen_scene()
views.slice_logic("Green").SetSliceOffset(500)
panel.evidence.cellClicked(1, 2)
plane = slicer.util.arrayFromVTKMatrix(views.slice_logic("Green").GetSliceNode().GetSliceToRAS())
assert abs(np.dot(swap_lps_ras(shoulder_study(True, 1000, easy=True)[1]) - plane[:3, 3], plane[:3, 2])) < 6

panel.series.table.cellWidget(0, 1).currentText = "excluded"
user.pause()
assert not panel.status.text  # the result no longer fits the sorting
user.press(panel, panel.classify)
assert "There is no axial view" in panel.status.text
panel.training.folder.currentPath, panel.label.currentIndex = str(user.SCRATCH / "studies"), 2
user.press(panel, panel.training.add)
assert len(list((user.SCRATCH / "studies" / "p001_1").glob("*.nrrd"))) == 2
user.finish()
