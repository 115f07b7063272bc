"""Results that are images: a volume, or a sequence that plays in step with the input."""

import numpy as np
import slicer

from mskai.geometry import Volume
from mskai.progress import Progress, silent, tracked
from mskai.scene.results import add_result
from mskai.scene.sequences import add_in_step, holder_of
from mskai.scene.volumes import geometry_of, volume_node

HEAT = "vtkMRMLColorTableNodeFileInferno.txt"


def add_image(volume: Volume, name: str, source: slicer.vtkMRMLNode) -> slicer.vtkMRMLScalarVolumeNode:
    node = add_result("vtkMRMLScalarVolumeNode", name, source)
    node.CopyContent(volume_node(volume.voxels, volume.geometry), False)
    return node


def add_frames(
    frames: np.ndarray, name: str, source: slicer.vtkMRMLVolumeNode, progress: Progress = silent
) -> slicer.vtkMRMLScalarVolumeNode:
    """One frame for each of the source's. Returns the node that shows them."""
    if (images := holder_of(source)) is source:
        return add_image(Volume(frames, geometry_of(source)), name, source)
    items = (
        volume_node(frame[None], geometry_of(images.GetNthDataNode(number)))
        for number, frame in enumerate(tracked(frames, "Adding the maps", progress))
    )
    return add_in_step(items, name, images)[1]


def show_as_heat(node: slicer.vtkMRMLScalarVolumeNode, highest: float) -> None:
    """The low values are left clear, so that the image shows through."""
    display = node.GetDisplayNode()
    display.SetAndObserveColorNodeID(HEAT)
    display.SetAutoWindowLevel(False)
    display.SetWindowLevelMinMax(0, highest)
    display.SetThreshold(highest / 8, highest)
    display.SetApplyThreshold(True)
