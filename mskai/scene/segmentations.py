"""Segmentation nodes as `Segmentation`s, and back."""

import numpy as np
import slicer
import vtk

from mskai.errors import InputError
from mskai.flexicl import provenance
from mskai.geometry import Geometry, Volume, bounding_box
from mskai.scene.volumes import array_of, fill_image, vtk_matrix
from mskai.segmentation import Segment, Segmentation

LABELMAP = "Binary labelmap"
KEPT_TAGS = ("TerminologyEntry", provenance.TAG)  # Python cannot list a segment's tags


def segments_of(node: slicer.vtkMRMLSegmentationNode) -> list[Segment]:
    segments: list[Segment] = []
    for segment_id in node.GetSegmentation().GetSegmentIDs():
        segment = node.GetSegmentation().GetSegment(segment_id)
        tags = {key: _tag(segment, key) for key in KEPT_TAGS if segment.HasTag(key)}
        segments.append(Segment(segment_id, segment.GetName(), segment.GetColor(), len(segments) + 1, tags=tags))
    return segments


def mask_of(
    node: slicer.vtkMRMLSegmentationNode,
    segment_id: str,
    shape: tuple[int, ...],
    geometry: Geometry,
    to_grid: vtk.vtkAbstractTransform | None = None,
) -> np.ndarray:
    """A segment on an image's grid. `to_grid` leads from the node's coordinates to the image's."""
    mask = np.zeros(shape, bool)
    stored, resampled = slicer.vtkOrientedImageData(), slicer.vtkOrientedImageData()
    if not node.GetSegmentation().ContainsRepresentation(LABELMAP):
        node.CreateBinaryLabelmapRepresentation()
    node.GetBinaryLabelmapRepresentation(segment_id, stored)
    resample = slicer.vtkOrientedImageDataResample.ResampleOrientedImageToReferenceOrientedImage
    if stored.IsEmpty() or not resample(stored, _grid(shape, geometry), resampled, False, False, to_grid):
        return mask
    if not resampled.IsEmpty():
        box = tuple(slice(first, last + 1) for first, last in np.reshape(resampled.GetExtent(), (3, 2))[::-1])
        mask[box] = array_of(resampled) > 0
    return mask


def merged_labels(node: slicer.vtkMRMLSegmentationNode, values: dict[str, int]) -> Volume:
    """The segments with these IDs as one label map, later ones over earlier ones, cropped to hold just them."""
    node.CreateBinaryLabelmapRepresentation()
    segmentation, converter = node.GetSegmentation(), slicer.vtkSegmentationConverter
    merged, ids, numbers = slicer.vtkOrientedImageData(), vtk.vtkStringArray(), vtk.vtkIntArray()
    for segment_id, value in values.items():
        ids.InsertNextValue(segment_id)
        numbers.InsertNextValue(value)
    node.GenerateMergedLabelmapForAllSegments(merged, segmentation.EXTENT_UNION_OF_SEGMENTS, None, ids, numbers)
    if merged.IsEmpty():
        raise InputError(f"Every segment of {node.GetName()} is empty.")
    matrix, scan = vtk.vtkMatrix4x4(), slicer.vtkOrientedImageData()
    merged.GetImageToWorldMatrix(matrix)
    reference = segmentation.GetConversionParameter(converter.GetReferenceImageGeometryParameterName())
    converter.DeserializeImageGeometry(reference, scan, False)
    extent = np.reshape(merged.GetExtent(), (3, 2))[::-1]
    # A margin wherever the scan goes on, so that only what the scan cuts off gets a flat cap.
    margin = (extent != np.reshape(scan.GetExtent(), (3, 2))[::-1]).astype(int)
    geometry = Geometry.from_ras(np.reshape(matrix.GetData(), (4, 4)))
    corner = geometry.to_patient(extent[:, 0] - margin[:, 0])
    return Volume(np.pad(array_of(merged).astype(np.uint8), margin), Geometry(geometry.steps, corner))


def erase_slice(
    node: slicer.vtkMRMLSegmentationNode,
    index: int,
    shape: tuple[int, ...],
    geometry: Geometry,
    to_node: vtk.vtkAbstractTransform | None,
) -> None:
    """Clear one slice of an image's grid in every segment."""
    blank, logic = _grid(shape, geometry), slicer.vtkSlicerSegmentationsModuleLogic
    fill_image(blank, np.zeros((1, *shape[1:]), np.uint8), (index, 0, 0))
    if to_node:
        slicer.vtkOrientedImageDataResample.TransformOrientedImage(blank, to_node)
    for segment_id in node.GetSegmentation().GetSegmentIDs():
        logic.SetBinaryLabelmapToSegment(blank, node, segment_id, logic.MODE_MERGE_MIN, blank.GetExtent())


def fill_segmentation(node: slicer.vtkMRMLSegmentationNode, masks: Segmentation) -> None:
    """Add the segments, with their IDs, to a node that has none."""
    shape = masks.layers.shape[1:]
    converter = slicer.vtkSegmentationConverter
    reference = converter.SerializeImageGeometry(_grid(shape, masks.geometry))
    node.GetSegmentation().SetConversionParameter(converter.GetReferenceImageGeometryParameterName(), reference)
    labelmaps = []
    for layer in masks.layers:
        box = bounding_box(layer) if layer.any() else (slice(0, 1),) * 3
        labelmaps.append(_grid(shape, masks.geometry))
        fill_image(labelmaps[-1], layer[box], tuple(part.start for part in box))
    for segment in masks.segments:
        added = slicer.vtkSegment()
        added.SetName(segment.name)
        added.SetColor(segment.colour)
        added.SetLabelValue(segment.value)
        for key, value in segment.tags.items():
            added.SetTag(key, value)
        added.AddRepresentation(LABELMAP, labelmaps[segment.layer])
        node.GetSegmentation().AddSegment(added, segment.id)


def _grid(shape: tuple[int, ...], geometry: Geometry) -> slicer.vtkOrientedImageData:
    grid = slicer.vtkOrientedImageData()
    grid.SetExtent([end for size in reversed(shape) for end in (0, size - 1)])
    grid.SetImageToWorldMatrix(vtk_matrix(geometry.ijk_to_ras))
    return grid


def _tag(segment: slicer.vtkSegment, key: str) -> str:
    value = vtk.reference("")
    segment.GetTag(key, value)
    return str(value)
