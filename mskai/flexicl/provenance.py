"""Telling the user's frames from predicted ones, also after a result was saved, edited and loaded again.

Each segment of a result carries a tag with one word for each frame: the checksum of the predicted mask, or "-" on
a frame of the user's. A mask that does not match its checksum was corrected, and so became an annotation.
"""

import dataclasses
import zlib
from collections.abc import Collection, Iterable

import numpy as np

from mskai.segmentation import Segment, Segmentation

TAG = "MSKAI.Predicted"
USERS = "-"
UNTOUCHED = "?"  # nothing was predicted here, so whatever is there was drawn


def stamped(masks: Segmentation, annotated: Collection[int]) -> Segmentation:
    """`masks` with every frame but the `annotated` ones marked as predicted."""
    frames = range(masks.layers.shape[1])
    segments = (
        _tagged(segment, (USERS if frame in annotated else _checksum(masks.mask(segment, frame)) for frame in frames))
        for segment in masks.segments
    )
    return dataclasses.replace(masks, segments=tuple(segments))


def marked_as_users(masks: Segmentation, frames: Collection[int]) -> Segmentation:
    """`masks` with these frames marked as annotations too, which is how an empty one is saved."""
    segments = (
        _tagged(
            one, (USERS if frame in frames else word for frame, word in enumerate(_words(one, masks.layers.shape[1])))
        )
        for one in masks.segments
    )
    return dataclasses.replace(masks, segments=tuple(segments))


def annotated_frames(masks: Segmentation) -> list[int]:
    """The frames on which the user drew, corrected or erased something."""
    frames = set()
    for segment in masks.segments:
        for frame, word in enumerate(_words(segment, masks.layers.shape[1])):
            mask = masks.mask(segment, frame)
            if mask.any() if word == UNTOUCHED else word != _checksum(mask):
                frames.add(frame)
    return sorted(frames)


def split_by_frame(segment: Segment, frames: int) -> list[Segment]:
    """A copy of the segment for each frame, as a sequence needs, that carries this frame's word."""
    return [_tagged(segment, [word]) for word in _words(segment, frames)]


def join_frames(by_frame: dict[int, Segment], frames: int) -> Segment:
    """The reverse of `split_by_frame`. Frames may lack the segment."""
    words = (_words(by_frame[frame], 1)[0] if frame in by_frame else UNTOUCHED for frame in range(frames))
    return _tagged(next(iter(by_frame.values())), words)


def _words(segment: Segment, frames: int) -> list[str]:
    words = segment.tags.get(TAG, "").split()
    return words if len(words) == frames else [UNTOUCHED] * frames


def _tagged(segment: Segment, words: Iterable[str]) -> Segment:
    return dataclasses.replace(segment, tags=segment.tags | {TAG: " ".join(words)})


def _checksum(mask: np.ndarray) -> str:
    return f"{zlib.crc32(np.packbits(mask).data):x}"
