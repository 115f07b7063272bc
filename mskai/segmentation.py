"""Named segments on a voxel grid, organised as Slicer organises them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from mskai.geometry import Geometry

Colour = tuple[float, float, float]
MAX_SEGMENTS = 16  # of a sweep

# Okabe and Ito's colours, which stay distinct with colour-blindness.
PALETTE: tuple[Colour, ...] = (
    (0.90, 0.62, 0.0),
    (0.34, 0.71, 0.91),
    (0.0, 0.62, 0.45),
    (0.80, 0.47, 0.65),
    (0.94, 0.89, 0.26),
    (0.84, 0.37, 0.0),
    (0.0, 0.45, 0.70),
)


@dataclass(frozen=True)
class Segment:
    id: str
    name: str
    colour: Colour
    value: int
    layer: int = 0
    tags: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Segmentation:
    layers: np.ndarray
    """Label values, (layer, slice, row, column). Only segments in different layers can overlap."""
    segments: tuple[Segment, ...]
    geometry: Geometry

    def mask(self, segment: Segment, slices: int | slice | list[int] = slice(None)) -> np.ndarray:
        return self.layers[segment.layer, slices] == segment.value


def numbered_segments(values: list[int]) -> tuple[Segment, ...]:
    """Segments for label values that came without names."""
    return tuple(
        Segment(f"Segment_{value}", f"Label {value}", PALETTE[order % len(PALETTE)], value)
        for order, value in enumerate(values)
    )


def layered(masks: Iterable[tuple[Segment, np.ndarray]], shape: tuple[int, ...], geometry: Geometry) -> Segmentation:
    """Pack masks into as few layers as their overlaps allow. The segments get new layers and values."""
    layers, segments = [np.zeros(shape, np.uint8)], []
    for value, (segment, mask) in enumerate(masks, start=1):
        free = next((index for index, layer in enumerate(layers) if not layer[mask].any()), len(layers))
        if free == len(layers):
            layers.append(np.zeros(shape, np.uint8))
        layers[free][mask] = value
        segments.append(replace(segment, layer=free, value=value))
    return Segmentation(np.stack(layers), tuple(segments), geometry)
