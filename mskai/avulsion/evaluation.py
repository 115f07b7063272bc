"""The paper's pixel and image AUC, over the full picture and in the bone's region."""

from collections.abc import Iterable

import numpy as np

from mskai.avulsion.model import load_model
from mskai.avulsion.settings import AvulsionSettings
from mskai.evaluation import Evaluation, auc, auc_figure, bootstrapped
from mskai.progress import Progress
from mskai.stills import Still

# Pixels are counted in bins, so that a resample costs nothing. Errors span many orders of magnitude.
BINS = np.concatenate([[0], np.geomspace(1e-12, 10, 4000)])


def evaluate(
    cases: Iterable[tuple[Still, bool, np.ndarray | None]],
    patients: list[str],
    settings: AvulsionSettings,
    progress: Progress,
) -> Evaluation:
    """Each case is a picture, whether it is abnormal, and the mask of its lesion if that is known."""
    model, source, device = load_model(settings.model, settings.device, progress)
    rows, counts = [], {"full": [], "bone": []}  # type: ignore[var-annotated]
    for still, is_abnormal, mask in cases:
        look = model.look(still.echo)
        rows.append({"abnormal": is_abnormal} | {f"score {region}": look.score(region) for region in counts})
        lesion = np.zeros(still.saved_shape, bool) if mask is None else mask
        for region, histograms in counts.items():
            errors = still.on_saved(look.counted(region))
            is_known = mask is not None or not is_abnormal
            histograms.append([np.histogram(errors[part], BINS)[0] * is_known for part in (~lesion, lesion)])
    figures = {}
    for region, histograms in counts.items():
        scores, stacked = [row[f"score {region}"] for row in rows], np.array(histograms)
        figures[f"image AUC, {region}"] = auc_figure(scores, [row["abnormal"] for row in rows], patients)
        figures[f"pixel AUC, {region}"] = bootstrapped(lambda some, own=stacked: auc(*own[some].sum(axis=0)), patients)  # type: ignore[misc]
    return Evaluation(figures, rows, len(set(patients)), device, source.description)
