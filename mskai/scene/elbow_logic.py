"""The elbow on nodes."""

from pathlib import Path
from typing import Any

import numpy as np
import slicer

from mskai.elbow.bones import LONG_BONES, Bone, segment_for
from mskai.elbow.labels import bones_of
from mskai.elbow.result import Reconstruction
from mskai.elbow.settings import ElbowSettings
from mskai.elbow.side import conflict, settled
from mskai.errors import InputError
from mskai.geometry import Volume, swap_lps_ras
from mskai.io.output import OutputFolder
from mskai.io.report import write_report
from mskai.laterality import UNKNOWN
from mskai.progress import Progress, silent
from mskai.scene.dicom import tagged_side
from mskai.scene.logic import Logic
from mskai.scene.models import add_model
from mskai.scene.results import add_result, referenced, scene_of, store_record, stored_record
from mskai.scene.segmentations import fill_segmentation, merged_labels, segments_of
from mskai.scene.volumes import geometry_of, voxels_of
from mskai.scene.world import in_world, is_rigidly_placed
from mskai.worker.client import Job
from mskai.workflows.elbow_export import Export, write_models

DERIVED = "MSKAI.derived"  # the role in which a segmentation refers to its models and its angle
BUILD_MODELS = "mskai.elbow.models:build_models"


class ElbowCTReconstructionLogic(Logic):
    method = "elbow"

    def reconstruct(
        self,
        ct: slicer.vtkMRMLScalarVolumeNode,
        points: slicer.vtkMRMLMarkupsNode | None = None,
        settings: ElbowSettings | None = None,
        progress: Progress = silent,
    ) -> slicer.vtkMRMLSegmentationNode:
        """Return a new segmentation of the bones. Their models and the flexion angle are filed under it.

        `points` has a control point in each bone, labelled humerus, ulna and radius, or else in that order.
        """
        return self.start(ct, points, settings).wait(progress)

    def rebuild(
        self, bones: slicer.vtkMRMLSegmentationNode, settings: ElbowSettings | None = None, progress: Progress = silent
    ) -> slicer.vtkMRMLSegmentationNode:
        """Make new models from an edited segmentation, and hide the earlier ones."""
        return self.start_rebuild(bones, settings).wait(progress)

    def export(
        self,
        bones: slicer.vtkMRMLSegmentationNode,
        output: OutputFolder,
        export: Export | None = None,
        settings: ElbowSettings | None = None,
        progress: Progress = silent,
    ) -> Path:
        """Write the models, in world space. They are built from the segmentation as it is now, so no edit is missed."""
        return self.start_export(bones, output, export or Export(), settings).wait(progress)

    def start(
        self,
        ct: slicer.vtkMRMLScalarVolumeNode,
        points: slicer.vtkMRMLMarkupsNode | None = None,
        settings: ElbowSettings | None = None,
    ) -> Job[slicer.vtkMRMLSegmentationNode]:
        follows = is_rigidly_placed(ct)

        def finish(result: Reconstruction) -> slicer.vtkMRMLSegmentationNode:
            bones = add_result("vtkMRMLSegmentationNode", f"{ct.GetName()} bones", ct, follows)
            bones.SetReferenceImageGeometryParameterFromVolumeNode(ct)
            fill_segmentation(bones, result.masks)
            store_record(bones, "Elbow", {"side_from_dicom": tagged_side(ct), "device": result.device})
            return self._add_models(bones, result, follows=True)

        arguments = {
            "ct": _true_volume(ct),
            "points": _points(points, ct if follows else None) if points else None,
            "settings": settings,
        }
        extra = "sam" if settings and settings.engine == "sam" else "elbow"
        return self.submit(extra, "mskai.elbow.method:reconstruct", arguments, finish)

    def start_rebuild(
        self, bones: slicer.vtkMRMLSegmentationNode, settings: ElbowSettings | None = None
    ) -> Job[slicer.vtkMRMLSegmentationNode]:
        labels, follows = self.labels(bones), is_rigidly_placed(bones)
        arguments = {
            "labels": labels if follows else in_world(labels, bones, True),
            "settings": settings or ElbowSettings(),
        }
        return self.submit("elbow", BUILD_MODELS, arguments, lambda result: self._add_models(bones, result, follows))

    def start_export(
        self,
        bones: slicer.vtkMRMLSegmentationNode,
        output: OutputFolder,
        export: Export,
        settings: ElbowSettings | None = None,
    ) -> Job[Path]:
        used, record = settings or ElbowSettings(), self.summary(bones)

        def finish(built: Reconstruction) -> Path:
            result = settled(built, record.get("side_from_dicom", UNKNOWN), export.confirmed_side)
            with output.staging() as folder:
                write_models(folder, result, export)
                write_report(folder, "elbow", used, result, {})
            return output.path

        return self.submit(
            "elbow", BUILD_MODELS, {"labels": in_world(self.labels(bones), bones, True), "settings": used}, finish
        )

    def start_adding(
        self,
        ct: slicer.vtkMRMLScalarVolumeNode,
        bones: slicer.vtkMRMLSegmentationNode,
        training_set: Path,
        patient: int,
    ) -> Job[str]:
        """Add the CT and its segmentation, as the user has corrected it, to a training set."""
        return self.start_saving("elbow", training_set, ct=_true_volume(ct), labels=self.labels(bones), patient=patient)

    def new_points(self, ct: slicer.vtkMRMLScalarVolumeNode) -> slicer.vtkMRMLMarkupsFiducialNode:
        """A point for each bone, not yet placed."""
        points = add_result("vtkMRMLMarkupsFiducialNode", f"{ct.GetName()} points", ct)
        for bone in LONG_BONES:
            points.UnsetNthControlPointPosition(points.AddControlPoint([0, 0, 0], bone.key))
        points.SetFixedNumberOfControlPoints(True)
        return points

    def labels(self, bones: slicer.vtkMRMLSegmentationNode) -> Volume:
        """The segments as values of `Bone`, in the node's own coordinates."""
        return merged_labels(bones, {segment.id: int(bone) for segment, bone in bones_of(segments_of(bones))})

    def training_extra(self, settings: Any) -> str:
        return "sam"

    def summary(self, bones: slicer.vtkMRMLSegmentationNode | None) -> dict[str, Any]:
        """The side, angle, volumes and warnings of a result, as in report.json."""
        return stored_record(bones, "Elbow")

    def derived_nodes(self, bones: slicer.vtkMRMLSegmentationNode) -> list[slicer.vtkMRMLNode]:
        """The latest models, and the angle if there is one."""
        return referenced(bones, DERIVED)

    def _add_models(
        self, bones: slicer.vtkMRMLSegmentationNode, result: Reconstruction, follows: bool
    ) -> slicer.vtkMRMLSegmentationNode:
        scene_of(bones)
        for earlier in self.derived_nodes(bones):
            earlier.SetDisplayVisibility(False)
        bones.RemoveNodeReferenceIDs(DERIVED)
        nodes = [
            add_model(model.mesh, model.bone.key, segment_for(model.bone, result.side).colour, bones)
            for model in result.models
        ]
        if result.flexion:
            nodes.append(angle := add_result("vtkMRMLMarkupsAngleNode", "flexion", bones))
            for point in swap_lps_ras(result.flexion.points):
                angle.AddControlPoint(point)
            angle.SetLocked(True)
        for node in nodes:
            bones.AddNodeReferenceID(DERIVED, node.GetID())
            if not follows:
                node.SetAndObserveTransformNodeID(None)
        record = self.summary(bones) | result.summary()
        warnings = [conflict(result.side, record.get("side_from_dicom", UNKNOWN)), *result.warnings]
        store_record(bones, "Elbow", record | {"warnings": list(filter(None, warnings))})
        return bones


def _true_volume(ct: slicer.vtkMRMLScalarVolumeNode) -> Volume:
    volume = Volume(voxels_of(ct), geometry_of(ct))
    return volume if is_rigidly_placed(ct) else in_world(volume, ct)


def _points(points: slicer.vtkMRMLMarkupsNode, frame: slicer.vtkMRMLNode | None) -> dict[Bone, np.ndarray]:
    """In LPS, in the coordinates of `frame`, or of the world if that is None."""
    count = points.GetNumberOfControlPoints()
    labels = [points.GetNthControlPointLabel(number).casefold() for number in range(count)]
    named = [next((bone for bone in LONG_BONES if bone.key in label), None) for label in labels]
    bones = named if any(named) else [*LONG_BONES, *[None] * count][:count]
    found = {}
    for number, bone in enumerate(bones):
        if points.GetNthControlPointPositionStatus(number) == points.PositionDefined:
            if bone is None or bone in found:
                raise InputError("Place one point in each bone, and label them humerus, ulna and radius.")
            position = list(points.GetNthControlPointPositionWorld(number))
            if frame:
                frame.TransformPointFromWorld(position.copy(), position)
            found[bone] = swap_lps_ras(position)
    return found
