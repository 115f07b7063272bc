"""From the pictures of the two sides to findings."""

from collections.abc import Sequence

import numpy as np

from mskai.boxes import clipped
from mskai.device import choose_device
from mskai.laterality import SIDES, UNKNOWN
from mskai.progress import Progress, silent
from mskai.stills import Still
from mskai.store.models import resolve_model
from mskai.strain.alignment import line_up
from mskai.strain.model import loaded
from mskai.strain.result import TO_REVIEW, Comparison, Finding
from mskai.strain.settings import StrainSettings
from mskai.strain.sides import both_sides

BUNDLED = "muscle"
MUCH_DARKER = 0.7


def compare(
    left: np.ndarray,
    right: np.ndarray | None = None,
    settings: StrainSettings | None = None,
    mm_per_pixel: Sequence[float | None] = (None, None),
    progress: Progress = silent,
) -> Comparison:
    """The pictures are 8-bit grey or RGB, as the scanner saved them. Without `right`, `left` is a split screen."""
    settings = settings or StrainSettings()
    progress("Lining up the sides", 0)
    stills = both_sides(left, right, settings.first_half)
    *views, orientation, is_clear = line_up(stills[0].echo, stills[1].echo, settings.orientation)
    source, device = resolve_model(settings.model or BUNDLED, "strain", progress), choose_device(settings.device)
    progress("Comparing", 0)
    candidates, sides = [], loaded(source, device.name).find(views, settings.decision, source.card["thresholds"])
    for number, (side, found) in enumerate(zip(SIDES, sides, strict=True)):
        own, other = stills[number], stills[1 - number]
        boxes, references = found.boxes + own.corner, clipped(found.references, other.echo.shape) + other.corner
        rows = zip(boxes, references, found.confidences.tolist(), found.stages, found.accepted.tolist(), strict=True)
        candidates += [Finding(side, *row, mm_per_pixel[number]) for row in rows]

    listed = [one for one in candidates if settings.painful_side in (UNKNOWN, one.side)]
    warnings = _warnings(stills)
    if unlisted := sum(one.accepted for one in candidates if one not in listed):
        warnings.append(f"The side without pain has {unlisted} finding(s), which are not listed.")
    if settings.orientation == "auto" and not is_clear:
        warnings.append("The pictures do not show whether they are mirror images. Set the orientation if you know it.")
    return Comparison(
        candidates=sorted(listed, key=lambda one: -one.confidence),
        label="strain" if source.card["training_data"]["lesions"] == "real" else TO_REVIEW,
        orientation=orientation,
        echo_boxes={side: still.box for side, still in zip(SIDES, stills, strict=True)},
        warnings=warnings,
        device=str(device),
        model=source.description,
    )


def _warnings(stills: Sequence[Still]) -> list[str]:
    warnings = []
    for side, own, other in zip(SIDES, stills, reversed(stills), strict=True):
        if own.has_doppler:
            warnings.append(f"The {side} side has a Doppler overlay, which hides the echoes beneath it.")
        if own.echo.mean() < MUCH_DARKER * other.echo.mean():
            warnings.append(f"The whole {side} side is darker, which suggests probe tilt or gain rather than a tear.")
    return warnings
