"""The two kinds of model, behind one call."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from mskai.store.models import Model
from mskai.store.weights import load_weights
from mskai.strain.alignment import View
from mskai.strain.asymmetry import AsymmetryMap
from mskai.strain.decision import cascade, fused, thresholds_for

DETECTOR_SIDE = 544
MAP_CONFIDENCE = 0.35


@dataclass(frozen=True, eq=False)
class Candidates:
    """Of one side, in pixels of the two echo pictures."""

    boxes: np.ndarray
    references: np.ndarray
    confidences: np.ndarray
    accepted: np.ndarray
    stages: list[str]


class OneStage(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.network = AsymmetryMap()

    def find(self, view: View, decision: str, thresholds: dict[str, Any]) -> Candidates:
        boxes, confidences = self.network.regions(view)
        return Candidates(
            boxes, view.matching(boxes), confidences, confidences >= thresholds["map"], ["asymmetry map"] * len(boxes)
        )


class TwoStages(nn.Module):
    def __init__(self, design: dict[str, Any]) -> None:
        from mskai.strain.verifier import Verifier
        from mskai.yolo import Detector

        super().__init__()
        self.detector = Detector(design["detector"], DETECTOR_SIDE)
        self.verifier = Verifier(design["channels"], is_full_size=design["preset"] == "paper")

    def find(self, view: View, decision: str, thresholds: dict[str, Any]) -> Candidates:
        low, high = thresholds_for(decision, thresholds)
        boxes, references, detector, verifier = self.scores(view, low, high)
        if decision == "fusion":
            chances = fused(detector, verifier, thresholds["fusion_weights"])
            return Candidates(boxes, references, chances, chances >= thresholds["fusion"], ["fusion"] * len(boxes))
        stages = np.where(detector >= high, "detector", "verifier").tolist()
        return Candidates(boxes, references, detector, cascade(detector, verifier, (low, high)), stages)

    @torch.inference_mode()
    def scores(self, view: View, low: float, high: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The boxes from confidence `low`, their references, and both scores. The verifier sees those below `high`."""
        from mskai.strain.patches import patch_pairs

        boxes, detector = self.detector.detect(view.echo, low)
        references, verifier, doubtful = view.matching(boxes), np.ones(len(boxes)), detector < high
        if doubtful.any():
            pairs, references[doubtful] = patch_pairs(view, boxes[doubtful])
            verifier[doubtful] = self.verifier(pairs).cpu().numpy()
        return boxes, references, detector, verifier


@functools.lru_cache(maxsize=1)
def loaded(source: Model, device: str) -> OneStage | TwoStages:
    design = source.card["settings"]
    model = OneStage() if design["preset"] == "healthy" else TwoStages(design)
    model.load_state_dict(load_weights(source.weights))
    if isinstance(model, TwoStages):
        model.detector.fuse()
    return model.to(device, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
