"""Public test data, which is not part of the project. Set MSKAI_DATA to its folder."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from mskai.geometry import Geometry
from mskai.io.sweeps import read_sweep
from mskai.segmentation import Segmentation, numbered_segments
from mskai.workflows.elbow_data import Case

SIMULATED_ELBOWS = {"flexed-left": "left", "extended-right": "right", "osteopenic-narrow": "right"}
DATA = Path(os.environ.get("MSKAI_DATA", Path(__file__).parents[3] / "shared" / "data"))


def labelled_sweep(name, structure):
    """A real sweep, and its true mask on every frame."""
    folder = DATA / "ultrasound" / "sweeps" / name
    truth = np.stack([np.asarray(Image.open(path)) > 0 for path in sorted((folder / structure).glob("*.png"))])
    return read_sweep(folder / "frames"), truth


def annotations(truth, frames):
    layers = np.zeros((1, *truth.shape), np.uint8)
    layers[0, frames] = truth[frames]
    return Segmentation(layers, numbered_segments([1]), Geometry())


def simulated_elbow(name):
    folder = DATA / "ct" / "elbow-simulated"
    return Case(name, folder / f"{name}.nrrd", folder / f"{name}-truth.nrrd").read()
