"""A first run, on a computer with no environment for the worker. It downloads the elbow's packages."""

import os
import subprocess
import sys

import slicer

from mskai.scene.host import shared_worker
from mskai.worker import environment
from Testing.desktop import user


def slicers_packages():
    return subprocess.check_output([sys.executable, "-m", "pip", "freeze"])


os.environ.pop("MSKAI_PYTHON", None)
environment.CHECKOUT = user.SCRATCH  # hides the checkout's .venv
before, questions, answers = slicers_packages(), [], iter([False, True, True, True])
slicer.util.confirmOkCancelDisplay = lambda text: questions.append(text) or next(answers)
panel = user.open_panel("ElbowCTReconstruction")
user.pick(panel, "ct", user.load_sample("Simulated elbow"))

user.press(panel, panel.reconstruct)
assert "MB will be downloaded" in questions[0]
assert not environment.private_folder().exists()
user.click(panel.reconstruct)
user.pause(1)
panel.tasks.cancel_button.click()
assert not environment.installed()

print("Installing and running, and the longest stall:", user.press(panel, panel.reconstruct))
assert panel.status.text.startswith("Side: right"), panel.tasks.message.text
assert shared_worker().python == str(environment.private_python())
assert not list(environment.private_folder().rglob("site-packages/torch"))
assert slicers_packages() == before
user.press(panel, panel.environment.remove)
assert not environment.private_folder().exists()
user.finish()
