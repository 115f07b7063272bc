"""Volumes under transforms. Shapes and sizes are true only in world space, unless the transform is rigid."""

import numpy as np
import slicer
import vtk
from vtk.util import numpy_support

from mskai.geometry import Geometry, Volume, swap_lps_ras
from mskai.warp import STRIDE, Warped

AFFINE_WITHIN_MM = 0.05


def is_rigidly_placed(node: slicer.vtkMRMLTransformableNode) -> bool:
    matrix, parent = vtk.vtkMatrix4x4(), node.GetParentTransformNode()
    if parent is None:
        return True
    if not parent.IsTransformToWorldLinear() or not parent.GetMatrixTransformToWorld(matrix):
        return False
    turn = np.reshape(matrix.GetData(), (4, 4))[:3, :3]
    return np.allclose(turn @ turn.T, np.eye(3), atol=1e-3) and np.linalg.det(turn) > 0


def in_world(volume: Volume, node: slicer.vtkMRMLTransformableNode, is_labels: bool = False) -> Volume:
    """`volume`, which is in the node's own coordinates, where the views show it."""
    parent, to_world = node.GetParentTransformNode(), vtk.vtkGeneralTransform()
    if parent is None:
        return volume
    parent.GetTransformToWorld(to_world)
    slices, rows, columns = volume.voxels.shape
    indices = _lattice(np.arange(slices), np.linspace(0, rows - 1, 5), np.linspace(0, columns - 1, 5)).reshape(-1, 3)
    world, terms = (
        _moved(volume.geometry.to_patient(indices), to_world),
        np.column_stack([indices, np.ones(len(indices))]),
    )
    affine = np.linalg.lstsq(terms, world)[0]
    geometry = Geometry(affine[:3], affine[3])
    if abs(terms @ affine - world).max() < AFFINE_WITHIN_MM:  # Slicer stores even a tilted gantry's shear as a warp
        return Volume(volume.voxels, geometry)

    first, last = (np.rint(end(geometry.to_index(world), axis=0)).astype(int) for end in (np.min, np.max))
    geometry, shape = Geometry(geometry.steps, geometry.to_patient(first)), tuple((last - first + 1).tolist())
    samples = _lattice(np.arange(shape[0]), *(np.arange(0, size + STRIDE, STRIDE) for size in shape[1:]))
    origins = _moved(geometry.to_patient(samples.reshape(-1, 3)), to_world.GetInverse())
    return Warped(volume.voxels, volume.geometry.to_index(origins).reshape(samples.shape), shape, geometry, is_labels)


def _lattice(*axes: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def _moved(points: np.ndarray, transform: vtk.vtkAbstractTransform) -> np.ndarray:
    before, after = vtk.vtkPoints(), vtk.vtkPoints()
    before.SetData(numpy_support.numpy_to_vtk(swap_lps_ras(points)))
    transform.TransformPoints(before, after)
    return swap_lps_ras(numpy_support.vtk_to_numpy(after.GetData()))
