"""The `sam` engine: predict each slice from its boxes, then correct the masks as the paper does."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from scipy import ndimage

from mskai.device import choose_device
from mskai.elbow.bones import Bone
from mskai.elbow.fast import FastEngine
from mskai.elbow.recognition import Recognition
from mskai.elbow.sam.checkpoint import DEFAULT, checkpoint_of
from mskai.elbow.sam.prompts import Prompt, prompts_for
from mskai.elbow.sam.segmenter import Segmenter
from mskai.elbow.settings import ElbowSettings
from mskai.geometry import Volume
from mskai.metrics import dice
from mskai.progress import Progress, silent, tracked
from mskai.store.models import Model, resolve_model

LEAST_AGREEMENT = 0.7  # Dice with the recognised bone; below it, SAM has outlined something else, such as its box


class SamEngine:
    def __init__(self, settings: ElbowSettings, progress: Progress = silent) -> None:
        device, source = choose_device(settings.device), resolve_model(settings.model or DEFAULT, "elbow", progress)
        if base := source.card.get("base"):
            resolve_model(base, "elbow", progress)  # so that its download shows progress
        progress("Loading the model", 0)
        self.segmenter = _loaded(source, settings.scaling, device.name)
        self.device = str(device)
        self.model: dict[str, Any] | None = source.description | {"scaling": self.segmenter.scaling}
        self.warnings: list[str] = []

    @torch.no_grad()
    def segment(self, ct: Volume, found: Recognition, progress: Progress) -> np.ndarray:
        recognised = Volume(FastEngine().segment(ct, found, progress), ct.geometry)
        labels = np.zeros(ct.voxels.shape, np.uint8)
        failures: list[bool] = []
        for prompt, embedding in embeddings(self.segmenter, ct, prompts_for(recognised), progress):
            known = recognised.voxels[prompt.index][prompt.crop]
            logits = self.segmenter.decode(embedding, prompt.boxes, known.shape).cpu().numpy()
            for bone, mask in corrected(logits > 0, prompt.bones, known):
                failures.append(dice(mask, known == bone) < LEAST_AGREEMENT)
                labels[prompt.index][prompt.crop][known == bone if failures[-1] else mask] = bone
        if any(failures):
            self.warnings = [f"SAM missed {sum(failures)} of {len(failures)} outlines. They are the fast engine's."]
        labels[recognised.voxels == Bone.UNASSIGNED] = Bone.UNASSIGNED  # too small and too many to prompt
        return labels


@functools.lru_cache(maxsize=1)
def _loaded(source: Model, scaling: str, device: str) -> Segmenter:
    checkpoint = checkpoint_of(source, scaling, silent)
    segmenter = Segmenter(checkpoint.network, checkpoint.scaling, device)
    segmenter.freeze_encoder()
    return segmenter


def embeddings(
    segmenter: Segmenter, ct: Volume, prompts: list[Prompt], progress: Progress
) -> Iterator[tuple[Prompt, torch.Tensor]]:
    """Each crop is encoded once, for all its boxes."""
    for prompt in tracked(prompts, "Segmenting the slices", progress):
        yield prompt, segmenter.encode(prompt.picture(ct, segmenter.scaling)[None], prompt.tokens)[0]


def corrected(masks: np.ndarray, bones: list[Bone], recognised: np.ndarray) -> Iterator[tuple[Bone, np.ndarray]]:
    """Fill each mask's holes, and keep only its parts that meet its own recognised bone."""
    nearest = recognised[tuple(ndimage.distance_transform_edt(recognised == 0, None, False, True))]
    for mask, bone in zip(masks, bones, strict=True):
        # Across a narrow joint a mask joins its neighbour, and no test of whole parts could separate them.
        parts, _ = ndimage.label(ndimage.binary_fill_holes(mask) & (nearest == bone))
        yield bone, np.isin(parts, parts[recognised == bone]) & (parts > 0)
