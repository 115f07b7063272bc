"""Figures with their uncertainty, as every method's `evaluate` reports them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

RESAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    """A value and its 95% interval. One patient gives no interval, and some data no value."""

    value: float | None
    low: float | None = None
    high: float | None = None


def bootstrapped(statistic: Callable[[np.ndarray], float], patients: Sequence[str]) -> Figure:
    """`statistic` takes the indices of some cases, and gives NaN if they cannot have it.

    Whole patients are drawn, because one patient's cases are alike and would make the interval too narrow.
    """
    if not len(patients) or np.isnan(value := statistic(np.arange(len(patients)))):
        return Figure(None)
    cases = [np.flatnonzero(np.asarray(patients) == patient) for patient in sorted(set(patients))]
    if len(cases) == 1:
        return Figure(round(float(value), 4))
    draws = np.random.default_rng(0).integers(len(cases), size=(RESAMPLES, len(cases)))
    values = [statistic(np.concatenate([cases[patient] for patient in draw])) for draw in draws]
    return Figure(*np.round([value, *np.nanpercentile(values, [2.5, 97.5])], 4).tolist())


def mean_figure(values: Sequence[float], patients: Sequence[str]) -> Figure:
    return bootstrapped(lambda cases: float(np.asarray(values)[cases].mean()), patients)


def median_figure(values: Sequence[float], patients: Sequence[str]) -> Figure:
    return bootstrapped(lambda cases: float(np.median(np.asarray(values)[cases])), patients)


def auc(negatives: np.ndarray, positives: np.ndarray) -> float:
    """The area under the ROC curve, from how many cases of each kind have each score, in rising order."""
    pairs = float(negatives.sum()) * float(positives.sum())
    return float(positives @ (negatives.cumsum() - negatives / 2) / pairs) if pairs else np.nan


def auc_figure(scores: Sequence[float], truth: Sequence[Any], patients: Sequence[str]) -> Figure:
    ranks, positive = np.unique(scores, return_inverse=True)[1], np.asarray(truth, bool)
    return bootstrapped(
        lambda cases: auc(*(np.bincount(ranks[cases], kind[cases], len(ranks)) for kind in (~positive, positive))),
        patients,
    )


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Figure]
    cases: list[dict[str, Any]]
    """In the order of the data. They have no names, which could be patients'."""
    patients: int
    device: str = "cpu"
    model: dict[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)

    def results(self) -> dict[str, Any]:
        return {name: asdict(figure) for name, figure in self.figures.items()}

    def summary(self) -> dict[str, Any]:
        return {"model": self.model, "patients": self.patients, "results": self.results(), "cases": self.cases}

    def table(self) -> list[tuple[Any, ...]]:
        rows = ((name, figure.value, figure.low, figure.high) for name, figure in self.figures.items())
        return [(f"{len(self.cases)} cases of {self.patients} patients", "value", "95% from", "to"), *rows]
