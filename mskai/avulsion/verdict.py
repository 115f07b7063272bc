"""When a score may be compared with a threshold, and how that threshold is set."""

import math
from collections.abc import Sequence

from mskai.avulsion.settings import AvulsionSettings
from mskai.errors import InputError
from mskai.store.cards import Card

ABOVE, WITHIN = "above the threshold", "within the threshold"


def kind_of(frames: int) -> str:
    """A sweep scores as its worst frame, which is higher than a still would."""
    return "stills" if frames == 1 else "sweeps"


def why_no_verdict(card: Card, settings: AvulsionSettings, frames: int) -> str | None:
    if not (covers := card.get("covers")):
        return "The model is not calibrated on your normal scans, so it only marks regions to review."
    for name in ("view", "probe"):
        if getattr(settings, name).casefold().split() != covers[name].casefold().split():
            return f"The model covers only the {name} '{covers[name]}'. If that is the {name} here, state it."
    if not covers["ages"][0] <= settings.age <= covers["ages"][1]:
        return (
            f"The model covers ages {covers['ages'][0]} to {covers['ages'][1]}, and the patient's is "
            f"{settings.age or 'not stated'}. An open growth plate looks like a break."
        )
    if covers["kind"] != kind_of(frames) or settings.region != "bone":
        return f"The threshold was set on {covers['kind']}, scored in the bone's region."
    return None


def threshold_for(scores: Sequence[float], specificity: float) -> float:
    """The conformal quantile: a new normal case stays within it at least as often as `specificity` says."""
    needed = math.ceil(round(specificity / (1 - specificity), 6))
    if len(scores) < needed:
        raise InputError(
            f"A specificity of {specificity:g} takes at least {needed} normal cases of patients that training did "
            f"not see, and there are {len(scores)}. Add more, or ask for a lower specificity."
        )
    return sorted(scores)[math.ceil(round((len(scores) + 1) * specificity, 6)) - 1]
