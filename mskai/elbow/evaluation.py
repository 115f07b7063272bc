"""The paper's slice IoU and surface error, and 3D IoU and HD95."""

from collections import defaultdict

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkDoubleArray
from vtkmodules.vtkFiltersCore import vtkImplicitPolyDataDistance

from mskai.elbow.bones import LONG_BONES
from mskai.evaluation import Figure, mean_figure
from mskai.geometry import Volume, bounding_box
from mskai.mesh import Mesh
from mskai.metrics import iou
from mskai.surfaces import surface_of

Scores = dict[str, float | None]


def compare(found: np.ndarray, truth: Volume) -> dict[str, Scores]:
    """Scores for each bone that `truth` labels. `found` is on the same grid."""
    box = bounding_box((found > 0) | (truth.voxels > 0), 1)
    found, truth = found[box], truth.cropped(box)
    scores = {}
    for bone in LONG_BONES:
        ours, theirs = found == bone, truth.voxels == bone
        if not theirs.any():
            continue
        by_slice = [iou(one, other) for one, other in zip(ours, theirs, strict=True) if one.any() or other.any()]
        overlap: Scores = {
            "iou": iou(ours, theirs),
            "slice_iou_median": float(np.median(by_slice)),
            "slice_iou_p10": float(np.percentile(by_slice, 10)),
        }
        errors: Scores = dict.fromkeys(("surface_mean_mm", "surface_max_mm", "hd95_mm"))
        if ours.any():
            errors = surface_errors(surface_of(ours, truth.geometry), surface_of(theirs, truth.geometry))
        scores[bone.key] = overlap | errors
    return scores


def summarised(cases: list[dict[str, Scores]], patients: list[str]) -> dict[str, Figure]:
    """The mean of each bone's scores over the cases that have them."""
    columns = defaultdict(list)
    for bone in LONG_BONES:
        for case, patient in zip(cases, patients, strict=True):
            for name, value in case.get(bone.key, {}).items():
                if value is not None:
                    columns[f"{bone.key} {name}"].append((value, patient))
    return {name: mean_figure(*zip(*column, strict=True)) for name, column in columns.items()}


def surface_errors(first: Mesh, second: Mesh) -> Scores:
    """From each mesh's vertices to the other's surface, in both directions."""
    both = _distances(first.vertices, second), _distances(second.vertices, first)
    return {
        "surface_mean_mm": float(np.concatenate(both).mean()),
        "surface_max_mm": float(np.concatenate(both).max()),
        "hd95_mm": float(max(np.percentile(one, 95) for one in both)),
    }


def _distances(points: np.ndarray, mesh: Mesh) -> np.ndarray:
    surface, measured = vtkImplicitPolyDataDistance(), vtkDoubleArray()
    surface.SetInput(mesh.to_polydata())
    surface.FunctionValue(numpy_to_vtk(points), measured)
    return abs(vtk_to_numpy(measured))
