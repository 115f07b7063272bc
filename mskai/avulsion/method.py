"""From a still or a sweep to error maps, scores and regions to review."""

import cv2
import numpy as np

from mskai.avulsion.model import load_model
from mskai.avulsion.result import Examination
from mskai.avulsion.settings import AvulsionSettings
from mskai.avulsion.verdict import ABOVE, WITHIN, why_no_verdict
from mskai.boxes import rescaled
from mskai.progress import Progress, silent, tracked
from mskai.stills import stills_of

SMALLEST_REGION = 0.0003  # of the picture


def examine(frames: np.ndarray, settings: AvulsionSettings | None = None, progress: Progress = silent) -> Examination:
    """`frames` are 8-bit grey or RGB, as the scanner saved them. A still is one frame."""
    settings, stills = settings or AvulsionSettings(), stills_of(frames)
    model, source, device = load_model(settings.model, settings.device, progress)
    threshold = source.card["thresholds"]["region"]
    errors, reconstructions, regions = np.zeros((3, *frames.shape[:3]), np.uint8)
    scores, boxes, with_bone, with_doppler = [], [], 0, 0
    for frame, still in zip(tracked(range(len(frames)), "Examining", progress), stills, strict=True):
        look = model.look(still.echo)
        errors[frame] = still.on_saved(cv2.convertScaleAbs(look.errors, alpha=255 / (2 * threshold)))
        reconstructions[frame] = still.on_saved(cv2.convertScaleAbs(look.reconstruction, alpha=255))
        regions[frame] = still.on_saved(_without_specks(look.counted(settings.region) > threshold)) > 127
        scores.append(look.score(settings.region))
        box = None if look.box is None else rescaled(look.box, look.errors.shape, still.echo.shape) + still.corner
        boxes.append(None if box is None else box.round(1).tolist())
        with_bone, with_doppler = with_bone + look.shows_bone, with_doppler + still.has_doppler

    flaws = {
        "No bone was found in the picture, so its score says little.": with_bone <= len(frames) // 10,
        "There is a Doppler overlay, which hides the echoes beneath it.": with_doppler > 0,
    }
    warnings = [flaw for flaw, applies in flaws.items() if applies]
    reason = why_no_verdict(source.card, settings, len(frames)) or next(iter(warnings), None)
    return Examination(
        errors=errors,
        full_scale=2 * threshold,
        reconstructions=reconstructions,
        regions=regions.view(bool),
        scores=scores,
        bone_boxes=boxes,
        echo_box=still.box,
        verdict=None if reason else ABOVE if max(scores) > source.card["thresholds"]["score"] else WITHIN,
        no_verdict_because=reason,
        warnings=warnings,
        device=device,
        model=source.description,
    )


def _without_specks(mask: np.ndarray) -> np.ndarray:
    _, patches, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return (mask & (stats[:, cv2.CC_STAT_AREA] >= SMALLEST_REGION * mask.size)[patches]) * np.uint8(255)
