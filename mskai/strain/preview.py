"""One picture that shows both sides, each finding, and the region that it was compared with."""

from collections.abc import Sequence

import numpy as np

from mskai.boxes import mask_of
from mskai.laterality import SIDES
from mskai.preview import sheet, tile
from mskai.segmentation import PALETTE
from mskai.stills import Still
from mskai.strain.result import Comparison


def preview(pictures: Sequence[np.ndarray], result: Comparison) -> np.ndarray:
    tiles = []
    for side, picture in zip(SIDES, pictures, strict=True):
        box = result.echo_boxes[side]
        outlines = [
            (one.box, PALETTE[0]) if one.side == side else (one.reference_box, PALETTE[1]) for one in result.findings
        ]
        masks = [(mask_of(outline, picture.shape[:2])[box], colour) for outline, colour in outlines]
        count = sum(one.side == side for one in result.findings)
        tiles.append(tile(Still.of(picture, box).echo, masks, f"{side}: {count} x {result.label}"))
    return sheet(tiles, columns=2)
