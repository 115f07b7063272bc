"""Phantoms as nodes, for Sample Data and the self-tests. They are made in code, so nothing is downloaded."""

import slicer

from mskai.geometry import Volume
from mskai.phantoms.elbow import ElbowPhantom
from mskai.phantoms.sweep import bone_sweep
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
