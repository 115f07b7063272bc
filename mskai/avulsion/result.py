from dataclasses import dataclass
from typing import Any

import numpy as np

from mskai.geometry import Box


@dataclass(frozen=True, eq=False)
class Examination:
    """Of a still, or of a sweep. Arrays are (frame, row, column), and boxes are pixels of the saved picture."""

    errors: np.ndarray
    """8-bit, from 0 to `full_scale`."""
    full_scale: float
    reconstructions: np.ndarray
    regions: np.ndarray
    """True where the picture is worth reviewing."""
    scores: list[float]
    bone_boxes: list[list[float] | None]
    echo_box: Box
    verdict: str | None
    no_verdict_because: str | None
    warnings: list[str]
    device: str
    model: dict[str, Any]

    @property
    def worst_frame(self) -> int:
        return int(np.argmax(self.scores))

    def summary(self) -> dict[str, Any]:
        sweep = {"frame_scores": np.round(self.scores, 6).tolist(), "worst_frame": self.worst_frame}
        return {
            "score": round(max(self.scores), 6),
            "verdict": self.verdict,
            "no_verdict_because": self.no_verdict_because,
            "bone_box": self.bone_boxes[self.worst_frame],
            "has_regions_to_review": bool(self.regions.any()),
            "error_map_full_scale": self.full_scale,
            "warnings": self.warnings,
        } | (sweep if len(self.scores) > 1 else {})
