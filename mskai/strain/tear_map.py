"""The bundled kind of model: a U-Net that sees a side and its reference, and maps what only that side has."""

import cv2
import numpy as np
import torch
from torch import Tensor

from mskai.augment import random_view, relit
from mskai.boxes import box_of, rescaled
from mskai.stills import scaled
from mskai.strain.alignment import View
from mskai.strain.tears import tear_mask, with_artefact, with_tear
from mskai.training.loop import Course, Schedule
from mskai.training.losses import dice_and_cross_entropy
from mskai.unet import SmallUNet

WIDTH = 256
WIDTHS = (16, 32, 48, 64, 96)
CROP = 128
BATCH = 8
STEPS = 7000
FAINTEST = 0.1
OUTLINE = 0.3  # of a region's peak, so that a faint tear is not drawn smaller than a plain one
SMALLEST_PIXELS = 80


class AsymmetryMap(SmallUNet):
    def __init__(self) -> None:
        super().__init__(2, 1, WIDTHS)

    def forward(self, pairs: Tensor) -> Tensor:
        # The square root opens up the dark greys, in which a tear must be told from dark muscle.
        return super().forward(((pairs.sqrt() - 0.55) * 4).contiguous(memory_format=torch.channels_last)).float()

    @torch.inference_mode()
    def regions(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Boxes, and their confidences."""
        pair = torch.from_numpy(_work_pair(view)).to(self.head.weight.device)
        plain, mirrored = self(torch.stack([pair, pair.flip(-1)]))[:, 0]
        chance = ((plain + mirrored.flip(-1)) / 2).sigmoid().cpu().numpy()
        count, patches = cv2.connectedComponents((chance > FAINTEST).astype(np.uint8))
        outlines = (
            (inside := patches == patch) & (chance > OUTLINE * chance[inside].max()) for patch in range(1, count)
        )
        masks = [mask for mask in outlines if mask.sum() >= SMALLEST_PIXELS]
        boxes = np.reshape([box_of(mask) for mask in masks], (-1, 4))
        return rescaled(boxes, chance.shape, view.echo.shape), np.array([chance[mask].max() for mask in masks])


class AsymmetryCourse(Course):
    def __init__(self, healthy: list[View]) -> None:
        super().__init__()
        self.network, self._pairs = AsymmetryMap(), list(map(_work_pair, healthy))

    def schedule(self, steps: int) -> Schedule:
        return Schedule(steps or STEPS, 4e-3, weight_decay=0.05)

    def forward(self, random: np.random.Generator) -> Tensor:
        batch = torch.from_numpy(np.stack([self._example(random) for _ in range(BATCH)])).to(
            self.network.head.weight.device
        )
        return dice_and_cross_entropy(self.network(batch[:, :2]), batch[:, 2:])

    def _example(self, random: np.random.Generator) -> np.ndarray:
        pair = self._pairs[random.integers(len(self._pairs))]
        (own, other), target = pair, np.zeros_like(pair[0])
        centre = random.uniform(0.1, 0.9, 2) * own.shape[::-1]
        if random.random() < 0.3:
            own = with_artefact(own, random)
        for _ in range(random.integers(3)):
            mask = tear_mask(random, own.shape, centre + random.uniform(-0.35, 0.35, 2) * CROP)
            if mask.max() > 0.9 and own[mask > 0.3].std() > 0.04:  # there are fibres to tear
                own = with_tear(own, mask, random)
                if random.random() < 0.05:  # on both sides it is anatomy, such as a vessel
                    other = with_tear(other, np.roll(mask, random.integers(-8, 9, 2), (0, 1)), random)
                else:
                    target = np.maximum(target, mask > 0.3)
        view = random_view(random, centre, (CROP, CROP), degrees=6, zoom=0.12)
        own, other, target = (
            cv2.warpAffine(
                one.astype(np.float32), view, (CROP, CROP), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
            )
            for one in (own, other, target)
        )
        return np.stack([relit(own, random, 0.7), relit(other, random, 0.7), target > 0.5], dtype=np.float32)


def _work_pair(view: View) -> np.ndarray:
    return np.stack([scaled(view.echo, WIDTH), scaled(view.reference(), WIDTH)])
