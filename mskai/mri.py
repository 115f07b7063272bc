"""A series of an MRI study: what its header says, and what sorting made of it."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mskai.geometry import Geometry, Volume
from mskai.laterality import UNKNOWN

VIEWS = ("axial", "coronal", "sagittal")
EXCLUDED = "excluded"
SEQUENCES = ("T1", "T2", "PD", "STIR", "MERGE", "other")
CONTRASTS = ("standard", "arthrogram")
PHANTOM = "MSK AI phantom"  # as the manufacturer
# Down and to the right on the screen, as radiologists hang each view.
HANGING = {"axial": ((0, 1, 0), (1, 0, 0)), "coronal": ((0, 0, -1), (1, 0, 0)), "sagittal": ((0, 0, -1), (0, 1, 0))}


@dataclass(frozen=True, eq=False)
class Header:
    tag: Callable[[str], Any]
    """A value by its DICOM keyword, or None."""
    normals: np.ndarray
    """Of each orientation that the series holds, the commonest first."""
    slices: int
    centre: np.ndarray | None = None

    def words(self, *keywords: str) -> set[str]:
        """In lower case and without accents. T2FS and pdw_tse give t2, fs, pdw and tse."""
        text = unicodedata.normalize("NFKD", " ".join(str(self.tag(keyword) or "") for keyword in keywords))
        return set(re.findall(r"t[12]|[a-z]+", text.encode("ascii", "ignore").decode().lower()))

    def number(self, *keywords: str) -> float:
        """The first of these that is there, or else 0."""
        return float(next(filter(None, map(self.tag, keywords)), 0))


@dataclass(frozen=True)
class Series:
    number: int
    description: str
    slices: int
    view: str
    sequence: str
    fat_suppressed: bool
    side: str = UNKNOWN
    arthrogram: bool = False
    body_part: str = UNKNOWN
    is_phantom: bool = False
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each field is what it is."""

    @property
    def weighting(self) -> str:
        """Intensities are standardised for each of these."""
        return self.sequence + " FS" * self.fat_suppressed


Study = list[tuple[Series, Volume]]
"""The series that are not excluded, with their voxels."""


def hung(volume: Volume, view: str, mirrored: bool = False) -> Volume:
    """The same slices whatever their order and flips in storage."""
    down, right = np.array(HANGING[view], float) * (-1 if mirrored else 1, 1, 1)
    normal = volume.geometry.directions[0]
    return volume.oriented_like(
        Geometry(np.array([normal * np.sign(normal @ np.cross(right, down) or 1), down, right]))
    )
