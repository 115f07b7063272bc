"""Comparing a pair, reviewing the findings and keeping the case, by the panel's controls."""

import json

import numpy as np
import slicer
from PIL import Image

from mskai.boxes import overlaps
from mskai.phantoms.muscle import muscle_pair
from Testing.desktop import user

panel = user.open_panel("MuscleStrainDetector")
user.pick(panel, "left", user.load_sample("Simulated muscle", " left"))
user.pick(panel, "right", slicer.util.getNode("Simulated muscle right"))
user.press(panel, panel.compare)
assert panel.table.item(0, 0).text() == "right", panel.tasks.message.text
assert "strain" not in panel.status.text
user.screenshot("strain")

panel.training.folder.currentPath = str(user.SCRATCH / "pairs")
panel.table.selectRow(0)
user.pause()
assert panel.training.add.hint.text == "Accept or reject every finding."
user.press(panel, panel.reject)
assert not slicer.util.getNode("finding 1").GetDisplayVisibility()
user.press(panel, panel.accept)
user.press(panel, panel.missed["left"])
user.reopen_scene()
user.press(panel, panel.training.add)
left, right = (
    json.loads((user.SCRATCH / "pairs" / f"p001_1_{side}.json").read_bytes())["shapes"] for side in ("left", "right")
)
assert len(left) == len(right) == 1
assert overlaps(np.array(right[0]["points"]), muscle_pair()[2]).item() > 0.5

Image.fromarray(np.hstack(muscle_pair()[:2])).save(user.SCRATCH / "split.jpg", dpi=(96, 96), quality=95)
user.pick(panel, "right", None)
user.pick(panel, "left", slicer.util.loadVolume(str(user.SCRATCH / "split.jpg"), {"singleFile": True}))
user.press(panel, panel.compare)
assert panel.table.item(0, 0).text() == "right", panel.tasks.message.text
assert panel.table.item(0, 1).text().endswith(" px")
user.finish()
