"""Showing frames and results in Slicer's views."""

import numpy as np
import slicer

from mskai.geometry import swap_lps_ras
from mskai.scene.frames import SequenceFrames
from mskai.scene.sequences import ensure_browser, holder_of
from mskai.scene.volumes import geometry_of, voxels_of, vtk_matrix


def slice_logic(view: str) -> slicer.vtkMRMLSliceLogic:
    return slicer.app.layoutManager().sliceWidget(view).sliceLogic()


def set_layout(layout: int) -> None:
    slicer.app.layoutManager().setLayout(layout)


def show_frames(images: slicer.vtkMRMLVolumeNode, view: str = "Red") -> None:
    """Turn the view so that it shows whole frames, the way up that they were taken."""
    logic, geometry = slice_logic(view), geometry_of(images)
    start, below, beside = (
        _in_world(images, geometry.to_patient(index)) for index in ((0, 0, 0), (0, 1, 0), (0, 0, 1))
    )
    right, up = ((end - start) / np.linalg.norm(end - start) for end in (beside, 2 * start - below))
    to_world = np.eye(4)
    to_world[:3] = np.column_stack([right, up, np.cross(right, up), start])
    logic.GetSliceCompositeNode().SetBackgroundVolumeID(images.GetID())
    logic.GetSliceNode().GetSliceToRAS().DeepCopy(vtk_matrix(to_world))
    logic.GetSliceNode().UpdateMatrices()
    logic.FitSliceToBackground()
    logic.SnapSliceOffsetToIJK()


def frame_count(images: slicer.vtkMRMLVolumeNode) -> int:
    holder = holder_of(images)
    return len(voxels_of(images)) if holder is images else holder.GetNumberOfDataNodes()


def current_frame(images: slicer.vtkMRMLVolumeNode, view: str = "Red") -> int:
    if (holder := holder_of(images)) is not images:
        return SequenceFrames(holder).current
    to_world, centre = slice_logic(view).GetSliceNode().GetSliceToRAS(), [0.0] * 3
    images.TransformPointFromWorld([to_world.GetElement(row, 3) for row in range(3)], centre)
    return int(np.clip(round(geometry_of(images).to_index(swap_lps_ras(centre))[0]), 0, frame_count(images) - 1))


def go_to_frame(images: slicer.vtkMRMLVolumeNode, frame: int, view: str = "Red") -> None:
    if (holder := holder_of(images)) is not images:
        ensure_browser(holder).SetSelectedItemByIndexValue(holder.GetNthIndexValue(frame), False)
    else:
        point = _in_world(images, geometry_of(images).to_patient((frame, 0, 0)))
        slice_logic(view).GetSliceNode().JumpSliceByOffsetting(*point.tolist())


def frame_driver(images: slicer.vtkMRMLVolumeNode, view: str = "Red") -> slicer.vtkMRMLNode:
    """The node that is modified when another frame is shown."""
    holder = holder_of(images)
    return slice_logic(view).GetSliceNode() if holder is images else ensure_browser(holder)


def frame_3d_view() -> None:
    view = slicer.app.layoutManager().threeDWidget(0).threeDView()
    view.mrmlViewNode().SetBoxVisible(False)
    view.resetFocalPoint()
    view.resetCamera()


def _in_world(node: slicer.vtkMRMLTransformableNode, point: np.ndarray) -> np.ndarray:
    world = [0.0] * 3
    node.TransformPointToWorld(swap_lps_ras(point).tolist(), world)
    return np.array(world)
