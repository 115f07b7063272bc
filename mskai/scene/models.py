"""Meshes as model nodes."""

import slicer
import vtk

from mskai.geometry import swap_lps_ras
from mskai.mesh import Mesh
from mskai.scene.results import add_result
from mskai.segmentation import Colour


def add_model(mesh: Mesh, name: str, colour: Colour, source: slicer.vtkMRMLNode) -> slicer.vtkMRMLModelNode:
    normals = vtk.vtkTriangleMeshPointNormals()
    normals.SetInputData(Mesh(swap_lps_ras(mesh.vertices), mesh.triangles).to_polydata())
    normals.Update()
    node = add_result("vtkMRMLModelNode", name, source)
    node.SetAndObservePolyData(normals.GetOutput())
    node.GetDisplayNode().SetColor(colour)
    return node
