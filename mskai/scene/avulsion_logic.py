"""The avulsion method on nodes."""

from pathlib import Path
from typing import Any

import numpy as np
import slicer
from vtk.util.numpy_support import numpy_to_vtk

from mskai.avulsion.result import Examination
from mskai.avulsion.settings import AvulsionSettings, Calibration
from mskai.progress import Progress, silent
from mskai.scene.frames import frames_of
from mskai.scene.logic import Logic
from mskai.scene.overlays import add_frames, show_as_heat
from mskai.scene.pictures import Pictures
from mskai.scene.results import add_result, scene_of, store_record, stored_record
from mskai.scene.sequences import holder_of, proxy_of
from mskai.scene.volumes import geometry_of
from mskai.segmentation import PALETTE, Segment, Segmentation
from mskai.store.cards import Card
from mskai.worker.client import Job

PARTS = ("errors", "reconstruction", "bone", "chart")
REGIONS = Segment("regions", "regions to review", PALETTE[0], value=1)


class UltrasoundAvulsionLogic(Logic):
    method = "avulsion"

    def examine(
        self, images: slicer.vtkMRMLVolumeNode, settings: AvulsionSettings | None = None, progress: Progress = silent
    ) -> slicer.vtkMRMLSegmentationNode:
        """Return a new segmentation of the regions to review. `images` is a still, a volume of frames, or the
        proxy node of a sequence. See `summary` and `part` for the rest of the result."""
        return self.start(images, settings, progress).wait(progress)

    def start(
        self, images: slicer.vtkMRMLVolumeNode, settings: AvulsionSettings | None = None, progress: Progress = silent
    ) -> Job[slicer.vtkMRMLSegmentationNode]:
        arguments = {"frames": Pictures(images).frames(), "settings": settings}
        extra = self.extra_for(settings.model if settings else "")
        return self.submit(
            extra, "mskai.avulsion.method:examine", arguments, lambda result: _add(result, images, progress)
        )

    def start_calibrating(self, normals: Path, model: str, settings: Calibration) -> Job[Card]:
        arguments = {"data": normals, "name": model, "settings": settings}
        return self.submit(self.extra_for(model), "mskai.workflows.avulsion_data:calibrate_folder", arguments, dict)

    def start_adding(
        self,
        images: slicer.vtkMRMLVolumeNode,
        bone: slicer.vtkMRMLMarkupsROINode | None,
        training_set: Path,
        patient: int,
    ) -> Job[str]:
        """Add a normal still to a training set, with the box around its bone if there is one."""
        pictures = Pictures(images)
        boxes = pictures.box_of(bone)[None] if bone else np.empty((0, 4))
        return self.start_saving("avulsion", training_set, picture=pictures.still(), boxes=boxes, patient=patient)

    def training_extra(self, settings: Any) -> str:
        return "yolo" if settings.preset == "paper" else "avulsion"

    def summary(self, regions: slicer.vtkMRMLSegmentationNode | None) -> dict[str, Any]:
        """The score, the verdict or why there is none, and the warnings, as in report.json."""
        return stored_record(regions and holder_of(regions), "Avulsion")

    def part(self, regions: slicer.vtkMRMLSegmentationNode | None, name: str) -> slicer.vtkMRMLNode | None:
        """One of `PARTS`. The bone's box is that of the worst frame, and only a sweep has a chart."""
        return regions and regions.GetNodeReference(f"MSKAI.{name}")


def _add(result: Examination, images: slicer.vtkMRMLVolumeNode, progress: Progress) -> slicer.vtkMRMLSegmentationNode:
    scene_of(images)
    name, masks = (
        holder_of(images).GetName(),
        Segmentation(result.regions.view(np.uint8)[None], (REGIONS,), geometry_of(images)),
    )
    holder = frames_of(images).add_masks(masks, f"{name} regions", progress)
    store_record(holder, "Avulsion", result.summary() | {"device": result.device})
    parts = {
        "errors": add_frames(result.errors, f"{name} errors", images, progress),
        "reconstruction": add_frames(result.reconstructions, f"{name} reconstruction", images, progress),
    }
    show_as_heat(parts["errors"], 255)
    if box := result.bone_boxes[result.worst_frame]:
        frame = result.worst_frame if holder_of(images) is images else 0
        parts["bone"] = Pictures(images).add_roi(np.array(box), "bone", PALETTE[1], frame)
    if len(result.scores) > 1:
        parts["chart"] = _chart(result.scores, images)
    regions = proxy_of(holder) or holder
    regions.GetDisplayNode().SetVisibility2DFill(False)
    for role, node in parts.items():
        regions.SetNodeReferenceID(f"MSKAI.{role}", node.GetID())
    return regions


def _chart(scores: list[float], images: slicer.vtkMRMLVolumeNode) -> slicer.vtkMRMLPlotChartNode:
    table, series, chart = (
        add_result(f"vtkMRML{kind}Node", "Score by frame", images) for kind in ("Table", "PlotSeries", "PlotChart")
    )
    for title, values in (("frame", range(len(scores))), ("score", scores)):
        column = numpy_to_vtk(np.array(values, float), deep=True)
        column.SetName(title)
        table.AddColumn(column)
    series.SetAndObserveTableNodeID(table.GetID())
    series.SetPlotType(series.PlotTypeScatter)
    series.SetXColumnName("frame")
    series.SetYColumnName("score")
    chart.AddAndObservePlotSeriesNodeID(series.GetID())
    chart.SetXAxisTitle("frame")
    chart.SetYAxisTitle("score")
    chart.SetLegendVisibility(False)
    return chart
