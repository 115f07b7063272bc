"""From a sweep and a few annotated frames to masks on all frames."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from mskai.errors import InputError
from mskai.flexicl.fast import engine
from mskai.flexicl.fast.memory import Memory
from mskai.flexicl.provenance import annotated_frames, stamped
from mskai.flexicl.result import Propagation
from mskai.flexicl.settings import FlexICLSettings
from mskai.flexicl.suggestion import suggest_frame
from mskai.progress import Progress, silent
from mskai.segmentation import MAX_SEGMENTS, Segmentation
from mskai.sweep import Sweep, check_size

LOW_CONFIDENCE = 0.5


def propagate(
    sweep: Sweep,
    masks: Segmentation,
    also_annotated: Iterable[int] = (),
    settings: FlexICLSettings | None = None,
    earlier: Memory | None = None,
    progress: Progress = silent,
) -> Propagation:
    """Predict every frame that the user has not annotated.

    Args:
        sweep: The frames.
        masks: The user's drawings, or an earlier result with the user's corrections. An annotated frame is
            complete: a segment that is not drawn on it is absent from it.
        also_annotated: Frames that are annotations although nothing on them says so, such as empty ones.
        settings: The defaults, if None.
        earlier: The `memory` of an earlier result, to reuse what still holds.
        progress: Receives the stages.
    """
    settings = settings or FlexICLSettings()
    progress("Preparing the frames", 0)
    annotated = sorted({*annotated_frames(masks), *also_annotated})
    _check(sweep, masks, annotated)

    if settings.engine == "vit":
        from mskai.flexicl.vit.engine import predict

        prediction = predict(sweep.frames, masks, annotated, settings, progress)
    else:
        prediction = engine.predict(sweep.frames, masks, annotated, settings, earlier, progress)
    prediction.layers[:, annotated] = masks.layers[:, annotated]
    filled = dataclasses.replace(masks, layers=prediction.layers)

    volumes_ml = None
    if settings.geometry == "volume" or (settings.geometry == "auto" and sweep.is_volume):
        voxel_ml = sweep.geometry.voxel_mm3 / 1000
        volumes_ml = {one.id: float(np.count_nonzero(filled.mask(one)) * voxel_ml) for one in filled.segments}
    return Propagation(
        masks=stamped(filled, set(annotated)),
        annotated=annotated,
        confidence=prediction.confidence,
        suggested_frame=suggest_frame(prediction.confidence, annotated),
        volumes_ml=volumes_ml,
        warnings=_warnings(masks, annotated, prediction.confidence),
        device=prediction.device,
        memory=prediction.memory,
        model=prediction.model,
    )


def _check(sweep: Sweep, masks: Segmentation, annotated: list[int]) -> None:
    check_size(*sweep.frames.shape)
    if masks.layers.shape[1:] != sweep.frames.shape:
        raise InputError(
            f"The masks' size {masks.layers.shape[1:]} differs from the sweep's {sweep.frames.shape}, as frames, "
            "rows and columns. Draw them on this sweep."
        )
    if outside := [frame for frame in annotated if not 0 <= frame < len(sweep.frames)]:
        raise InputError(f"There is no frame {outside[0]}. The frames count from 0 to {len(sweep.frames) - 1}.")
    if len(masks.segments) > MAX_SEGMENTS:
        raise InputError(f"There are {len(masks.segments)} segments. Propagate at most {MAX_SEGMENTS} at a time.")
    drawn = masks.layers[:, annotated]
    if not drawn.any():
        raise InputError("There are no masks to start from: every frame is empty. Draw the structure on one frame.")
    if np.any(np.diff(annotated) == 1) and any(_isolated(drawn.max(axis=(0, 1, axis)) > 0) for axis in (2, 3)):
        raise InputError("The masks were drawn across the frames. Draw them in the view that shows whole frames.")


def _isolated(filled: np.ndarray) -> bool:
    return not (filled[1:] & filled[:-1]).any()


def _warnings(masks: Segmentation, annotated: list[int], confidence: np.ndarray) -> list[str]:
    warnings = []
    drawn = np.array([masks.mask(segment, annotated).any(axis=(1, 2)) for segment in masks.segments])
    for segment, present in zip(masks.segments, drawn, strict=True):
        missing = np.array(annotated)[drawn.any(axis=0) & ~present].tolist()
        if present.any() and missing:
            warnings.append(f"{segment.name} is not drawn on the annotated frames {missing}, so it is absent there.")
    if doubtful := np.count_nonzero(confidence < LOW_CONFIDENCE):
        warnings.append(f"{doubtful} frames have a confidence under {LOW_CONFIDENCE}. Review them.")
    return warnings
