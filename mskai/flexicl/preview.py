"""One picture that shows how a propagation went."""

import numpy as np

from mskai.flexicl.result import Propagation
from mskai.geometry import bounding_box
from mskai.preview import sheet, tile
from mskai.scan_area import scan_area
from mskai.sweep import Sweep


def preview(sweep: Sweep, result: Propagation) -> np.ndarray:
    """Frames from all along the sweep, with an annotated one, the suggested one and the least confident one."""
    shown = {*np.linspace(0, len(sweep.frames) - 1, 9).astype(int).tolist(), int(result.confidence.argmin())}
    shown |= {result.annotated[0], result.suggested_frame or 0}
    area = scan_area(sweep.frames)  # all else is blanked, because names are burned in there
    visible = area | result.masks.layers[:, sorted(shown)].any(axis=(0, 1))
    box = bounding_box(visible, 2)
    tiles = []
    for frame in sorted(shown):
        state = "annotated" if frame in result.annotated else f"confidence {result.confidence[frame]:.2f}"
        advice = ", annotate next" if frame == result.suggested_frame else ""
        masks = [(result.masks.mask(segment, frame)[box], segment.colour) for segment in result.masks.segments]
        tiles.append(tile((sweep.frames[frame] * area)[box], masks, f"{frame}: {state}{advice}"))
    return sheet(tiles, columns=4)
