from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from mskai.geometry import Volume
from mskai.mri import Series


@dataclass(frozen=True, eq=False)
class Reading:
    index: int
    """Of the series in the study."""
    series: Series
    probability: float
    saliency: Volume
    """From 0 to the probability, in patient space."""

    def peaks(self, count: int = 3) -> np.ndarray:
        """The most salient point of the slices that drove the score, in LPS, the strongest first."""
        planes = self.saliency.voxels
        strongest = np.argsort(-planes.max(axis=(1, 2)), kind="stable")[:count]
        return self.saliency.geometry.to_patient(
            [(one, *np.unravel_index(planes[one].argmax(), planes.shape[1:])) for one in strongest]
        )

    def summary(self) -> dict[str, Any]:
        facts = {name: value for name, value in asdict(self.series).items() if name != "description"}  # it is free text
        return facts | {"probability": round(self.probability, 4), "peaks_lps": self.peaks().round(1).tolist()}


@dataclass(frozen=True, eq=False)
class Classification:
    readings: list[Reading]
    views: dict[str, float]
    probability: float
    contrast: str
    threshold: float | None
    validation: dict[str, Any] | None
    """The model's own figures."""
    warnings: list[str]
    device: str
    model: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "contrast": self.contrast,
            "probability": round(self.probability, 4),
            "threshold": self.threshold and round(self.threshold, 4),
            "above_threshold": None if self.threshold is None else self.probability >= self.threshold,
            "views": {view: round(value, 4) for view, value in self.views.items()},
            "series": [reading.summary() for reading in self.readings],
            "validation": self.validation,
        }
