"""One verdict for a frame, from the shapes carried to it and what the network sees in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from mskai.flexicl.fast.tracking import Sighting
from mskai.metrics import dice

EDGE_WIDTH = 2.0  # work pixels over which a carried outline is uncertain
EVEN_DOUBT = 0.3  # the doubt at which motion and appearance count the same
ONE_SIDED = 2.0  # without a second annotation, nothing takes the drift back
MOST_APPEARANCE = 3.0
GENEROSITY = 0.1  # an uncertain thin band overlaps the truth best when it is drawn a little wide


@dataclass(frozen=True)
class Verdict:
    score: np.ndarray
    """Positive inside the segment."""
    confidence: float


def fuse(sightings: list[Sighting]) -> Verdict:
    """Combine the accounts of a frame's one or two nearest annotations."""
    trust = [1 / (sighting.doubt + 0.01) for sighting in sightings]
    doubt = (ONE_SIDED if len(sightings) == 1 else 1) / sum(trust)
    shares = [weight / sum(trust) for weight in trust]
    carried = np.sum([share * np.tanh(s.shape / EDGE_WIDTH) for share, s in zip(shares, sightings, strict=True)], 0)
    seen = np.sum([share * (2 * s.seen - 1) for share, s in zip(shares, sightings, strict=True)], 0)

    appearance = min((doubt / EVEN_DOUBT) ** 3, MOST_APPEARANCE)
    score = (carried + appearance * seen) / (1 + appearance) + GENEROSITY
    score[_strays(score > 0, carried > -0.5)] = -1

    mask = score > 0
    if not mask.any():  # finding nothing proves little, except beside an annotation that is empty too
        return Verdict(score, 1 / (1 + doubt))
    # Motion and appearance fail in different places, so their agreement is evidence. Doubt counts against it.
    agreement = np.mean([dice(mask, seen > 0), *(dice(mask, sighting.shape > 0) for sighting in sightings)])
    return Verdict(score, float(agreement / (1 + doubt / 8)))


def _strays(mask: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The pieces of `mask` that only look like the structure: no track leads to them."""
    count, pieces = cv2.connectedComponents(mask.astype(np.uint8))
    return mask & (np.bincount(pieces[expected], minlength=count) == 0)[pieces]
