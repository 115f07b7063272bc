"""What one run keeps so that the next, after a correction, need not start again."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Memory:
    """It holds motion, probabilities and weights, and no frames."""

    frames_key: str
    """Identifies the work frames, on which `flows` depend."""
    flows: np.ndarray
    network_key: str
    """Identifies the segments and the settings, on which the network depends as well."""
    lessons: dict[int, int]
    """For each annotated frame that the network learnt from, a checksum of its masks."""
    weights: dict[str, np.ndarray]
    appearance: np.ndarray

    def save(self, path: Path) -> None:
        header = json.dumps([FORMAT_VERSION, self.frames_key, self.network_key, list(self.lessons.items())])
        arrays = {"header": np.array(header), "flows": self.flows, "appearance": self.appearance} | self.weights
        np.savez_compressed(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Memory | None":
        """The saved memory. It only saves time, so one that is missing, damaged or foreign counts as none."""
        try:
            with np.load(path) as file:
                arrays = dict(file)
            version, frames_key, network_key, lessons = json.loads(arrays.pop("header").item())
            flows, appearance = arrays.pop("flows"), arrays.pop("appearance")
        except Exception:
            return None
        return (
            cls(frames_key, flows, network_key, dict(lessons), arrays, appearance)
            if version == FORMAT_VERSION
            else None
        )
