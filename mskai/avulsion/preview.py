"""Three pictures that show how an examination went."""

import numpy as np

from mskai.avulsion.result import Examination
from mskai.boxes import mask_of
from mskai.preview import tile
from mskai.segmentation import PALETTE
from mskai.stills import Still


def preview_tiles(frames: np.ndarray, result: Examination, title: str) -> list[np.ndarray]:
    """The worst frame with its bone box and regions to review, its reconstruction, and its errors."""
    frame, box = result.worst_frame, result.echo_box
    outlines = [(result.regions[frame][box], PALETTE[0])]
    if bone := result.bone_boxes[frame]:
        outlines.append((mask_of(np.array(bone), frames.shape[1:3])[box], PALETTE[1]))
    return [
        tile(Still.of(frames[frame], box).echo, outlines, f"{title}: score {result.scores[frame]:.3f}"),
        tile(result.reconstructions[frame][box], [], "reconstruction"),
        tile(result.errors[frame][box], [], "errors"),
    ]
