"""For each series, the slice that drove its score, with the salient region outlined."""

import cv2
import numpy as np

from mskai.bankart.result import Classification
from mskai.mri import Study, hung
from mskai.preview import sheet, tile
from mskai.segmentation import PALETTE


def preview(study: Study, result: Classification) -> np.ndarray:
    tiles = []
    for reading in result.readings:
        volume, saliency = (hung(one, reading.series.view) for one in (study[reading.index][1], reading.saliency))
        index = int(saliency.voxels.max(axis=(1, 2)).argmax())
        first, last = np.rint(
            volume.geometry.to_index(saliency.corners(tuple(slice(0, size) for size in saliency.voxels.shape)))
        ).astype(int)
        plane = volume.voxels[index, first[1] : last[1] + 1, first[2] : last[2] + 1]
        shown = cv2.convertScaleAbs(plane.astype(np.float32), alpha=255 / max(np.percentile(plane, 99.5), 1e-6))
        caption = f"{reading.series.view} {reading.series.weighting}: {reading.probability:.2f}"
        tiles.append(
            tile(shown, [(saliency.voxels[index] > 0.3, PALETTE[0])], caption, np.divide(*volume.geometry.spacing[1:]))
        )
    return sheet(tiles, columns=3)
