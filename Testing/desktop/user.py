"""A user at the desktop application. The scenarios beside this file run inside it, where there is no pytest."""

import os
import sys
import time
from pathlib import Path

import ctk
import qt
import slicer

from mskai.geometry import Geometry
from mskai.scene.sequences import ensure_browser
from mskai.scene.volumes import volume_node

SCRATCH = Path(os.environ["MSKAI_SCRATCH"])
DATA = Path(os.environ.get("MSKAI_DATA", Path(__file__).parents[3] / "shared" / "data"))


def open_panel(module):
    slicer.util.mainWindow().resize(1500, 950)
    slicer.util.setDataProbeVisible(False)
    slicer.util.setApplicationLogoVisible(False)
    slicer.util.selectModule(module)
    pause()
    return slicer.util.getModuleWidget(module).panel


def load_sample(name, suffix=""):
    """By its button in Sample Data. Returns the node that has its name."""
    widget = slicer.modules.sampledata.widgetRepresentation()
    slicer.util.findChild(widget, f"{name}PushButton").click()
    return slicer.util.getNode(name + suffix)


def pause(seconds=0.4):
    loop = qt.QEventLoop()
    qt.QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec_()


def pick(panel, role, node):
    panel.pickers[role].setCurrentNode(node)
    pause()


def click(action):
    pause(0.05)
    assert action.button.enabled, action.hint.text
    action.button.click()


def press(panel, action):
    """Click, and wait for the task. Returns the seconds that it took, and the longest that the window stood still."""
    pause()
    beats, heart = [time.perf_counter()], qt.QTimer()
    heart.connect("timeout()", lambda: beats.append(time.perf_counter()))
    heart.start(10)
    action.button.click() if action.button.enabled else click(action)
    while panel.tasks.busy:
        pause(0.02)
    heart.stop()
    beats.append(time.perf_counter())
    pause()
    return beats[-1] - beats[0], max(later - earlier for earlier, later in zip(beats, beats[1:], strict=False))  # noqa: RUF007


def unfold(widget):
    while not widget.inherits("ctkCollapsibleButton"):
        widget = widget.parentWidget()
    widget.collapsed = False
    pause()


def mouse(widget, x, y):
    for kind in (qt.QEvent.MouseButtonPress, qt.QEvent.MouseButtonRelease):
        event = qt.QMouseEvent(kind, qt.QPointF(x, y), qt.Qt.LeftButton, qt.Qt.LeftButton, qt.Qt.NoModifier)
        slicer.app.sendEvent(widget, event)
    pause()


def click_in_view(points, view="Red"):
    """Press at the first of these world points, drag to the last, and let go."""
    widget = slicer.app.layoutManager().sliceWidget(view)
    to_view = type(widget.mrmlSliceNode().GetXYToRAS())()
    to_view.Invert(widget.mrmlSliceNode().GetXYToRAS(), to_view)
    start, end = (
        [round(value) for value in to_view.MultiplyPoint([*point, 1])[:2]] for point in (points[0], points[-1])
    )
    slicer.util.clickAndDrag(widget, start=start, end=end, steps=8)
    pause()


def reopen_scene():
    assert slicer.util.saveScene(str(SCRATCH / "scène.mrb"))
    slicer.mrmlScene.Clear(0)
    pause()
    slicer.util.loadScene(str(SCRATCH / "scène.mrb"))
    pause(1)


def screenshot(name):
    """For the manual: set MSKAI_SCREENSHOTS to docs/images."""
    if folder := os.environ.get("MSKAI_SCREENSHOTS"):
        slicer.util.forceRenderAllViews()
        pause()
        slicer.util.mainWindow().grab().save(f"{folder}/{name}.png")


def as_sequence(frames):
    """The proxy node of a new cine loop."""
    sequence = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSequenceNode", "Cine")
    for number, frame in enumerate(frames):
        sequence.SetDataNodeAtValue(volume_node(frame[None], Geometry(), "Cine"), str(number / 10))
    proxy = ensure_browser(sequence).GetProxyNode(sequence)
    proxy.CreateDefaultDisplayNodes()
    return proxy


def open_database(folder):
    """A new DICOM database with this folder in it, in place of the application's."""
    slicer.dicomDatabase, indexer = ctk.ctkDICOMDatabase(), ctk.ctkDICOMIndexer()
    slicer.dicomDatabase.openDatabase(str(SCRATCH / "ctkDICOM.sql"))
    indexer.addDirectory(slicer.dicomDatabase, str(folder), False)
    indexer.waitForImportFinished()


def finish():
    assert not {"torch", "cv2", "ultralytics"} & set(sys.modules)
    print("The scenario passed")
