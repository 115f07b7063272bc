from dataclasses import dataclass
from typing import Any

import numpy as np

from mskai.flexicl.fast.memory import Memory


@dataclass(frozen=True)
class Prediction:
    """What an engine says about the frames that are not annotated."""

    layers: np.ndarray
    confidence: np.ndarray
    device: str
    memory: Memory | None = None
    model: dict[str, Any] | None = None
