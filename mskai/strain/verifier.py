"""The paper's second stage: a two-channel ResNetV2 that says how unlike its reference a candidate is."""

import cv2
import numpy as np
import torch
from timm.layers import BatchNormAct2d, create_conv2d
from timm.models.resnetv2 import ResNetV2
from torch import Tensor, nn
from torch.nn import functional

from mskai.boxes import overlaps
from mskai.strain.alignment import View
from mskai.strain.patches import CELL, PATCH, cell_histograms, patch_pairs
from mskai.training.loop import Course

WINDOW_STRIDE = 64


class Verifier(nn.Module):
    def __init__(self, channels: str, is_full_size: bool) -> None:
        super().__init__()
        size = (
            {"layers": [3, 4, 6, 3]}
            if is_full_size
            else {"layers": [1, 1, 1], "channels": (48, 96, 192), "stem_chs": 16}
        )
        self.backbone = ResNetV2(in_chans=2, num_classes=0, conv_layer=create_conv2d, norm_layer=BatchNormAct2d, **size)
        self._is_siamese = channels == "hog"
        self.decision = nn.Linear(self.backbone.num_features, 1)

    def forward(self, pairs: np.ndarray) -> Tensor:
        """From -1 for alike to 1 for unlike."""
        inputs = _with_hog_maps(pairs.reshape(-1, PATCH, PATCH)) if self._is_siamese else pairs
        features = self.backbone(
            ((torch.from_numpy(inputs) - 0.3) * 4).to(self.decision.weight.device, memory_format=torch.channels_last)
        )
        return (
            self.decision((features[0::2] - features[1::2]).abs() if self._is_siamese else features)[:, 0]
            .float()
            .tanh()
        )


class VerifierCourse(Course):
    def __init__(
        self, verifier: Verifier, sides: list[tuple[View, np.ndarray, np.ndarray]], batch: int, seed: int
    ) -> None:
        """Each side comes with its true boxes and the detector's candidates."""
        super().__init__()
        self.verifier, self._batch, random = verifier, batch, np.random.default_rng(seed)
        sizes = np.vstack([truth[:, 2:] - truth[:, :2] for _, truth, _ in sides])
        unlike, false_finds, windows = (list[np.ndarray]() for _ in range(3))
        for view, truth, candidates in sides:
            shaken = np.repeat(truth, 6, axis=0)
            shaken += random.normal(0, 0.08, shaken.shape) * np.tile(shaken[:, 2:] - shaken[:, :2], 2)
            centres = np.mgrid[
                WINDOW_STRIDE : view.echo.shape[1] : WINDOW_STRIDE, WINDOW_STRIDE : view.echo.shape[0] : WINDOW_STRIDE
            ]
            centres = random.permutation(centres.reshape(2, -1).T)[:12]
            slid = np.tile(centres, 2) + np.tile(random.choice(sizes, len(centres)), 2) * (-0.5, -0.5, 0.5, 0.5)
            found, clear = (overlaps(boxes, truth).max(axis=1, initial=0) for boxes in (candidates, slid))
            for pool, boxes in (
                (unlike, np.vstack([shaken, candidates[found >= 0.5]])),
                (false_finds, candidates[found < 0.35]),
                (windows, slid[clear == 0]),
            ):
                pool.extend((patch_pairs(view, boxes)[0] * 255).astype(np.uint8))
        self.size = len(unlike) + len(false_finds) + len(windows)
        self._pools = (unlike, 1.0), (unlike, 1.0), (false_finds or windows, -1.0), (windows or false_finds, -1.0)

    def forward(self, random: np.random.Generator) -> Tensor:
        pools, labels = zip(*(self._pools[turn % 4] for turn in range(self._batch)), strict=True)
        pairs = np.stack([_varied(pool[random.integers(len(pool))], random) for pool in pools])
        scores = self.verifier(pairs)
        return functional.mse_loss(scores, scores.new_tensor(labels))


def _varied(pair: np.ndarray, random: np.random.Generator) -> np.ndarray:
    varied, mirror = [], random.choice([-1, 1])
    for patch in pair[:: random.choice([-1, 1]), :, ::mirror]:
        turn = cv2.getRotationMatrix2D((PATCH / 2, PATCH / 2), random.uniform(-5, 5), random.uniform(0.9, 1.1))
        turned = cv2.warpAffine(np.ascontiguousarray(patch), turn, (PATCH, PATCH), borderMode=cv2.BORDER_REFLECT) / 255
        noise = random.uniform(0.01, 0.02) * random.standard_normal(turned.shape, np.float32) * (random.random() < 0.5)
        varied.append(turned * random.uniform(0.9, 1.1) + noise)
    return np.stack(varied, dtype=np.float32)


def _with_hog_maps(patches: np.ndarray) -> np.ndarray:
    """A HOG map shows each cell's strongest direction's strength."""
    maps = 10 * cell_histograms(patches).max(axis=-1).repeat(CELL, axis=1).repeat(CELL, axis=2)
    return np.stack([patches, maps], axis=1)
