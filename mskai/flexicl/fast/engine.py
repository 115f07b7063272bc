"""The `fast` engine: study the sweep, then fill each gap between annotations from both its ends."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from mskai.flexicl.fast.fusion import Verdict, fuse
from mskai.flexicl.fast.grid import WorkGrid
from mskai.flexicl.fast.memory import Memory
from mskai.flexicl.fast.study import study
from mskai.flexicl.fast.tracking import Footage, follow
from mskai.flexicl.prediction import Prediction
from mskai.flexicl.settings import FlexICLSettings
from mskai.progress import Progress
from mskai.segmentation import Segmentation


def predict(
    frames: np.ndarray,
    masks: Segmentation,
    annotated: list[int],
    settings: FlexICLSettings,
    earlier: Memory | None,
    progress: Progress,
) -> Prediction:
    """Label every frame that is not `annotated`, which is sorted and holds at least one drawn mask."""
    segments = [segment for segment in masks.segments if masks.mask(segment, annotated).any()]
    drawn = np.stack([masks.mask(segment, annotated) for segment in segments], axis=1)
    grid = WorkGrid.fitted_to(frames, drawn)
    work_frames = np.stack([grid.shrink(frame) for frame in frames])
    memory, device = study(
        work_frames, dict(zip(annotated, grid.shrink_masks(drawn), strict=True)), settings, earlier, progress
    )

    verdicts = []
    for appearance, segment_masks in zip(memory.appearance, drawn.swapaxes(0, 1), strict=True):
        shapes = {frame: grid.signed_distance(mask) for frame, mask in zip(annotated, segment_masks, strict=True)}
        verdicts.append(_verdicts(Footage(work_frames, memory.flows, appearance, *_pieces(shapes)), shapes))

    layers, confidence = np.zeros(masks.layers.shape, masks.layers.dtype), np.ones(len(frames))
    for done, answers in enumerate(zip(*verdicts, strict=True)):
        progress("Carrying the masks", done / (len(frames) - len(annotated)))
        frame = answers[0][0]
        best: dict[int, np.ndarray] = {}  # within a layer, the highest score takes the pixel
        for segment, (_, verdict) in zip(segments, answers, strict=True):
            score, to_beat = grid.enlarge(verdict.score), best.get(segment.layer, 0)
            layers[segment.layer, frame][grid.box][score > to_beat] = segment.value
            best[segment.layer] = np.maximum(score, to_beat)
            confidence[frame] = min(confidence[frame], verdict.confidence)
    return Prediction(layers, confidence, device, memory)


def _verdicts(footage: Footage, shapes: dict[int, np.ndarray]) -> Iterator[tuple[int, Verdict]]:
    """A verdict on one segment for each frame that is not annotated."""
    for before, after in pairwise([-1, *shapes, len(footage.frames)]):
        start, stop = (before, after) if before in shapes else (after, before)
        if abs(stop - start) == 1:
            continue
        tracks = [follow(footage, shapes, start, stop)]
        if stop in shapes:
            tracks.append(reversed(list(follow(footage, shapes, stop, start))))
        direction = 1 if stop > start else -1
        for frame, *sightings in zip(range(start + direction, stop, direction), *tracks, strict=True):
            yield frame, fuse(sightings)


def _pieces(shapes: dict[int, np.ndarray]) -> tuple[float, int]:
    """The typical area of a connected piece of the annotated shapes, and the most pieces in one frame."""
    areas = []
    for shape in shapes.values():
        sizes = cv2.connectedComponentsWithStats((shape > 0).astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
        areas.append(sizes[sizes >= sizes.max(initial=0) / 5])  # not the specks that a brush leaves
    every_area = np.concatenate(areas)
    return (float(np.median(every_area)), max(map(len, areas))) if len(every_area) else (1.0, 1)
