from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mskai.elbow.bones import Bone
from mskai.mesh import Mesh
from mskai.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Flexion:
    degrees: float
    """Between the arm and the forearm, about the hinge. 180 is straight, and more is overextended."""
    points: np.ndarray
    """Up the arm, the vertex, and down the forearm, for a markup."""


@dataclass(frozen=True, eq=False)
class BoneModel:
    bone: Bone
    volume_ml: float
    fragments: list[Mesh]
    """The largest first. An unbroken bone has one."""

    @property
    def mesh(self) -> Mesh:
        return Mesh.joined(self.fragments)


@dataclass(frozen=True, eq=False)
class Reconstruction:
    masks: Segmentation
    """On the CT's own grid."""
    models: list[BoneModel]
    side: str
    """As read from the anatomy: left, right or unknown."""
    flexion: Flexion | None
    doubts: list[str]
    """The ways in which the bones are unlike an elbow. If there are any, there is no side and no angle."""
    warnings: list[str]
    device: str = "cpu"
    details: dict[str, Any] = field(default_factory=dict)
    """How it was made, for the report."""

    def summary(self) -> dict[str, Any]:
        """The result's part of a report."""
        return {
            "side": self.side,
            "flexion_degrees": self.flexion and round(self.flexion.degrees, 1),
            "bones": {
                model.bone.key: {
                    "label": int(model.bone),
                    "volume_ml": round(model.volume_ml, 2),
                    "fragments_ml": [round(fragment.volume_mm3 / 1000, 3) for fragment in model.fragments],
                }
                for model in self.models
            },
        } | self.details
