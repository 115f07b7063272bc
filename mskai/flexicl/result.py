from dataclasses import dataclass
from typing import Any

import numpy as np

from mskai.flexicl.fast.memory import Memory
from mskai.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Propagation:
    masks: Segmentation
    """On every frame, with the predicted ones marked (see `provenance`)."""
    annotated: list[int]
    confidence: np.ndarray
    """From 0 to 1 for each frame. It ranks the frames for review, and is neither a probability nor a Dice score."""
    suggested_frame: int | None
    volumes_ml: dict[str, float] | None
    """By segment ID, and only where the frames are slices of a real volume."""
    warnings: list[str]
    device: str
    memory: Memory | None
    """Pass it to the next run on this sweep."""
    model: dict[str, Any] | None

    def summary(self) -> dict[str, Any]:
        """The result's part of a report."""
        return {
            "model": self.model,
            "frames": len(self.confidence),
            "geometry": "frames" if self.volumes_ml is None else "volume",
            "segments": [
                {"name": segment.name, "value": segment.value, "layer": segment.layer}
                | ({} if self.volumes_ml is None else {"volume_ml": round(self.volumes_ml[segment.id], 3)})
                for segment in self.masks.segments
            ],
            "annotated_frames": self.annotated,
            "suggested_frame": self.suggested_frame,
            "confidence": self.confidence.round(3).tolist(),
        }
