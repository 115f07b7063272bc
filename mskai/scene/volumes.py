"""Volume nodes as arrays with geometry, and back."""

import numpy as np
import slicer
import vtk
from vtk.util import numpy_support

from mskai.errors import InputError
from mskai.geometry import Geometry


def array_of(image: vtk.vtkImageData) -> np.ndarray:
    """A view of the voxels, as (slice, row, column) with a last axis for colours if there are any."""
    values = numpy_support.vtk_to_numpy(image.GetPointData().GetScalars())
    return values.reshape(*image.GetDimensions()[::-1], *values.shape[1:])


def fill_image(image: vtk.vtkImageData, voxels: np.ndarray, corner: tuple[int, ...] = (0, 0, 0)) -> None:
    """Copy `voxels` into `image`, with the first of them at the array index `corner`."""
    ends = [(start, start + size - 1) for start, size in zip(corner, voxels.shape, strict=False)]
    image.SetExtent([end for pair in reversed(ends) for end in pair])
    image.GetPointData().SetScalars(numpy_support.numpy_to_vtk(voxels.reshape(-1, *voxels.shape[3:]), deep=True))


def vtk_matrix(matrix: np.ndarray) -> vtk.vtkMatrix4x4:
    converted = vtk.vtkMatrix4x4()
    converted.DeepCopy(matrix.ravel().tolist())
    return converted


def voxels_of(node: slicer.vtkMRMLVolumeNode) -> np.ndarray:
    image = node.GetImageData()
    if image is None or image.GetPointData().GetScalars() is None:
        raise InputError(f"{node.GetName()} holds no image. Choose another volume.")
    return array_of(image)


def geometry_of(node: slicer.vtkMRMLVolumeNode) -> Geometry:
    """The geometry before any transform of the node."""
    matrix = vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(matrix)
    return Geometry.from_ras(np.reshape(matrix.GetData(), (4, 4)))


def volume_node(voxels: np.ndarray, geometry: Geometry, name: str = "") -> slicer.vtkMRMLVolumeNode:
    """A new node, which is in no scene yet."""
    node = slicer.vtkMRMLVectorVolumeNode() if voxels.ndim == 4 else slicer.vtkMRMLScalarVolumeNode()
    image = vtk.vtkImageData()
    fill_image(image, voxels)
    node.SetName(name)
    node.SetAndObserveImageData(image)
    node.SetIJKToRASMatrix(vtk_matrix(geometry.ijk_to_ras))
    return node


def transform_between(source: slicer.vtkMRMLNode, target: slicer.vtkMRMLNode) -> vtk.vtkGeneralTransform | None:
    """From one node's coordinates to another's, or None if they are the same."""
    parents = source.GetParentTransformNode(), target.GetParentTransformNode()
    if parents[0] is parents[1]:
        return None
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(*parents, transform)
    return transform
