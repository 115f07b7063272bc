from dataclasses import dataclass
from typing import Any

import numpy as np

from mskai.geometry import Box

TO_REVIEW = "asymmetry to review"


@dataclass(frozen=True, eq=False)
class Finding:
    side: str
    box: np.ndarray
    """In pixels of that side's input."""
    reference_box: np.ndarray
    """The matching region, in pixels of the other side's input."""
    confidence: float
    stage: str
    """What decided: the tear map, the other side, the detector, the verifier or their fusion."""
    accepted: bool
    mm_per_pixel: float | None

    def summary(self) -> dict[str, Any]:
        size = (self.box[2:] - self.box[:2]).astype(float)
        return {
            "side": self.side,
            "box": self.box.astype(float).round(1).tolist(),
            "reference_box": self.reference_box.astype(float).round(1).tolist(),
            "confidence": round(self.confidence, 4),
            "stage": self.stage,
            "size_pixels": size.round(1).tolist(),
            "size_mm": self.mm_per_pixel and (size * self.mm_per_pixel).round(1).tolist(),
        }


@dataclass(frozen=True, eq=False)
class Comparison:
    candidates: list[Finding]
    """Accepted or not, the most confident first."""
    label: str
    """What this model may call a finding."""
    orientation: str
    echo_boxes: dict[str, Box]
    warnings: list[str]
    device: str
    model: dict[str, Any]

    @property
    def findings(self) -> list[Finding]:
        return [candidate for candidate in self.candidates if candidate.accepted]

    def summary(self) -> dict[str, Any]:
        findings = [finding.summary() | {"label": self.label} for finding in self.findings]
        return {"model": self.model, "orientation": self.orientation, "findings": findings}
