"""Optical flow between neighbouring frames, and moving pictures with it.

A flow says, for each pixel of one frame, how far away in another frame its content lies. Flows are smooth, so
they are kept on a grid that is `COARSE` times coarser than the frames, in units of that grid.
"""

import functools

import cv2
import numpy as np

from mskai.progress import Progress, tracked

COARSE = 4


def neighbour_flows(frames: np.ndarray, progress: Progress) -> np.ndarray:
    """Flows as (frame, neighbour, row, column, xy), where neighbour 0 is the previous frame and 1 the next."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    # Speckle decorrelates between frames. Large patches follow the tissue instead of the speckle.
    search.setFinestScale(1)
    search.setPatchSize(12)
    search.setPatchStride(4)
    search.setVariationalRefinementIterations(0)
    flows = np.zeros((len(frames), 2, frames.shape[1] // COARSE, frames.shape[2] // COARSE, 2), np.float16)
    for later in tracked(range(1, len(frames)), "Following the motion", progress):
        pair = [cv2.GaussianBlur(frame, (0, 0), 1.2) for frame in frames[later - 1 : later + 1]]
        for frame, neighbour, (here, there) in ((later - 1, 1, pair), (later, 0, pair[::-1])):
            flow = _coarse(search.calc(here, there, None))
            # In a bone's shadow the flow is noise, so strong edges nearby speak for it.
            edges = _coarse(cv2.magnitude(cv2.Sobel(here, cv2.CV_32F, 1, 0), cv2.Sobel(here, cv2.CV_32F, 0, 1)))
            weight = (edges**4 + 1)[..., None]
            flows[frame, neighbour] = _weighted_blur(flow * weight, weight, sigma=12) / COARSE
    return flows


def flow_to_source(flows: np.ndarray, frame: int, direction: int) -> np.ndarray:
    """The flow from `frame` to the frame before it, for someone who walks the sweep in `direction` (1 or -1)."""
    return flows[frame, 0 if direction > 0 else 1].astype(np.float32)


def warp(picture: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """Fetch each pixel from where `flow` points. The picture may be finer than the flow."""
    rows, columns = picture.shape[:2]
    if rows != len(flow):
        flow = cv2.resize(flow * (rows / len(flow)), (columns, rows))
    positions = pixel_positions(rows, columns) + flow
    return cv2.remap(picture, positions, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def chain(first: np.ndarray, then: np.ndarray) -> np.ndarray:
    """One flow that leads where following `first` and then `then` leads."""
    return first + warp(then, first)


def flow_between_shapes(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """A smooth flow that warps one signed distance map onto another, by demons registration near the outlines."""
    flow = np.zeros((*_coarse(start).shape, 2), np.float32)
    for _ in range(6):
        moved = warp(start, flow)
        slope = np.dstack(np.gradient((moved + end) / 2)[::-1])
        near_outline = np.exp(-((np.minimum(abs(moved), abs(end)) / 2) ** 2)) + 1e-4
        push = (near_outline * np.clip(end - moved, -4, 4))[..., None] * slope
        flow += _weighted_blur(_coarse(push), _coarse(near_outline), sigma=60) / COARSE
    return flow


@functools.lru_cache(maxsize=8)
def pixel_positions(rows: int, columns: int) -> np.ndarray:
    """Each pixel's own (x, y)."""
    return np.dstack(np.meshgrid(np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)))


def _coarse(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, None, fx=1 / COARSE, fy=1 / COARSE, interpolation=cv2.INTER_AREA)


def _weighted_blur(weighted: np.ndarray, weight: np.ndarray, sigma: float) -> np.ndarray:
    """A local weighted mean on the coarse grid, with `sigma` in the frames' pixels."""
    blurred = cv2.GaussianBlur(np.dstack([weighted, weight]), (0, 0), sigma / COARSE)
    return blurred[..., :-1] / blurred[..., -1:]
