"""From the series' probabilities to the study's, and the threshold for each set of views."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from mskai.evaluation import Figure, auc_figure, mean_figure
from mskai.mri import VIEWS

ByView = dict[str, float]


def by_view(series: Iterable[tuple[str, float]]) -> ByView:
    listed = list(series)
    return {view: float(np.mean(own)) for view in VIEWS if (own := [value for name, value in listed if name == view])}


def combined(views: ByView, among: Iterable[str] = VIEWS) -> float:
    return float(np.mean([views[view] for view in among if view in views]))


def thresholds_for(studies: Sequence[ByView], labels: Sequence[int]) -> dict[str, float]:
    """Where sensitivity equals specificity, for each set of views, among the studies that have all of that set."""
    thresholds = {}
    for views in (views for count in (1, 2, 3) for views in itertools.combinations(VIEWS, count)):
        cases = [
            (combined(study, views), label)
            for study, label in zip(studies, labels, strict=True)
            if set(views) <= set(study)
        ]
        if len({label for _, label in cases}) == 2:
            thresholds["+".join(views)] = _equal_error(*map(np.array, zip(*cases, strict=True)))
    return thresholds


def figures_of(
    studies: Sequence[ByView], labels: Sequence[int], patients: Sequence[str], thresholds: Sequence[float | None]
) -> dict[str, Figure]:
    scores = list(map(combined, studies))
    figures = {"AUC": auc_figure(scores, labels, patients)}
    for view in VIEWS:
        if cases := [
            (study[view], *rest) for study, *rest in zip(studies, labels, patients, strict=True) if view in study
        ]:
            figures[f"AUC, {view}"] = auc_figure(*zip(*cases, strict=True))
    for name, counted in (("sensitivity", [1]), ("specificity", [0]), ("accuracy", [0, 1])):
        rows = zip(scores, thresholds, labels, patients, strict=True)
        if calls := [
            (float((score >= at) == label), patient) for score, at, label, patient in rows if at and label in counted
        ]:
            figures[name] = mean_figure(*zip(*calls, strict=True))
    return figures


def _equal_error(scores: np.ndarray, labels: np.ndarray) -> float:
    levels = np.unique(scores)
    between = (levels[1:] + levels[:-1]) / 2 if len(levels) > 1 else levels
    calls = scores >= between[:, None]
    return float(between[abs(calls[:, labels == 1].mean(axis=1) - (~calls)[:, labels == 0].mean(axis=1)).argmin()])
