"""Contact sheets of pictures with their segments outlined."""

from collections.abc import Iterable

import cv2
import numpy as np

from mskai import NOTICE
from mskai.segmentation import Colour

TILE = 320
CAPTION = 22


def tile(
    picture: np.ndarray, masks: Iterable[tuple[np.ndarray, Colour]], caption: str, aspect: float = 1.0
) -> np.ndarray:
    """An 8-bit grey picture as an RGB tile. `aspect` is a pixel's height over its width."""
    height, width = picture.shape[0] * aspect, picture.shape[1]
    size = [max(round(side * TILE / max(height, width)), 1) for side in (width, height)]
    shown = cv2.cvtColor(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)
    for mask, colour in masks:
        inside = (cv2.resize(mask.astype(np.float32), size) > 0.4).astype(np.uint8)
        outlines, _ = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        cv2.drawContours(shown, outlines, -1, [255 * channel for channel in colour], 1, cv2.LINE_AA)
    spare = TILE + 4 - size[0]
    return np.vstack([_text(caption, TILE + 4), np.pad(shown, ((0, 4), (spare // 2, spare - spare // 2), (0, 0)))])


def sheet(tiles: list[np.ndarray], columns: int) -> np.ndarray:
    height = max(len(one) for one in tiles)
    cells = [np.pad(one, ((0, height - len(one)), (0, 0), (0, 0))) for one in tiles]
    cells += [np.zeros_like(cells[0])] * (-len(cells) % columns)
    grid = np.vstack([np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)])
    return np.vstack([grid, _text(NOTICE, grid.shape[1])])


def _text(text: str, width: int) -> np.ndarray:
    line = np.zeros((CAPTION, width, 3), np.uint8)
    cv2.putText(line, text, (4, CAPTION - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (230, 230, 230), 1, cv2.LINE_AA)
    return line
