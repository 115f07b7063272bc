"""FlexICL on nodes."""

from typing import Any

import slicer

from mskai.flexicl.fast.memory import Memory
from mskai.flexicl.result import Propagation
from mskai.flexicl.settings import FlexICLSettings
from mskai.progress import Progress, silent
from mskai.scene.frames import frames_of
from mskai.scene.logic import Logic
from mskai.scene.results import scene_of, store_record, stored_record
from mskai.scene.sequences import holder_of
from mskai.worker.client import Job


class FlexICLSegmenterLogic(Logic):
    """Throughout, `images` is a volume whose slices are frames, a sequence, or a sequence's proxy node, and
    `segmentation` is to match: a segmentation node, a sequence of them, or that sequence's proxy node."""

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
        return self.start(images, segmentation, settings).wait(progress)

    def start(
        self, images: slicer.vtkMRMLNode, segmentation: slicer.vtkMRMLNode, settings: FlexICLSettings | None = None
    ) -> Job[slicer.vtkMRMLNode]:
        """`propagate` without waiting."""
        frames = frames_of(images)

        def finish(result: Propagation) -> slicer.vtkMRMLNode:
            scene_of(frames.node)
            self._memory = result.memory
            node = frames.add_masks(result.masks, f"{frames.node.GetName()} masks")
            store_record(node, "FlexICL", result.summary() | {"warnings": result.warnings, "device": result.device})
            return node

        arguments = {
            "sweep": frames.sweep(),
            "masks": frames.read_masks(segmentation),
            "also_annotated": self.empty_frames(segmentation),
            "settings": settings,
            "earlier": self._memory,
        }
        return self.worker.submit("mskai.flexicl.method:propagate", arguments, finish)

    def summary(self, segmentation: slicer.vtkMRMLNode) -> dict[str, Any]:
        """The confidences, annotated frames and suggested frame of a result, as in report.json."""
        return stored_record(holder_of(segmentation), "FlexICL")

    def empty_frames(self, segmentation: slicer.vtkMRMLNode) -> list[int]:
        return stored_record(holder_of(segmentation), "EmptyFrames").get("frames", [])

    def mark_empty(self, segmentation: slicer.vtkMRMLNode, frame: int) -> None:
        """Make a frame with nothing drawn on it an annotation, which says that nothing is there."""
        frames = sorted({*self.empty_frames(segmentation), frame})
        store_record(holder_of(segmentation), "EmptyFrames", {"frames": frames})
