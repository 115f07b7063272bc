"""The paper's prompt boxes, and the crops that hold them."""

from dataclasses import dataclass

import numpy as np

from mskai.elbow.bones import LONG_BONES, Bone
from mskai.elbow.sam.segmenter import tokens_for
from mskai.geometry import Box, Volume, bounding_box

END_PIXELS, SHAFT_PIXELS = 20, 10
END_MM = 25  # a bone's end is what lies in the slices this close to one that shows the joint
PAPER_PIXEL_MM = 0.57  # the paper's coarsest; on coarser scans its margins would swallow the arm
MEDSAM_WINDOW = (-500, 1300)
SAM_PIXEL_MM = 0.3
CONTEXT_MM = 4


@dataclass(frozen=True, eq=False)
class Prompt:
    """One crop of one slice."""

    index: int
    crop: Box
    tokens: tuple[int, int]
    bones: list[Bone]
    boxes: np.ndarray
    """For each bone (x0, y0, x1, y1), as shares of the crop."""

    def picture(self, ct: Volume, scaling: str) -> np.ndarray:
        voxels = ct.voxels[self.index][self.crop]
        # SAM draws its outline where bone fades into the background, so the background is set just above muscle,
        # and higher beside dense cortex, whose blur reaches further.
        brightest = np.clip(np.percentile(voxels, 99), 400, 1400)
        window = MEDSAM_WINDOW if scaling == "medsam" else (brightest / 8, brightest)
        return np.interp(voxels, window, (0, 255)).astype(np.float32)


def prompts_for(labels: Volume, margins: np.ndarray | None = None) -> list[Prompt]:
    """A prompt for each slice with bone. `margins` are pixels for each slice, and default to the paper's."""
    margins = paper_margins(labels) if margins is None else margins
    prompts, spacing = [], labels.geometry.spacing[1:]
    for index, (plane, margin) in enumerate(zip(labels.voxels, margins, strict=True)):
        bones = [bone for bone in LONG_BONES if (plane == bone).any()]
        if not bones:
            continue
        crop = bounding_box(np.isin(plane, bones), margin + CONTEXT_MM / spacing)
        size = np.array(plane[crop].shape)
        boxes = [bounding_box(plane[crop] == bone, margin) for bone in bones]
        corners = np.array([(x.start, y.start, x.stop, y.stop) for y, x in boxes]) / np.tile(size[::-1], 2)
        prompts.append(Prompt(index, crop, tokens_for(size * spacing / SAM_PIXEL_MM), bones, corners))
    return prompts


def paper_margins(labels: Volume) -> np.ndarray:
    slices, to_joint = np.arange(len(labels.voxels)), np.zeros(len(labels.voxels))
    for bones in ([Bone.HUMERUS], [Bone.ULNA, Bone.RADIUS]):
        showing = np.flatnonzero(np.isin(labels.voxels, bones).any(axis=(1, 2)))
        to_joint = np.maximum(to_joint, abs(slices[:, None] - showing).min(axis=1, initial=10**6))
    pixels = np.where(to_joint * labels.geometry.spacing[0] < END_MM, END_PIXELS, SHAFT_PIXELS)
    return pixels * min(PAPER_PIXEL_MM / labels.geometry.spacing[1], 1)
