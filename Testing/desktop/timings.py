"""The benchmark of the panels. Slicer starts without the modules, so that loading them can be timed."""

import os
import time
from itertools import product
from pathlib import Path

import qt
import slicer

started, factory = time.perf_counter(), slicer.app.moduleManager().factoryManager()
files = [path.parent / f"{path.parent.name}.py" for path in Path(__file__).parents[2].glob("*/CMakeLists.txt")]
for file in files:
    factory.registerModule(qt.QFileInfo(str(file)))
assert factory.loadModules([file.stem for file in files])
print(f"Loading the {len(files)} modules took {time.perf_counter() - started:.3f} s.")

from mskai.worker.client import Worker  # noqa: E402
from Testing.desktop import user  # noqa: E402

calls, submit = [], Worker.submit
Worker.submit = lambda worker, function, arguments, *rest: (
    calls.append((function, arguments)) or submit(worker, function, arguments, *rest)
)
RUNS = {
    "FlexICLSegmenter": ("propagate", {"sweep": "sweep.nrrd", "masks": "masks.seg.nrrd"}),
    "ElbowCTReconstruction": ("reconstruct", {"ct": "ct.nrrd"}),
    "UltrasoundAvulsion": ("examine", {"images": "sweep.nrrd"}),
    "MuscleStrainDetector": ("compare", {"left": "left.png", "right": "right.png"}),
    "BankartClassifier": ("classify", {"study": "study"}),
}


def load(panel, path):
    if path.is_dir():
        panel.choose("model", os.environ["MSKAI_BANKART_MODEL"])
        return panel.logic.load(path, slicer.mrmlScene)
    if path.name.endswith(".seg.nrrd"):
        return slicer.util.loadSegmentation(str(path))
    return slicer.util.loadVolume(str(path), {"singleFile": True})


print("| panel | size | method alone | button | stall | button, not drawing | stall |\n" + "| --- " * 7 + "|")
for (module, (action, roles)), times in product(RUNS.items(), (1, 10)):
    slicer.mrmlScene.Clear(0)
    panel = user.open_panel(module)
    for role, name in roles.items():
        user.pick(panel, role, load(panel, user.SCRATCH / panel.logic.method / str(times) / name))
    user.press(panel, getattr(panel, action))
    drawn = user.press(panel, getattr(panel, action))
    with slicer.util.RenderBlocker():  # without a graphics card, drawing the views is most of the cost
        undrawn = user.press(panel, getattr(panel, action))
    alone = panel.logic.submit(
        "", "Testing.worker.jobs:seconds_of", dict(zip(("function", "arguments"), calls[-1], strict=True)), float
    ).wait()
    print(f"| {module} | {times} |", *(f"{seconds:.2f} |" for seconds in (alone, *drawn, *undrawn)))
