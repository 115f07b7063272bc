"""Carrying one annotated shape from frame to frame, and finding it again when motion loses it."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from mskai.flexicl.fast.grid import signed_distance
from mskai.flexicl.fast.motion import chain, flow_between_shapes, flow_to_source, warp

JUMP = 0.3  # a mismatch in one step above which the flow is not believed
STALE = 1.0  # the doubt above which a carried shape gives way to one that the network sees
DOUBT_WHEN_LOST = 0.5


@dataclass(frozen=True)
class Footage:
    """What the tracker knows about one segment over the whole sweep, on the work grid."""

    frames: np.ndarray
    flows: np.ndarray
    appearance: np.ndarray
    typical_area: float
    """Of one connected piece of the segment, in the annotations."""
    most_pieces: int


@dataclass(frozen=True)
class Sighting:
    """One annotation's account of another frame."""

    shape: np.ndarray
    """The signed distance to the carried shape."""
    seen: np.ndarray
    """The network's probabilities, without what the annotation showed to be false."""
    doubt: float
    """How much the picture around the shape has changed on the way, beyond what motion explains."""


def follow(footage: Footage, shapes: dict[int, np.ndarray], start: int, stop: int) -> Iterator[Sighting]:
    """Carry the shape annotated at `start` to each frame on the way to `stop`, which may be annotated too."""
    direction = 1 if stop > start else -1
    anchor = shape = shapes[start]
    drift = _drift(footage, shapes, start, stop)
    seen = footage.appearance[start] / np.float32(255)
    # The network may not have learnt this annotation. Its misses must not end the track, nor its false finds
    # come back in the next frame.
    network_knows = not (shape > 0).any() or _support(shape, seen) > 0.5
    false_finds = cv2.dilate(seen * (shape < -3), np.ones((7, 7), np.uint8))
    to_start = to_anchor = np.zeros(footage.flows.shape[2:], np.float32)
    doubt = doubt_at_anchor = 0.0

    for frame in range(start + direction, stop, direction):
        step = flow_to_source(footage.flows, frame, direction)
        to_start, to_anchor = chain(step, to_start), chain(step, to_anchor)
        # Drift builds up gradually, so each frame takes back its share of what is known to be there at `stop`.
        shape = warp(anchor, chain(to_anchor, drift * ((frame - start) / (stop - start))))
        mismatch = _mismatch(footage.frames[frame], warp(footage.frames[frame - direction], step), shape)
        doubt += mismatch
        seen = footage.appearance[frame] / np.float32(255) * (1 - warp(false_finds, to_start))

        support = _support(shape, seen)
        gone = network_knows and support < 0.05
        if gone or (support < 0.8 and (mismatch > JUMP or doubt - doubt_at_anchor > STALE)):
            found = _best_pieces(footage, seen, shape)
            if found.any() or (gone and (shape > 0).any()):
                anchor = shape = signed_distance(found)
                to_anchor, drift = np.zeros_like(step), np.zeros_like(step)
                doubt = doubt_at_anchor = doubt + DOUBT_WHEN_LOST
        yield Sighting(shape, seen, doubt)


def _drift(footage: Footage, shapes: dict[int, np.ndarray], start: int, stop: int) -> np.ndarray:
    """The flow that would bend the shape at `start` so that motion carries it onto the one at `stop`."""
    to_stop = np.zeros(footage.flows.shape[2:], np.float32)
    if stop not in shapes:
        return to_stop
    backwards = -1 if stop > start else 1
    for frame in range(stop + backwards, start + backwards, backwards):
        to_stop = chain(flow_to_source(footage.flows, frame, backwards), to_stop)
    carried_back = warp(shapes[stop], to_stop)
    if not ((shapes[start] > 0) & (carried_back > -8)).any():  # too far apart for drift: the track was lost
        return np.zeros_like(to_stop)
    return flow_between_shapes(shapes[start], carried_back)


def _mismatch(frame: np.ndarray, predicted: np.ndarray, shape: np.ndarray) -> float:
    """One minus the correlation of two pictures along a shape's outline, or everywhere if there is no shape."""
    band = np.abs(shape) < 6
    first, second = (picture[band] if band.any() else picture[::4, ::4].ravel() for picture in (frame, predicted))
    first, second = first - first.mean(dtype=np.float32), second - second.mean(dtype=np.float32)
    floor = len(first)  # one grey level of noise, so that two flat pictures agree
    return float(1 - ((first * second).sum() + floor) / (np.sqrt((first**2).sum() * (second**2).sum()) + floor))


def _support(shape: np.ndarray, seen: np.ndarray) -> float:
    """How much the network sees on or beside a shape, as a share of the shape's area."""
    area = np.count_nonzero(shape > 0)
    return float(seen[shape > -3].sum() / area) if area else 0.0


def _best_pieces(footage: Footage, seen: np.ndarray, last_shape: np.ndarray) -> np.ndarray:
    """The patches of `seen` that are most like the annotated structure. There may be none."""
    count, patches, stats, _ = cv2.connectedComponentsWithStats((seen > 0.5).astype(np.uint8))
    size = stats[:, cv2.CC_STAT_AREA] / footage.typical_area
    certainty = np.bincount(patches.ravel(), seen.ravel(), count) / np.maximum(stats[:, cv2.CC_STAT_AREA], 1)
    overlaps = np.bincount(patches[last_shape > 0], minlength=count) > 0
    # A structure that enters the picture is still small.
    at_side = np.bincount(patches[:, [0, -1]].ravel(), minlength=count) > 0
    credible = (certainty > 0.75) & (size > np.where(overlaps | at_side, 0.1, 0.3))
    merit = credible * certainty * (np.minimum(size, 1) + 0.25 * overlaps)
    best = np.argsort(-merit)[: footage.most_pieces]
    return np.isin(patches, best[merit[best] > 0])
