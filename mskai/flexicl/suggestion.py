"""Which frame is most worth annotating next."""

from itertools import pairwise

import numpy as np

MAX_CANDIDATES = 64  # in one gap, so that a long gap costs linear time


def suggest_frame(confidence: np.ndarray, annotated: list[int]) -> int | None:
    """The frame whose annotation is expected to remove the most error, or None if all are annotated.

    The least confident frame is often an outlier that helps no other. An annotation also helps each neighbour,
    by as much as it is nearer to that neighbour than the present annotations are.
    """
    gains: dict[int, float] = {}
    for before, after in pairwise([-1, *annotated, len(confidence)]):
        gap = np.arange(before + 1, after)
        if not len(gap):
            continue
        distance = np.min([abs(gap - end) for end in (before, after) if 0 <= end < len(confidence)], axis=0)
        for candidate in gap[:: 1 + len(gap) // MAX_CANDIDATES]:
            helped = np.maximum(1 - abs(gap - candidate) / distance, 0)
            gains[int(candidate)] = float(helped @ (1 - confidence[gap]))
    return max(gains, key=lambda frame: gains[frame], default=None)
