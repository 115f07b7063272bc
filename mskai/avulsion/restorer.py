"""The default network. It learns to find and undo simulated defects in normal pictures."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mskai.augment import random_view, relit
from mskai.avulsion.contour import WIDTH, Contour
from mskai.avulsion.defects import bone_defect, decoy, soft_defect
from mskai.boxes import mask_of
from mskai.stills import scaled
from mskai.training.loop import Course, Schedule
from mskai.training.losses import dice_and_cross_entropy
from mskai.unet import SmallUNet

WIDTHS = (16, 32, 48, 64, 96)
CROP = 128
MARGIN = 24
BATCH = 8
STEPS = 3000


class Restorer(SmallUNet):
    """Its outputs are the logit of a defect, what to add to undo it, and the logit of the bone's region."""

    def __init__(self) -> None:
        super().__init__(1, 3, WIDTHS)

    def forward(self, pictures: Tensor) -> Tensor:
        return super().forward(((pictures[:, None] - 0.3) * 4).contiguous(memory_format=torch.channels_last)).float()

    @torch.inference_mode()
    def look(self, echo: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The error map, the reconstruction and the bone's region, each from 0 to 1."""
        picture = torch.from_numpy(scaled(echo, WIDTH)).to(self.head.weight.device)
        # As in training, black lies beyond the picture, and the U-Net's halvings come out even.
        below = MARGIN + -(len(picture) + 2 * MARGIN) % 2 ** len(WIDTHS)
        framed = functional.pad(picture, (MARGIN, MARGIN, MARGIN, below))
        plain, mirrored = self(torch.stack([framed, framed.flip(-1)]))[..., MARGIN:-below, MARGIN:-MARGIN]
        defect, change, region = (plain + mirrored.flip(-1)) / 2
        restored = (picture + defect.sigmoid() * (change + 2)).clamp(0, 1)
        errors, reconstruction, bone = (one.cpu().numpy() for one in (defect.sigmoid(), restored, region.sigmoid()))
        return errors, reconstruction, bone


@dataclass(frozen=True, eq=False)
class Normal:
    """A normal picture that is `WIDTH` wide."""

    picture: np.ndarray
    contour: Contour
    box: np.ndarray


class RestorerCourse(Course):
    def __init__(self, normals: list[Normal], has_bone: bool) -> None:
        super().__init__()
        self.network, self._normals, self._has_bone = Restorer(), normals, has_bone

    def schedule(self, steps: int) -> Schedule:
        return Schedule(steps or STEPS, 4e-3, weight_decay=0.05)

    def forward(self, random: np.random.Generator) -> Tensor:
        batch = torch.from_numpy(np.stack([self._example(random) for _ in range(BATCH)])).to(
            self.network.head.weight.device
        )
        shown, clean, defect, region = batch.unbind(1)
        outputs = self.network(shown)
        # The head starts at -2, which suits the two logits.
        restoring = ((outputs[:, 1] + 2 - (clean - shown)).abs() * defect).sum() / (defect.sum() + 1)
        finding = dice_and_cross_entropy(outputs[:, :1], (defect[:, None] > 0.35).float())
        return finding + 0.5 * restoring + 0.1 * functional.binary_cross_entropy_with_logits(outputs[:, 2], region)

    def _example(self, random: np.random.Generator) -> np.ndarray:
        normal = self._normals[random.integers(len(self._normals))]
        clean, contour = normal.picture, normal.contour
        if random.random() < 0.3:
            clean = decoy(clean, random)
        shown, defect = clean, np.zeros_like(clean)
        centre = random.random(2) * clean.shape[::-1] * (1, 0.8)
        if self._has_bone and random.random() < 0.3:
            centre = np.column_stack([contour.columns, contour.rows])[random.integers(len(contour.rows))]
        if random.random() < 0.5 and (contour.is_bone or not self._has_bone):
            shown, defect = bone_defect(clean, contour, random) if self._has_bone else soft_defect(clean, random)
            centre = np.array(np.unravel_index(defect.argmax(), defect.shape)[::-1]) + random.normal(0, CROP / 7, 2)
        view, lighting = random_view(random, centre, (CROP, CROP)), random.integers(2**31)
        layers = (shown, clean, defect, mask_of(normal.box, clean.shape))
        crops = [cv2.warpAffine(layer.astype(np.float32), view, (CROP, CROP)) for layer in layers]
        return np.stack(
            [*(relit(crop, np.random.default_rng(lighting)) for crop in crops[:2]), *crops[2:]], dtype=np.float32
        )
