"""A sweep in the scene, which is either a volume whose slices are frames or a sequence of images."""

from collections.abc import Collection, Iterator
from typing import Protocol

import numpy as np
import slicer

from mskai.errors import InputError
from mskai.flexicl.provenance import join_frames, split_by_frame
from mskai.progress import Progress, silent, tracked
from mskai.scene.pictures import Pictures
from mskai.scene.results import add_result
from mskai.scene.segmentations import erase_slice, fill_segmentation, mask_of, segments_of
from mskai.scene.sequences import add_in_step, holder_of, items_of, proxy_of, shown_item
from mskai.scene.volumes import geometry_of, transform_between, voxels_of
from mskai.segmentation import Segment, Segmentation, layered
from mskai.sweep import Sweep, has_real_spacing

READING = "Reading the masks"


class Frames(Protocol):
    node: slicer.vtkMRMLNode

    def __len__(self) -> int: ...

    def sweep(self) -> Sweep: ...

    def read_masks(
        self, segmentation: slicer.vtkMRMLNode, progress: Progress = silent, among: Collection[int] | None = None
    ) -> Segmentation:
        """Frames that are not `among` those asked for may be left empty."""

    def erase(self, segmentation: slicer.vtkMRMLNode, frame: int) -> None: ...

    def add_masks(self, masks: Segmentation, name: str, progress: Progress = silent) -> slicer.vtkMRMLNode:
        """Add a segmentation, or a sequence of them, that is in step with the frames."""


def frames_of(images: slicer.vtkMRMLNode) -> Frames:
    """`images` is a volume, a sequence, or the proxy node that shows a sequence."""
    node = holder_of(images)
    return SequenceFrames(node) if node.IsA("vtkMRMLSequenceNode") else VolumeFrames(node)


class VolumeFrames:
    def __init__(self, node: slicer.vtkMRMLVolumeNode) -> None:
        self.node = node

    def __len__(self) -> int:
        return len(voxels_of(self.node))

    def sweep(self) -> Sweep:
        geometry = geometry_of(self.node)
        return Sweep(Pictures(self.node).frames(keep_colour=False), geometry, is_volume=has_real_spacing(geometry))

    def read_masks(
        self, segmentation: slicer.vtkMRMLNode, progress: Progress = silent, among: Collection[int] | None = None
    ) -> Segmentation:
        if not segmentation.IsA("vtkMRMLSegmentationNode"):
            raise InputError(
                f"{segmentation.GetName()} is not a segmentation. Choose one that was drawn on the volume."
            )
        grid = voxels_of(self.node).shape[:3], geometry_of(self.node)
        to_grid = transform_between(segmentation, self.node)
        masks = (
            (segment, mask_of(segmentation, segment.id, *grid, to_grid))
            for segment in tracked(segments_of(segmentation), READING, progress)
        )
        return layered(masks, *grid)

    def erase(self, segmentation: slicer.vtkMRMLNode, frame: int) -> None:
        shape, geometry = voxels_of(self.node).shape[:3], geometry_of(self.node)
        erase_slice(segmentation, frame, shape, geometry, transform_between(self.node, segmentation))

    def add_masks(self, masks: Segmentation, name: str, progress: Progress = silent) -> slicer.vtkMRMLNode:
        node = add_result("vtkMRMLSegmentationNode", name, self.node)
        node.SetReferenceImageGeometryParameterFromVolumeNode(self.node)
        fill_segmentation(node, masks)
        return node


class SequenceFrames:
    def __init__(self, node: slicer.vtkMRMLSequenceNode) -> None:
        self.node = node
        self._images = items_of(node)
        if not self._images or not self._images[0].IsA("vtkMRMLVolumeNode"):
            raise InputError(f"The sequence {node.GetName()} holds no images. Choose the ultrasound sweep.")

    def __len__(self) -> int:
        return len(self._images)

    def sweep(self) -> Sweep:
        if any(len(voxels_of(image)) > 1 for image in self._images):
            raise InputError(f"{self.node.GetName()} is a series of 3D volumes. Clone one volume, and choose that.")
        return Sweep(Pictures(self.node).frames(keep_colour=False), geometry_of(self._images[0]))

    def read_masks(
        self, segmentation: slicer.vtkMRMLNode, progress: Progress = silent, among: Collection[int] | None = None
    ) -> Segmentation:
        shape = (len(self), *voxels_of(self._images[0]).shape[1:3])
        return layered(
            self._masks(holder_of(segmentation), shape, progress, among), shape, geometry_of(self._images[0])
        )

    def erase(self, segmentation: slicer.vtkMRMLNode, frame: int) -> None:
        sequence = holder_of(segmentation)
        shown = proxy_of(sequence) if frame == shown_item(self.node) else None
        for node in filter(None, (sequence.GetDataNodeAtValue(self.node.GetNthIndexValue(frame)), shown)):
            for segment_id in node.GetSegmentation().GetSegmentIDs():
                node.GetSegmentation().ClearSegment(segment_id)

    def add_masks(self, masks: Segmentation, name: str, progress: Progress = silent) -> slicer.vtkMRMLNode:
        # Every frame gets an item with every segment, or Slicer would fill the gaps with copies.
        by_frame = zip(*(split_by_frame(segment, len(self)) for segment in masks.segments), strict=True)

        def items() -> Iterator[slicer.vtkMRMLSegmentationNode]:
            for frame, segments in zip(tracked(range(len(self)), "Adding the masks", progress), by_frame, strict=True):
                item = slicer.vtkMRMLSegmentationNode()
                fill_segmentation(
                    item, Segmentation(masks.layers[:, [frame]], segments, geometry_of(self._images[frame]))
                )
                yield item

        return add_in_step(items(), name, self.node)[0]

    def _masks(
        self, sequence: slicer.vtkMRMLNode, shape: tuple[int, ...], progress: Progress, among: Collection[int] | None
    ) -> Iterator[tuple[Segment, np.ndarray]]:
        if not sequence.IsA("vtkMRMLSequenceNode") or sequence.GetDataNodeClassName() != "vtkMRMLSegmentationNode":
            raise InputError(
                f"{sequence.GetName()} does not follow the frames. Draw the masks in a segmentation sequence."
            )
        proxies = proxy_of(sequence), proxy_of(self.node)
        to_grid = transform_between(*proxies) if all(proxies) else None
        for appearances in self._appearances(sequence):
            mask = np.zeros(shape, bool)
            wanted = {frame: one for frame, one in appearances.items() if among is None or frame in among}
            for frame, (item, segment) in tracked(wanted.items(), READING, progress):
                mask[frame] = mask_of(item, segment.id, (1, *shape[1:]), geometry_of(self._images[frame]), to_grid)[0]
            yield join_frames({frame: one for frame, (_, one) in appearances.items()}, len(self)), mask

    def _appearances(self, sequence: slicer.vtkMRMLNode) -> list[dict[int, tuple[slicer.vtkMRMLNode, Segment]]]:
        """For each structure, its item and segment by frame.

        A segment that was added on each frame anew has one name and many IDs. One that was renamed on one frame
        has one ID and two names. Either is one structure.
        """
        structures: list[dict[int, tuple[slicer.vtkMRMLNode, Segment]]] = []
        by_id: dict[str, int] = {}
        by_name: dict[str, int] = {}
        for number in range(sequence.GetNumberOfDataNodes()):
            item, index = sequence.GetNthDataNode(number), sequence.GetNthIndexValue(number)
            frame = self.node.GetItemNumberFromIndexValue(index, True)
            if frame < 0:
                raise InputError(f"The mask at {index} names no frame of {self.node.GetName()}. Choose its own sweep.")
            for segment in segments_of(item):
                known = by_id.get(segment.id, by_name.get(segment.name))
                if known is None or frame in structures[known]:
                    known = len(structures)
                    structures.append({})
                by_id[segment.id] = by_name[segment.name] = known
                structures[known][frame] = item, segment
        return structures
