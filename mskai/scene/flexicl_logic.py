"""FlexICL on nodes."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import slicer

from mskai.flexicl.fast.memory import Memory
from mskai.flexicl.labelled import LabelledSweep
from mskai.flexicl.provenance import annotated_frames
from mskai.flexicl.result import Propagation
from mskai.flexicl.settings import FlexICLSettings
from mskai.io.output import OutputFolder
from mskai.progress import Progress, silent
from mskai.scene.frames import frames_of
from mskai.scene.logic import Logic
from mskai.scene.results import scene_of, store_record, stored_record
from mskai.scene.segmentations import segments_of
from mskai.scene.sequences import holder_of
from mskai.segmentation import PALETTE, Segment, Segmentation
from mskai.worker.client import Job


class FlexICLSegmenterLogic(Logic):
    """Throughout, `images` is a volume whose slices are frames, a sequence, or a sequence's proxy node, and
    `segmentation` is to match: a segmentation node, a sequence of them, or that sequence's proxy node."""

    method = "flexicl"
    _memory: Memory | None = None

    def propagate(
        self,
        images: slicer.vtkMRMLNode,
        segmentation: slicer.vtkMRMLNode,
        settings: FlexICLSettings | None = None,
        progress: Progress = silent,
    ) -> slicer.vtkMRMLNode:
        """Return a new segmentation, or sequence of them, with masks on all frames. The inputs stay as they are.

        To correct a frame, edit it in the result and pass the result as `segmentation`.
        """
        return self.start(images, segmentation, settings, progress).wait(progress)

    def start(
        self,
        images: slicer.vtkMRMLNode,
        segmentation: slicer.vtkMRMLNode,
        settings: FlexICLSettings | None = None,
        progress: Progress = silent,
    ) -> Job[slicer.vtkMRMLNode]:
        """`propagate` without waiting. `progress` follows only the work on the nodes."""
        frames = frames_of(images)

        def finish(result: Propagation) -> slicer.vtkMRMLNode:
            scene_of(frames.node)
            self._memory = result.memory
            node = frames.add_masks(result.masks, f"{frames.node.GetName()} masks", progress)
            store_record(node, "FlexICL", result.summary() | {"warnings": result.warnings, "device": result.device})
            return node

        arguments = {
            "sweep": frames.sweep(),
            "masks": frames.read_masks(segmentation, progress),
            "also_annotated": self.empty_frames(segmentation),
            "settings": settings,
            "earlier": self._memory,
        }
        extra = "vit" if settings and settings.engine == "vit" else "flexicl"
        return self.submit(extra, "mskai.flexicl.method:propagate", arguments, finish)

    def export(
        self,
        images: slicer.vtkMRMLNode,
        segmentation: slicer.vtkMRMLNode,
        output: OutputFolder,
        as_pictures: bool = False,
        progress: Progress = silent,
    ) -> Path:
        """Write masks.seg.nrrd, or one PNG for each frame, and a report that says which frames are the user's."""
        return self.start_export(images, segmentation, output, as_pictures, progress).wait(progress)

    def start_export(
        self,
        images: slicer.vtkMRMLNode,
        segmentation: slicer.vtkMRMLNode,
        output: OutputFolder,
        as_pictures: bool = False,
        progress: Progress = silent,
    ) -> Job[Path]:
        arguments = {
            "masks": frames_of(images).read_masks(segmentation, progress),
            "empty": self.empty_frames(segmentation),
            "output": output,
            "as_pictures": as_pictures,
        }
        return self.submit(
            "flexicl", "mskai.workflows.flexicl:export_masks", arguments, Path, output.discard_unfinished
        )

    def start_adding(
        self,
        images: slicer.vtkMRMLNode,
        segmentation: slicer.vtkMRMLNode,
        training_set: Path,
        patient: int,
        progress: Progress = silent,
    ) -> Job[str]:
        """Add the sweep to a training set, with the user's masks and none of the predicted ones."""
        frames = frames_of(images)
        masks = frames.read_masks(segmentation, progress)
        annotated = sorted({*annotated_frames(masks), *self.empty_frames(segmentation)})
        return self.start_saving(
            "flexicl", training_set, case=LabelledSweep(frames.sweep(), masks, annotated, str(patient))
        )

    def new_masks(self, images: slicer.vtkMRMLNode, structure: str, progress: Progress = silent) -> slicer.vtkMRMLNode:
        """Empty masks to draw on, with one segment."""
        frames = frames_of(images)
        sweep, segment = frames.sweep(), Segment("Segment_1", structure, PALETTE[0], value=1)
        masks = Segmentation(np.zeros((1, *sweep.frames.shape), np.uint8), (segment,), sweep.geometry)
        return frames.add_masks(masks, f"{frames.node.GetName()} annotations", progress)

    def share_segments(self, shown: slicer.vtkMRMLSegmentationNode) -> None:
        """Give every frame of a sequence the segments that were added or renamed on the frame on show."""
        if (sequence := holder_of(shown)) is shown:
            return
        segments = segments_of(shown)
        for number in range(sequence.GetNumberOfDataNodes()):
            item = sequence.GetNthDataNode(number).GetSegmentation()
            for segment in segments:
                own = item.GetSegment(segment.id) or item.GetSegment(item.AddEmptySegment(segment.id))
                own.SetName(segment.name)
                own.SetColor(segment.colour)

    def annotated_frames(
        self,
        images: slicer.vtkMRMLNode,
        segmentation: slicer.vtkMRMLNode,
        among: Collection[int] | None = None,
        progress: Progress = silent,
    ) -> list[int]:
        """The frames that the user has drawn on, corrected or marked as empty."""
        drawn = annotated_frames(frames_of(images).read_masks(segmentation, progress, among))
        return sorted(frame for frame in {*drawn, *self.empty_frames(segmentation)} if among is None or frame in among)

    def training_extra(self, settings: Any) -> str:
        return "vit"

    def summary(self, segmentation: slicer.vtkMRMLNode) -> dict[str, Any]:
        """The confidences, annotated frames and suggested frame of a result, as in report.json."""
        return stored_record(holder_of(segmentation), "FlexICL")

    def is_masks(self, segmentation: slicer.vtkMRMLNode) -> bool:
        """False for another module's result on the same images."""
        return not stored_record(holder_of(segmentation), "Avulsion")

    def empty_frames(self, segmentation: slicer.vtkMRMLNode) -> list[int]:
        return stored_record(holder_of(segmentation), "EmptyFrames").get("frames", [])

    def mark_empty(self, images: slicer.vtkMRMLNode, segmentation: slicer.vtkMRMLNode, frame: int) -> None:
        """Erase a frame, and make it an annotation which says that nothing is there."""
        frames_of(images).erase(segmentation, frame)
        frames = sorted({*self.empty_frames(segmentation), frame})
        store_record(holder_of(segmentation), "EmptyFrames", {"frames": frames})
