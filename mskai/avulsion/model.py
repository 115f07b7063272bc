"""A trained model: a network that maps errors, and a way to find the bone's box."""

import functools
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from torch import nn

from mskai.avulsion.contour import WIDTH, find_contour
from mskai.avulsion.restorer import Restorer
from mskai.boxes import box_of, clipped, mask_of, rescaled
from mskai.device import choose_device
from mskai.progress import Progress
from mskai.stills import scaled
from mskai.store.models import Model, resolve_model
from mskai.store.weights import load_weights

BUNDLED = "bone"
TOP_SHARE = 0.003
BOX_CONFIDENCE = 0.5
YOLO = ("yolov8n", 320)


@dataclass(frozen=True, eq=False)
class Look:
    """One picture as a model sees it, at the model's resolution."""

    errors: np.ndarray
    reconstruction: np.ndarray
    box: np.ndarray | None
    """Around the bone. None stands for the full picture."""
    shows_bone: bool

    def counted(self, region: str) -> np.ndarray:
        return (
            self.errors if self.box is None or region == "full" else self.errors * mask_of(self.box, self.errors.shape)
        )

    def score(self, region: str) -> float:
        count = max(round(TOP_SHARE * self.errors.size), 1)
        return float(np.partition(self.counted(region).ravel(), -count)[-count:].mean())


class AvulsionModel(nn.Module):
    def __init__(self, design: dict[str, Any]) -> None:
        """`design` is the settings on its card."""
        super().__init__()
        self.has_bone = design["anatomy"] == "bone"
        self.network: Any = Restorer() if design["preset"] == "quick" else _autoencoder()
        self.detector = _detector() if design["region"] == "yolo" else None

    def look(self, echo: np.ndarray) -> Look:
        errors, reconstruction, region = self.network.look(echo)
        if not self.has_bone:
            return Look(errors, reconstruction, None, shows_bone=True)
        contour = find_contour(small := scaled(echo, WIDTH))
        box = rescaled(contour.box, small.shape, errors.shape) if contour.is_bone else None
        if self.detector:
            boxes, _ = self.detector.detect([echo], BOX_CONFIDENCE)[0]
            box = rescaled(boxes[0], echo.shape, errors.shape) if len(boxes) else None
        elif region is not None:
            box = _box_in(region)
        return Look(errors, reconstruction, box if box is None else clipped(box, errors.shape), contour.is_bone)


def load_model(name: str, device: str, progress: Progress) -> tuple[AvulsionModel, Model, str]:
    """The model, where it came from, and the device that it is on."""
    source, chosen = resolve_model(name or BUNDLED, "avulsion", progress), choose_device(device)
    return _loaded(source, chosen.name), source, str(chosen)


@functools.lru_cache(maxsize=1)
def _loaded(source: Model, device: str) -> AvulsionModel:
    model = AvulsionModel(source.card["settings"])
    model.load_state_dict(load_weights(source.weights))
    return model.to(device).eval()


def _box_in(region: np.ndarray) -> np.ndarray | None:
    """Around the largest patch, since the network also answers to stray bright lines."""
    count, patches, stats, _ = cv2.connectedComponentsWithStats(
        (cv2.blur(region, (9, 9)) > BOX_CONFIDENCE).astype(np.uint8)
    )
    return box_of(patches == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()) if count > 1 else None


def _autoencoder() -> nn.Module:
    from mskai.avulsion.autoencoder import MaskedAutoencoder

    return MaskedAutoencoder()


def _detector() -> Any:
    from mskai.yolo import Detector

    return Detector(*YOLO)
