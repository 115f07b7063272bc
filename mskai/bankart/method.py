"""From a sorted study to a probability and its evidence."""

import cv2
import numpy as np

from mskai.bankart.ensemble import by_view, combined
from mskai.bankart.model import loaded, reader_name
from mskai.bankart.result import Classification, Reading
from mskai.bankart.settings import BankartSettings
from mskai.bankart.slices import SIDE, cropped
from mskai.device import choose_device
from mskai.errors import InputError
from mskai.geometry import Geometry, Volume
from mskai.laterality import UNKNOWN
from mskai.mri import CONTRASTS, VIEWS, Study
from mskai.progress import Progress, silent, tracked
from mskai.store.cards import Card
from mskai.store.models import resolve_model

SALIENCY_SIDE = 56


def classify(study: Study, settings: BankartSettings, progress: Progress = silent) -> Classification:
    check_shoulder(study, settings.body_part)
    if not settings.model:
        raise InputError(
            "No model is bundled, so there is no probability yet. Train or import one, and choose it (--model)."
        )
    source, device = resolve_model(settings.model, "bankart", progress), choose_device(settings.device)
    card, first = source.card, study[0][0]
    contrast = CONTRASTS[first.arthrogram] if settings.contrast == "auto" else settings.contrast
    _check_covered(study, contrast, card)
    model, readings = loaded(source, device.name), []
    for index, (series, volume) in enumerate(tracked(study, "Reading the series", progress)):
        if (name := reader_name(contrast, series.view)) in model.readers:
            seen = cropped(series, volume, model.design["mirror_left"])
            probability, evidence = model.read(name, seen.voxels, series.weighting)
            readings.append(Reading(index, series, probability, _saliency(evidence, probability, seen.geometry)))

    views = by_view((one.series.view, one.probability) for one in readings)
    threshold = card["thresholds"].get(contrast, {}).get("+".join(views))
    missing, known = [view for view in VIEWS if view not in views], model.design.get("statistics")
    unknown = sorted({one.series.weighting for one in readings if known and one.series.weighting not in known})
    warnings = {
        f"There is no {' or '.join(missing)} view. Any threshold is the one for the views present.": missing,
        "The model has no threshold for these views, as it was not validated on them.": threshold is None,
        f"The model was not trained on {' or '.join(unknown)} series.": unknown,
        "The side is unknown, and the model expects to be told. Set it.": model.design["mirror_left"]
        and first.side == UNKNOWN,
        "The model knows only phantoms.": card["training_data"].get("lesions") == "simulated",
    }
    listed = [warning for warning, applies in warnings.items() if applies]
    return Classification(
        readings,
        views,
        combined(views),
        contrast,
        threshold,
        card.get("results"),
        listed,
        str(device),
        source.description,
    )


def check_shoulder(study: Study, stated: str) -> None:
    if not study:
        raise InputError("The study has no series to use: all are localisers, ABER views or not MRI.")
    body_part = study[0][0].body_part
    if body_part == UNKNOWN and stated != "shoulder":
        raise InputError(
            "The study's tags do not name its body part. If it is a shoulder, say so (--body-part shoulder)."
        )
    if body_part not in ("shoulder", UNKNOWN):
        raise InputError(f"This study is not of a shoulder (body part: {body_part}). Give a shoulder MRI.")


def _check_covered(study: Study, contrast: str, card: Card) -> None:
    if card["training_data"].get("lesions") == "simulated" and not all(series.is_phantom for series, _ in study):
        raise InputError(
            "This model was trained on phantoms, and says nothing about a patient. Train one on real studies."
        )
    if not any(name.startswith(contrast) for name in card["readers"]):
        reason = study[0][0].reasons.get("arthrogram", "as stated")
        raise InputError(
            f"This study counts as {contrast} ({reason}), for which the model was not trained. "
            "Choose another model, or correct that (--contrast)."
        )
    if not any(reader_name(contrast, series.view) in card["readers"] for series, _ in study):
        raise InputError(f"The study has none of the model's views ({', '.join(card['readers'])}).")


def _saliency(evidence: np.ndarray, probability: float, geometry: Geometry) -> Volume:
    """Scaled by the probability, so that a study without a finding does not glow."""
    above = np.maximum(evidence - np.median(evidence), 0) ** 2
    planes = np.stack([cv2.resize(plane, (SALIENCY_SIDE,) * 2, interpolation=cv2.INTER_CUBIC) for plane in above]).clip(
        0
    )
    scale = np.array([1, SIDE / SALIENCY_SIDE, SIDE / SALIENCY_SIDE])
    placed = Geometry(geometry.steps * scale[:, None], geometry.to_patient((scale - 1) / 2))
    return Volume(planes * np.float32(probability / max(planes.max(), 1e-9)), placed)
