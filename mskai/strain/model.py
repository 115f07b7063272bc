"""The two kinds of model, behind one call."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from mskai.boxes import overlaps
from mskai.device import reduced_precision
from mskai.store.models import Model
from mskai.store.weights import load_weights
from mskai.strain.alignment import View
from mskai.strain.decision import cascade, fused, thresholds_for
from mskai.strain.patches import patch_pairs
from mskai.strain.tear_map import TearMap

DETECTOR_SIDE = 544
MAP_CONFIDENCE = 0.9
SAME_PLACE_IOU = 0.3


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
        self.network = TearMap()

    def find(self, views: Sequence[View], decision: str, thresholds: dict[str, Any]) -> list[Candidates]:
        """What both sides have in one place is anatomy, such as a vessel."""
        regions, found = [self.network.regions(view.echo) for view in views], []
        for view, (boxes, confidences), (others, theirs) in zip(views, regions, regions[::-1], strict=True):
            references, least = view.matching(boxes), thresholds["map"]
            is_shared = overlaps(references, others[theirs >= least]).max(axis=1, initial=0) > SAME_PLACE_IOU
            stages = np.where(is_shared, "other side", "tear map").tolist()
            found.append(Candidates(boxes, references, confidences, (confidences >= least) & ~is_shared, stages))
        return found


class TwoStages(nn.Module):
    def __init__(self, design: dict[str, Any]) -> None:
        from mskai.strain.verifier import Verifier
        from mskai.yolo import Detector

        super().__init__()
        self.detector = Detector(design["detector"], DETECTOR_SIDE)
        self.verifier = Verifier(design["channels"], is_full_size=design["preset"] == "paper")

    def find(self, views: Sequence[View], decision: str, thresholds: dict[str, Any]) -> list[Candidates]:
        (low, high), found = thresholds_for(decision, thresholds), []
        detections = self.detector.detect([view.echo for view in views], low)
        for view, (boxes, detector) in zip(views, detections, strict=True):
            references, verifier = self.verified(view, boxes, detector < high)
            if decision == "fusion":
                confidences = fused(detector, verifier, thresholds["fusion_weights"])
                accepted, stages = confidences >= thresholds["fusion"], ["fusion"] * len(boxes)
            else:
                confidences, accepted = detector, cascade(detector, verifier, (low, high))
                stages = np.where(detector >= high, "detector", "verifier").tolist()
            found.append(Candidates(boxes, references, confidences, accepted, stages))
        return found

    @torch.inference_mode()
    def verified(self, view: View, boxes: np.ndarray, doubtful: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each box's reference, and the verifier's score, which is 1 for those that are not `doubtful`."""
        references, scores = view.matching(boxes), np.ones(len(boxes))
        if doubtful.any():
            pairs, references[doubtful] = patch_pairs(view, boxes[doubtful])
            with reduced_precision(str(self.verifier.decision.weight.device)):
                scores[doubtful] = self.verifier(pairs).cpu().numpy()
        return references, scores


@functools.lru_cache(maxsize=1)
def loaded(source: Model, device: str) -> OneStage | TwoStages:
    design = source.card["settings"]
    model = OneStage() if design["preset"] == "healthy" else TwoStages(design)
    model.load_state_dict(load_weights(source.weights))
    if isinstance(model, TwoStages):
        model.detector.fuse()
    return model.to(device, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
