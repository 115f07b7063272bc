"""The paper's network: a ConvNeXt V2 masked autoencoder with dense convolutions and a linear decoder."""

import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from mskai.augment import random_view
from mskai.device import reduced_precision
from mskai.training.loop import Course, Schedule

SIDE = 128
SQUARE = 8
GREY = 0.5
BATCH = 16
STEPS = 20_000


def chessboards(stride: int) -> Tensor:
    """Every distinct shift by multiples of `stride` pixels: 128 for 1, and 32 for 2. True is visible."""
    pixels = torch.arange(SIDE)
    shifts = [(down, across) for down in range(0, SQUARE, stride) for across in range(0, 2 * SQUARE, stride)]
    return torch.stack(
        [((pixels[:, None] + down) // SQUARE + (pixels + across) // SQUARE) % 2 == 0 for down, across in shifts]
    )


class MaskedAutoencoder(nn.Module):
    test_masks: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.encoder = timm.create_model("convnextv2_nano", in_chans=1, num_classes=0, global_pool="")
        self.decoder = nn.Conv2d(640, 32**2, 1)
        nn.init.zeros_(self.decoder.weight)
        self.register_buffer("test_masks", chessboards(2), persistent=False)

    def forward(self, pictures: Tensor, visible: Tensor) -> Tensor:
        shown = (torch.where(visible, pictures, GREY)[:, None] - GREY) * 4
        return functional.pixel_shuffle(self.decoder(self.encoder(shown)), 32)[:, 0].float()

    @torch.inference_mode()
    def look(self, echo: np.ndarray) -> tuple[np.ndarray, np.ndarray, None]:
        """The mean squared error over the 32 masks, and the mean reconstruction. It knows no bone region."""
        picture = torch.from_numpy(square(echo)).to(self.test_masks.device)
        with reduced_precision(str(picture.device)):
            repainted = self(picture, self.test_masks)
        return ((repainted - picture) ** 2).mean(0).cpu().numpy(), repainted.mean(0).clamp(0, 1).cpu().numpy(), None


def square(echo: np.ndarray) -> np.ndarray:
    return cv2.resize(echo, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / np.float32(255)


class AutoencoderCourse(Course):
    def __init__(self, echoes: list[np.ndarray]) -> None:
        super().__init__()
        self.network, self._pictures, self._masks = MaskedAutoencoder(), list(map(square, echoes)), chessboards(1)

    def schedule(self, steps: int) -> Schedule:
        return Schedule(steps or STEPS, 1e-3, weight_decay=0.05)

    def forward(self, random: np.random.Generator) -> Tensor:
        device = self.network.test_masks.device
        pictures = torch.from_numpy(np.stack([self._varied(random) for _ in range(BATCH)])).to(device)
        visible = self._masks[random.integers(len(self._masks), size=BATCH)].to(device)
        return functional.mse_loss(self.network(pictures, visible), pictures)  # hidden and visible pixels alike

    def _varied(self, random: np.random.Generator) -> np.ndarray:
        """Turned, shifted, and enlarged and cropped, or shrunk and padded with its mean or its reflection."""
        picture = self._pictures[random.integers(len(self._pictures))]
        view = random_view(random, random.normal(SIDE / 2, SIDE / 12, 2), (SIDE, SIDE))
        border = cv2.BORDER_REFLECT if random.random() < 0.5 else cv2.BORDER_CONSTANT
        return cv2.warpAffine(picture, view, (SIDE, SIDE), borderMode=border, borderValue=float(picture.mean()))
