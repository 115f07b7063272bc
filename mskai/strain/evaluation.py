"""Precision, recall, F1, F2 and mAP, with intervals by patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mskai.boxes import overlaps
from mskai.evaluation import Figure, bootstrapped

IOUS = np.arange(0.5, 0.96, 0.05)


@dataclass(frozen=True, eq=False)
class Tally:
    """One picture's findings against its true boxes."""

    confidences: np.ndarray
    hits: np.ndarray
    """(finding, IoU threshold). A true box counts for the most confident finding that covers it."""
    lesions: int
    patient: str

    @classmethod
    def of(cls, boxes: np.ndarray, confidences: np.ndarray, truth: np.ndarray, patient: str) -> "Tally":
        shared, hits = overlaps(boxes, truth), np.zeros((len(confidences), len(IOUS)), bool)
        for column, least in enumerate(IOUS):
            free = np.ones(len(truth), bool)
            for row in np.argsort(-confidences, kind="stable"):
                if (shared[row] * free).max(initial=0) >= least:
                    hits[row, column], free[(shared[row] * free).argmax()] = True, False
        return cls(confidences, hits, len(truth), patient)


def detection_figures(tallies: Sequence[Tally]) -> dict[str, Figure]:
    counts = np.array([(one.hits[:, 0].sum(), len(one.hits), one.lesions, 1) for one in tallies])

    def ratio(above: tuple[int, ...], below: tuple[int, ...], pictures: np.ndarray) -> float:
        sums = counts[pictures].sum(axis=0)
        return sums @ above / (sums @ below) if sums @ below else np.nan

    statistics = {  # as weights of the hits, the findings, the lesions and the pictures
        "precision": partial(ratio, (1, 0, 0, 0), (0, 1, 0, 0)),
        "recall": partial(ratio, (1, 0, 0, 0), (0, 0, 1, 0)),
        "F1": partial(ratio, (2, 0, 0, 0), (0, 1, 1, 0)),
        "F2": partial(ratio, (5, 0, 0, 0), (0, 1, 4, 0)),
        "false findings a pair": partial(ratio, (-2, 2, 0, 0), (0, 0, 0, 1)),
        "mAP at IoU 0.5": lambda pictures: _average_precisions([tallies[one] for one in pictures])[0],
        "mAP at IoU 0.5 to 0.95": lambda pictures: _average_precisions([tallies[one] for one in pictures]).mean(),
    }
    return {name: bootstrapped(statistic, [one.patient for one in tallies]) for name, statistic in statistics.items()}  # type: ignore[arg-type]


def _average_precisions(tallies: Sequence[Tally]) -> np.ndarray:
    """The area under the envelope of precision over recall, for each IoU threshold."""
    order = np.argsort(-np.concatenate([one.confidences for one in tallies]), kind="stable")
    hits, lesions = np.vstack([one.hits for one in tallies])[order], sum(one.lesions for one in tallies)
    precision = hits.cumsum(axis=0) / np.arange(1, len(hits) + 1)[:, None]
    return (np.maximum.accumulate(precision[::-1])[::-1] * hits).sum(axis=0) / (lesions or np.nan)
