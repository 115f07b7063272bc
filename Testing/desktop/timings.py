"""The benchmark of the panels. Slicer starts without the modules, so that loading them can be timed."""

import time
from pathlib import Path

import qt
import slicer

started, factory = time.perf_counter(), slicer.app.moduleManager().factoryManager()
files = [path.parent / f"{path.parent.name}.py" for path in Path(__file__).parents[2].glob("*/CMakeLists.txt")]
for file in files:
    factory.registerModule(qt.QFileInfo(str(file)))
assert factory.loadModules([file.stem for file in files])
print(f"Loading the {len(files)} modules took {time.perf_counter() - started:.3f} s.")

from mskai.scene import samples  # noqa: E402
from mskai.store.listing import new_model_folder  # noqa: E402
from mskai.worker.client import Worker  # noqa: E402
from Testing.desktop import user  # noqa: E402

calls, submit = [], Worker.submit
Worker.submit = lambda worker, function, arguments, *rest: (
    calls.append((function, arguments)) or submit(worker, function, arguments, *rest)
)
RUNS = {
    "ElbowCTReconstruction": (samples.elbow, {"ct": 0}, "reconstruct"),
    "FlexICLSegmenter": (samples.sweep, {"sweep": 0}, "propagate"),
    "UltrasoundAvulsion": (samples.bone, {"images": 0}, "examine"),
    "MuscleStrainDetector": (samples.muscle, {"left": 0, "right": 1}, "compare"),
    "BankartClassifier": (samples.shoulder, {"study": 1}, "classify"),
}
print("| panel | method alone | button | longest stall | button, not drawing | its stall |\n" + "| --- " * 6 + "|")
for module, (sample, roles, action) in RUNS.items():
    slicer.mrmlScene.Clear(0)
    panel, nodes = user.open_panel(module), sample(slicer.mrmlScene)
    if action == "classify":
        panel.logic.submit(
            "bankart", "mskai.workflows.bankart:train_on_phantoms", {"model": new_model_folder("toy")}, bool
        ).wait()
        panel.choose("model", "toy")
    for role, index in roles.items():
        user.pick(panel, role, nodes[index])
    user.press(panel, getattr(panel, action))
    seconds, stall = user.press(panel, getattr(panel, action))
    with slicer.util.RenderBlocker():  # without a graphics card, drawing the views is most of the cost
        undrawn = user.press(panel, getattr(panel, action))
    alone = panel.logic.submit(
        "", "Testing.worker.jobs:seconds_of", dict(zip(("function", "arguments"), calls[-1], strict=True)), float
    ).wait()
    print(f"| {module} | {alone:.2f} | {seconds:.2f} | {stall:.2f} | {undrawn[0]:.2f} | {undrawn[1]:.2f} |")
