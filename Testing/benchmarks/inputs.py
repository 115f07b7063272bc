"""For each method, the files of a simulated case of the usual size, or several times that. None was tuned on."""

import cv2
import numpy as np
from PIL import Image

from mskai.geometry import Geometry, Volume
from mskai.io.itk_files import write_volume
from mskai.io.seg_nrrd import write_segmentation
from mskai.phantoms.bone import bone_still
from mskai.phantoms.elbow import ElbowPhantom
from mskai.phantoms.muscle import muscle_pair
from mskai.phantoms.shoulder import shoulder_study
from mskai.phantoms.sweep import BONE, VESSEL, bone_sweep
from mskai.segmentation import Segmentation
from Testing.support.files import write_study

SEED = 77


def flexicl(folder, times):
    """200 frames, with masks on every twentieth."""
    phantom = bone_sweep(frames=200)
    order = np.pad(np.arange(200), (0, 200 * (times - 1)), "reflect")
    write_volume(folder / "sweep.nrrd", Volume(phantom.sweep.frames[order], Geometry()))
    layers = phantom.masks_on(list(range(10, 200, 20))).layers[:, order]
    write_segmentation(folder / "masks.seg.nrrd", Segmentation(layers, (BONE, VESSEL), Geometry()))


def elbow(folder, times):
    """512 x 512 x 200. The large one has slices half as thick, and goes on five times as far."""
    thickness = 0.6 if times == 1 else 0.3
    ct = ElbowPhantom(side="left", angle=115, spacing=(thickness, 0.4, 0.4), seed=SEED).scan()[0]
    missing = np.subtract((200 * times, 512, 512), ct.voxels.shape)
    write_volume(
        folder / "ct.nrrd", Volume(np.pad(ct.voxels, [(0, one) for one in missing], constant_values=-1000), ct.geometry)
    )


def avulsion(folder, times):
    """A sweep of 30 frames."""
    frames = [bone_still(fragment=frame == 7, seed=SEED + frame)[0] for frame in range(30)]
    write_volume(folder / "sweep.nrrd", Volume(np.stack(frames * times), Geometry()))


def strain(folder, times):
    """Two pictures of 500 x 440."""
    for side, picture in zip(("left", "right"), muscle_pair(SEED), strict=False):
        Image.fromarray(cv2.resize(picture, None, fx=times**0.5, fy=times**0.5)).save(folder / f"{side}.png")


def bankart(folder, times):
    """Three series of 24 slices of 320 x 320."""
    study = []
    for series, volume in shoulder_study(True, SEED)[0]:
        voxels = volume.voxels.repeat(2 * times, axis=0).repeat(2, axis=1).repeat(2, axis=2)
        steps = volume.geometry.steps / [[2 * times], [2], [2]]
        study.append((series, Volume(voxels, Geometry(steps, volume.geometry.origin))))
    write_study(folder / "study", study)
