"""From a mask to a smooth, watertight surface."""

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkWindowedSincPolyDataFilter

from mskai.geometry import Geometry, bounding_box
from mskai.mesh import Mesh


def surface_of(mask: np.ndarray, geometry: Geometry, smoothing: float = 0.4) -> Mesh:
    """Marching cubes on a mask that is not empty, with a flat cap where the image ends.

    `smoothing` runs from 0 to 1, as in Slicer. It is a low-pass filter, because Laplacian smoothing shrinks.
    """
    box = bounding_box(mask)
    rough = _marching_cubes(np.pad(mask[box], 1))
    corner = np.array([part.start - 1 for part in box])
    indices = _smoothed(rough, smoothing).vertices + corner

    first, last = -0.5, np.array(mask.shape) - 0.5
    on_cap = np.isclose(rough.vertices + corner, first) | np.isclose(rough.vertices + corner, last)
    indices = np.where(on_cap, rough.vertices + corner, np.clip(indices, first + 0.01, last - 0.01))

    mesh = Mesh(geometry.to_patient(indices), rough.triangles)
    return mesh if mesh.volume_mm3 > 0 else Mesh(mesh.vertices, mesh.triangles[:, ::-1])


def _marching_cubes(mask: np.ndarray) -> Mesh:
    """Vertices are array indices."""
    image = vtkImageData()
    image.SetDimensions(mask.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(mask.astype(np.uint8).ravel()))
    cubes = vtkFlyingEdges3D()
    cubes.SetInputData(image)
    cubes.SetValue(0, 0.5)
    cubes.ComputeNormalsOff()
    cubes.ComputeScalarsOff()
    cubes.Update()
    mesh = Mesh.from_polydata(cubes.GetOutput())
    return Mesh(mesh.vertices[:, ::-1], mesh.triangles)


def _smoothed(mesh: Mesh, smoothing: float) -> Mesh:
    """A chip of a few voxels is all detail to the filter, so it is smoothed only as far as its volume allows."""
    while smoothing > 0.02:
        smooth = _low_pass(mesh, smoothing)
        if smooth.volume_mm3 / mesh.volume_mm3 > 0.95:
            return smooth
        smoothing /= 2
    return mesh


def _low_pass(mesh: Mesh, smoothing: float) -> Mesh:
    smoother = vtkWindowedSincPolyDataFilter()
    smoother.SetInputData(mesh.to_polydata())
    smoother.SetPassBand(10 ** (-4 * smoothing))
    smoother.SetNumberOfIterations(round(20 + 40 * smoothing))
    smoother.NormalizeCoordinatesOn()
    smoother.Update()
    # A speck would collapse to one point, and STL readers, which join equal points, would find the mesh torn.
    return Mesh(0.98 * Mesh.from_polydata(smoother.GetOutput()).vertices + 0.02 * mesh.vertices, mesh.triangles)
