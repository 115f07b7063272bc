"""A closed triangle mesh in patient space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray
    """LPS millimetres."""
    triangles: np.ndarray
    """Anticlockwise from outside."""

    @classmethod
    def from_polydata(cls, polydata: vtkPolyData) -> "Mesh":
        corners = vtk_to_numpy(polydata.GetPolys().GetConnectivityArray())
        return cls(vtk_to_numpy(polydata.GetPoints().GetData()).astype(float), corners.reshape(-1, 3).astype(np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Mesh"]) -> "Mesh":
        starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
        triangles = [part.triangles + start for part, start in zip(parts, starts, strict=True)]
        return cls(np.vstack([part.vertices for part in parts]), np.vstack(triangles))

    def to_polydata(self) -> vtkPolyData:
        points, cells, polydata = vtkPoints(), vtkCellArray(), vtkPolyData()
        points.SetData(numpy_to_vtk(self.vertices.astype(np.float32), deep=True))
        cells.SetData(3, numpy_to_vtkIdTypeArray(self.triangles.ravel(), deep=True))
        polydata.SetPoints(points)
        polydata.SetPolys(cells)
        return polydata

    @property
    def volume_mm3(self) -> float:
        """Negative if the triangles face inwards."""
        return float(np.linalg.det((self.vertices - self.vertices[0])[self.triangles]).sum() / 6)
