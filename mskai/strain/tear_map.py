"""The bundled kind of model: a U-Net that maps where a muscle has lost its fibres. It learns from healthy muscle."""

import cv2
import numpy as np
import torch
from torch import Tensor

from mskai.augment import random_view, relit, smooth_noise
from mskai.boxes import box_of, rescaled
from mskai.stills import scaled
from mskai.strain.tears import as_saved, roughened, with_artefact, with_tear
from mskai.training.loop import Course, Schedule
from mskai.training.losses import dice_and_cross_entropy
from mskai.unet import SmallUNet

NATIVE_WIDTHS = (448, 576)  # pictures between these are not resampled, which would blur their speckle
WIDTHS = (24, 32, 48, 64, 96)
GRAINS = ((1, 0), (0, 1), (2, 0), (0, 2))  # orders of the derivatives, across and down
CROP = (192, 128)
BATCH = 8
STEPS = 8000
OUTLINE = 0.2
SMALLEST_PIXELS = 80  # of the map, which has half the resolution


class TearMap(SmallUNet):
    def __init__(self) -> None:
        super().__init__(2 + len(GRAINS), 1, WIDTHS)

    def logits(self, pictures: list[np.ndarray]) -> Tensor:
        features = torch.from_numpy(np.stack(list(map(_features, pictures))))
        return self(features.permute(0, 3, 1, 2).to(self.head.weight.device)).float()

    @torch.inference_mode()
    def regions(self, echo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Boxes, and for each the chance that its surest `SMALLEST_PIXELS` reach."""
        picture = _work_picture(echo)
        plain, mirrored = self.logits([picture, cv2.flip(picture, 1)])[:, 0]
        chance = ((plain + mirrored.flip(-1)) / 2).sigmoid().cpu().numpy()
        _, patches, stats, _ = cv2.connectedComponentsWithStats((chance > OUTLINE).astype(np.uint8))
        masks = [patches == 1 + patch for patch in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= SMALLEST_PIXELS)]
        boxes = rescaled(np.reshape([box_of(mask) for mask in masks], (-1, 4)), chance.shape, echo.shape)
        return boxes, np.array([np.sort(chance[mask])[-SMALLEST_PIXELS] for mask in masks])


class TearCourse(Course):
    """A few subjects are soon known by heart, so the network never sees one place of them twice alike."""

    def __init__(self, healthy: list[np.ndarray]) -> None:
        super().__init__()
        self.network, self._pictures = TearMap(), list(map(_work_picture, healthy))

    def schedule(self, steps: int) -> Schedule:
        return Schedule(steps or STEPS, 4e-3, weight_decay=0.05)

    def forward(self, random: np.random.Generator) -> Tensor:
        pictures, tears = zip(*(self._example(random) for _ in range(BATCH)), strict=True)
        logits = self.network.logits(list(pictures))
        return dice_and_cross_entropy(logits, torch.from_numpy(np.stack(tears)[:, None, ::2, ::2]).to(logits))

    def _example(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        picture = self._crop(random)
        if random.random() < 0.3:
            share = 1 / (1 + np.exp(random.uniform(0, 4) * smooth_noise(random, picture.shape, 3)))
            picture += share * (self._crop(random) - picture)
        picture, tear = relit(picture, random, 1.2), np.zeros(picture.shape, bool)
        if random.random() < 0.3:
            picture = with_artefact(picture, random)
        if random.random() < 0.12:
            picture = roughened(picture, random)
        if random.random() < 0.65:
            picture, tear = with_tear(picture, random)
        return as_saved(picture, random), tear

    def _crop(self, random: np.random.Generator) -> np.ndarray:
        picture = self._pictures[random.integers(len(self._pictures))]
        centre = random.uniform(0.12, 0.88, 2) * picture.shape[::-1]
        is_resampled = random.random() < 0.5
        view = random_view(random, centre, CROP, 10, 0.18) if is_resampled else random_view(random, centre, CROP, 0, 0)
        view[:, 2] = view[:, 2].round()
        return cv2.warpAffine(picture, view, CROP, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def _work_picture(echo: np.ndarray) -> np.ndarray:
    picture = scaled(echo, int(np.clip(echo.shape[1], *NATIVE_WIDTHS)))
    return picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2]


def _features(picture: np.ndarray) -> np.ndarray:
    """At half the resolution: the brightness, the fibres, and the strength of the finest grain.

    Dark healthy muscle keeps its grain and a tear does not, and halving the picture alone would lose that.
    """

    def halved(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    brightness = halved(picture)
    around = cv2.GaussianBlur(brightness, (0, 0), 3)
    grains = (cv2.blur(halved(abs(cv2.Sobel(picture, -1, *order, ksize=1))), (2, 2)) for order in GRAINS)
    return cv2.merge(
        [
            4 * (np.sqrt(brightness) - 0.55),
            4 * (brightness - around) / (around + 0.06),
            *(np.log(255 * grain + 0.5) - 1 for grain in grains),
        ]
    )
