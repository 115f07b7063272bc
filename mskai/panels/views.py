"""Showing frames and results in Slicer's views."""

import numpy as np
import qt
import slicer
from numpy.typing import ArrayLike

from mskai.geometry import Geometry, Volume, swap_lps_ras
from mskai.mri import hung
from mskai.scene.sequences import ensure_browser, holder_of, shown_item
from mskai.scene.volumes import geometry_of, voxels_of, vtk_matrix

PAIR = ("Red", "Yellow")  # the views of the side-by-side layout


def slice_logic(view: str) -> slicer.vtkMRMLSliceLogic:
    return slicer.app.layoutManager().sliceWidget(view).sliceLogic()


def set_layout(layout: int) -> None:
    if slicer.app.layoutManager().layout != layout:
        slicer.app.layoutManager().setLayout(layout)
        slicer.app.processEvents(qt.QEventLoop.ExcludeUserInputEvents)  # the views get their size, to fit pictures to


def show_frames(images: slicer.vtkMRMLVolumeNode, view: str = "Red", grid: Geometry | None = None) -> None:
    """Turn the view so that it shows whole frames, the way up that they were taken, or that `grid` has them."""
    logic, geometry = slice_logic(view), grid or geometry_of(images)
    overlay(view, None)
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


def side_by_side(first: slicer.vtkMRMLVolumeNode, second: slicer.vtkMRMLVolumeNode) -> None:
    """In linked views, which pan and zoom together."""
    set_layout(slicer.vtkMRMLLayoutNode.SlicerLayoutSideBySideView)
    for view, images in zip(PAIR, (first, second), strict=True):
        show_frames(images, view)
        slice_logic(view).GetSliceCompositeNode().SetLinkedControl(True)
        slice_logic(view).GetSliceCompositeNode().SetHotLinkedControl(True)


def overlay(view: str, volume: slicer.vtkMRMLVolumeNode | None) -> None:
    layers = slice_logic(view).GetSliceCompositeNode()
    layers.SetForegroundVolumeID(volume.GetID() if volume else None)
    layers.SetForegroundOpacity(0.45)


def hang(view: str, volume: slicer.vtkMRMLVolumeNode | None, orientation: str) -> None:
    """Show a series in its own, perhaps oblique, slices, the way up that its `orientation` is read."""
    logic = slice_logic(view)
    overlay(view, None)
    logic.GetSliceCompositeNode().SetLinkedControl(False)
    logic.GetSliceCompositeNode().SetBackgroundVolumeID(volume.GetID() if volume else None)
    if volume:
        show_frames(volume, view, hung(Volume(voxels_of(volume), geometry_of(volume)), orientation).geometry)


def frame_count(images: slicer.vtkMRMLVolumeNode) -> int:
    holder = holder_of(images)
    return len(voxels_of(images)) if holder is images else holder.GetNumberOfDataNodes()


def current_frame(images: slicer.vtkMRMLVolumeNode, view: str = "Red") -> int:
    if (holder := holder_of(images)) is not images:
        return shown_item(holder)
    to_world, centre = slice_logic(view).GetSliceNode().GetSliceToRAS(), [0.0] * 3
    images.TransformPointFromWorld([to_world.GetElement(row, 3) for row in range(3)], centre)
    return int(np.clip(round(geometry_of(images).to_index(swap_lps_ras(centre))[0]), 0, frame_count(images) - 1))


def go_to_frame(images: slicer.vtkMRMLVolumeNode, frame: int, view: str = "Red") -> None:
    if (holder := holder_of(images)) is not images:
        ensure_browser(holder).SetSelectedItemByIndexValue(holder.GetNthIndexValue(frame), False)
    else:
        go_to_point(images, geometry_of(images).to_patient((frame, 0, 0)), view)


def go_to_point(node: slicer.vtkMRMLTransformableNode, point: ArrayLike, view: str) -> None:
    """`point` is LPS, in the node's own coordinates."""
    slice_logic(view).GetSliceNode().JumpSliceByOffsetting(*_in_world(node, point).tolist())


def frame_driver(images: slicer.vtkMRMLVolumeNode, view: str = "Red") -> slicer.vtkMRMLNode:
    """The node that is modified when another frame is shown."""
    holder = holder_of(images)
    return slice_logic(view).GetSliceNode() if holder is images else ensure_browser(holder)


def frame_3d_view() -> None:
    view = slicer.app.layoutManager().threeDWidget(0).threeDView()
    view.mrmlViewNode().SetBoxVisible(False)
    view.resetFocalPoint()
    view.resetCamera()


def _in_world(node: slicer.vtkMRMLTransformableNode, point: ArrayLike) -> np.ndarray:
    world = [0.0] * 3
    node.TransformPointToWorld(swap_lps_ras(point).tolist(), world)
    return np.array(world)
