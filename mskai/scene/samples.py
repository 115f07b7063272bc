"""Phantoms as nodes, for Sample Data and the self-tests. They are made in code, so nothing is downloaded."""

import numpy as np
import slicer

from mskai.geometry import Geometry, Volume
from mskai.laterality import SIDES
from mskai.phantoms.bone import bone_still
from mskai.phantoms.elbow import ElbowPhantom
from mskai.phantoms.muscle import muscle_pair
from mskai.phantoms.shoulder import shoulder_study
from mskai.phantoms.sweep import bone_sweep
from mskai.scene.bankart_logic import add_study
from mskai.scene.frames import frames_of
from mskai.scene.volumes import volume_node


def add_volume(scene: slicer.vtkMRMLScene, volume: Volume, name: str) -> slicer.vtkMRMLVolumeNode:
    node = scene.AddNode(volume_node(volume.voxels, volume.geometry, scene.GenerateUniqueName(name)))
    node.CreateDefaultDisplayNodes()
    return node


def sweep(scene: slicer.vtkMRMLScene) -> list[slicer.vtkMRMLNode]:
    """A sweep of 60 frames, and masks on three of them."""
    phantom = bone_sweep()
    images = add_volume(scene, Volume(phantom.sweep.frames, phantom.sweep.geometry), "Simulated sweep")
    return [images, frames_of(images).add_masks(phantom.masks_on([10, 30, 50]), f"{images.GetName()} annotations")]


def elbow(scene: slicer.vtkMRMLScene) -> list[slicer.vtkMRMLNode]:
    ct = add_volume(scene, ElbowPhantom().scan()[0], "Simulated elbow")
    ct.GetDisplayNode().SetAutoWindowLevel(False)
    ct.GetDisplayNode().SetWindowLevel(1800, 400)
    return [ct]


def bone(scene: slicer.vtkMRMLScene) -> list[slicer.vtkMRMLNode]:
    """Twelve frames, of which frame 7 shows a fragment."""
    frames = np.stack([bone_still(fragment=frame == 7, seed=frame)[0] for frame in range(12)])
    return [add_volume(scene, Volume(frames, Geometry()), "Simulated bone")]


def muscle(scene: slicer.vtkMRMLScene) -> list[slicer.vtkMRMLNode]:
    pictures, geometry = muscle_pair()[:2], Geometry.axial((1, 0.1, 0.1))
    return [
        add_volume(scene, Volume(one[None], geometry), f"Simulated muscle {side}")
        for side, one in zip(SIDES, pictures, strict=True)
    ]


def shoulder(scene: slicer.vtkMRMLScene) -> list[slicer.vtkMRMLNode]:
    study = add_study(shoulder_study(lesion=True, seed=1000, easy=True)[0], scene)
    study.SetName(scene.GenerateUniqueName("Simulated shoulder"))
    return [study.GetNodeReference("MSKAI.series0"), study]
