import numpy as np
import pytest
import slicer
import trimesh
import vtk
from scipy.spatial.transform import Rotation

from mskai.elbow.bones import LONG_BONES
from mskai.elbow.side import SideConflictError
from mskai.geometry import swap_lps_ras
from mskai.io.output import OutputFolder
from mskai.mesh import Mesh
from mskai.scene.elbow_logic import ElbowCTReconstructionLogic
from mskai.scene.results import store_record
from mskai.scene.volumes import array_of, volume_node, vtk_matrix
from mskai.workflows.elbow_export import Export


@pytest.fixture
def logic(worker):
    return ElbowCTReconstructionLogic(worker)


@pytest.fixture
def ct(headless, elbow_phantom):
    return headless.scene.AddNode(volume_node(elbow_phantom[0].voxels, elbow_phantom[0].geometry, "CT"))


def true_centre(elbow_phantom, bone):
    return swap_lps_ras(elbow_phantom[0].geometry.to_patient(np.argwhere(elbow_phantom[1] == bone).mean(axis=0)))


def world_centre(model):
    mesh = Mesh.from_polydata(model.GetPolyData())
    centre = trimesh.Trimesh(mesh.vertices, mesh.triangles).center_mass.tolist()
    model.TransformPointToWorld(centre.copy(), centre)
    return centre


def linear(matrix):
    transform, affine = vtk.vtkTransform(), np.eye(4)
    affine[:3, :3], affine[:3, 3] = matrix, (40, -20, 10)
    transform.SetMatrix(vtk_matrix(affine))
    return transform


def bend():
    before, after, transform = vtk.vtkPoints(), vtk.vtkPoints(), vtk.vtkThinPlateSplineTransform()
    for point in [*(np.indices((2, 2, 2)).reshape(3, -1).T * 160 - 80), np.zeros(3)]:
        before.InsertNextPoint(point)
        after.InsertNextPoint(point + (20 if point.any() else 23))
    transform.SetSourceLandmarks(before)
    transform.SetTargetLandmarks(after)
    transform.SetBasisToR()
    return transform


def test_results_are_filed_under_the_ct_and_survive_reopening(logic, ct, headless, tmp_path):
    bones = logic.reconstruct(ct)
    hierarchy = headless.scene.GetSubjectHierarchyNode()
    assert hierarchy.GetItemParent(hierarchy.GetItemByDataNode(bones)) == hierarchy.GetItemByDataNode(ct)
    headless.reopen(tmp_path / "scene.mrb")
    bones = headless.scene.GetFirstNodeByName("CT bones")
    *models, angle = logic.derived_nodes(bones)
    assert [model.GetName() for model in models] == ["humerus", "ulna", "radius"]
    assert angle.GetAngleDegrees() == pytest.approx(logic.summary(bones)["flexion_degrees"], abs=0.1)
    assert "SCT^23416004^Ulna~SCT^24028007^Right" in bones.GetSegmentation().GetSegment("ulna").GetTerminology()


@pytest.mark.parametrize(
    "transform",
    [
        linear(Rotation.from_euler("y", 70, degrees=True).as_matrix()),
        linear([[1, 0, 0], [0, 1, 0], [0, 0.2, 1]]),
        bend(),
    ],
    ids=["rigid", "tilted", "bent"],
)
def test_results_and_exports_line_up_under_a_transform(logic, ct, headless, elbow_phantom, transform, output):
    placement = headless.scene.AddNewNodeByClass("vtkMRMLTransformNode")
    placement.SetAndObserveTransformToParent(transform)
    ct.SetAndObserveTransformNodeID(placement.GetID())
    points = headless.scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode")
    for bone in reversed(LONG_BONES):
        inside = np.argwhere(elbow_phantom[1] == bone)
        point = swap_lps_ras(elbow_phantom[0].geometry.to_patient(inside[len(inside) // 2]))
        points.AddControlPoint(transform.TransformPoint(point), bone.key.title())
    bones = logic.reconstruct(ct, points)
    expected = transform.TransformPoint(true_centre(elbow_phantom, 3))
    assert world_centre(logic.derived_nodes(bones)[2]) == pytest.approx(expected, abs=1.2)
    logic.export(bones, OutputFolder(output, False))
    assert swap_lps_ras(trimesh.load_mesh(output / "radius.stl").center_mass) == pytest.approx(expected, abs=1.2)


def test_edits_reach_the_rebuilt_and_the_exported_models(logic, ct, output):
    bones = logic.reconstruct(ct)
    before, old_model = logic.summary(bones)["bones"], logic.derived_nodes(bones)[0]
    array_of(bones.GetSegmentation().GetSegment("humerus").GetRepresentation("Binary labelmap"))[-15:] = 0
    store_record(bones, "Elbow", logic.summary(bones) | {"side_from_dicom": "left"})
    with pytest.raises(SideConflictError):
        logic.export(bones, OutputFolder(output, False))
    logic.export(bones, OutputFolder(output, False), Export(confirmed_side="right"))

    after = logic.summary(logic.rebuild(bones))["bones"]
    assert after["ulna"] == before["ulna"]
    assert after["humerus"]["volume_ml"] < before["humerus"]["volume_ml"] - 1
    assert trimesh.load_mesh(output / "humerus.stl").volume / 1000 == pytest.approx(
        after["humerus"]["volume_ml"], rel=0.02
    )
    assert not old_model.GetDisplayVisibility()
    assert isinstance(logic.derived_nodes(bones)[0], slicer.vtkMRMLModelNode)
