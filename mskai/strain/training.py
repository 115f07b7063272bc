"""Training the two stages on labelled pairs, or the tear map on healthy ones."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from mskai.errors import InputError
from mskai.evaluation import Evaluation
from mskai.patients import folds_by_patient, held_out, split
from mskai.progress import Progress, tracked
from mskai.strain.alignment import View
from mskai.strain.decision import LOWEST_CONFIDENCE, PAPER_THRESHOLDS, cascade, tuned
from mskai.strain.evaluation import Tally, detection_figures
from mskai.strain.model import DETECTOR_SIDE, MAP_CONFIDENCE, OneStage, TwoStages
from mskai.strain.settings import StrainTraining
from mskai.strain.tear_map import TearCourse
from mskai.training.loop import History, Schedule, fit
from mskai.training.run import Run
from mskai.training.trained import Trained

DETECTOR_TIME = 0.75


@dataclass(frozen=True, eq=False)
class Side:
    view: View
    boxes: np.ndarray
    patient: str


class Scored(NamedTuple):
    """A held-out side's candidates, with both stages' scores."""

    side: Side
    boxes: np.ndarray
    detector: np.ndarray
    verifier: np.ndarray


def train(sides: list[Side], settings: StrainTraining, run: Run, progress: Progress) -> Trained:
    run.is_on(array for one in sides for array in (one.view.echo, one.boxes))
    patients, lesions = [one.patient for one in sides], [min(len(one.boxes), 1) for one in sides]
    if any(lesions) == (settings.preset == "healthy"):
        raise InputError(
            "The healthy preset takes pairs without any boxes, and the others need boxes. Choose to match."
        )
    design = {"preset": settings.preset}
    if settings.preset != "healthy":
        default = "yolov5s" if settings.preset == "paper" else "yolov5n"
        design |= {"detector": settings.detector or default, "channels": settings.channels}
    if settings.folds > len(set(patients)):
        raise InputError(f"{settings.folds} folds need as many patients, and there are {len(set(patients))}.")
    if settings.folds > 1:  # the last model holds nobody out
        folds = folds_by_patient(patients, settings.folds, settings.seed, lesions)
        splits = [folds == fold for fold in range(settings.folds + 1)]
    else:
        splits = [held_out(patients, settings.held_out, settings.seed, lesions)]

    histories: dict[str, History] = {}
    unseen: list[Scored] = []
    for number, spared in enumerate(splits):
        learnt, others = split(sides, spared)
        name, time_share = (f" {number + 1} of {len(splits)}" if len(splits) > 1 else ""), 1 / (len(splits) - number)
        model, histories = _trained(design, learnt, settings, run, progress, name, time_share)
        unseen += [Scored(side, *_scores(model, side.view)) for side in others]

    data = {
        "source": settings.source,
        "licence": settings.licence,
        "patients": len({one.patient for one in learnt}),
        "pairs": len(learnt) // 2,
        "lesions": "simulated" if settings.preset == "healthy" else settings.lesions,
    }
    facts = {"settings": design, "thresholds": _thresholds(design, unseen), "training_data": data}
    return Trained(model.state_dict(), facts, histories, _measured(unseen, design) if unseen else None)


def _trained(
    design: dict[str, Any],
    sides: list[Side],
    settings: StrainTraining,
    run: Run,
    progress: Progress,
    name: str,
    time_share: float,
) -> tuple[OneStage | TwoStages, dict[str, History]]:
    torch.manual_seed(settings.seed)
    if settings.preset == "healthy":
        simple, course = OneStage(), TearCourse([one.view.echo for one in sides])
        simple.network = course.network
        return simple, {
            "Tear map": fit(course, course.schedule(settings.steps), run, progress, f"Training{name}", time_share)
        }
    from mskai.strain.verifier import VerifierCourse
    from mskai.yolo import DetectorCourse

    if not any(len(one.boxes) for one in sides):
        raise InputError("All lesions belong to the patients that are held out. Label more patients, or hold none out.")
    model, is_paper = TwoStages(design), settings.preset == "paper"
    pictures = [(one.view.echo, one.boxes) for one in sides]
    detecting = DetectorCourse(model.detector, pictures, *((DETECTOR_SIDE, 20) if is_paper else (224, 8)))
    schedule = (
        _paper(settings, len(sides) / 20, 400, (160, 270, 330, 380))
        if is_paper
        else Schedule(settings.steps or 1500, 3e-3, 0.05)
    )
    first = fit(detecting, schedule, run, progress, f"Training the detector{name}", DETECTOR_TIME * time_share)

    mined = [
        (one.view, one.boxes, model.detector.detect([one.view.echo], LOWEST_CONFIDENCE)[0][0][:12])
        for one in tracked(sides, "Collecting candidates", progress)
    ]
    verifying = VerifierCourse(model.verifier, mined, 64 if is_paper else 16, settings.seed)
    halvings = (80, 150, 280, 450, 660, 750, 880)
    schedule = (
        _paper(settings, verifying.size / 64, 1000, halvings)
        if is_paper
        else Schedule(settings.steps or 1000, 3e-3, 0.05)
    )
    rest = (1 - DETECTOR_TIME) * time_share / (1 - DETECTOR_TIME * time_share)
    return model, {
        "Detector": first,
        "Verifier": fit(verifying, schedule, run, progress, f"Training the verifier{name}", rest),
    }


def _paper(settings: StrainTraining, epoch_steps: float, epochs: int, halvings: tuple[int, ...]) -> Schedule:
    steps = settings.steps or int(np.ceil(epoch_steps)) * epochs
    return Schedule(
        steps, 2e-4, 5e-4, optimiser=torch.optim.Adam, warm_up=60, halvings=tuple(one / epochs for one in halvings)
    )


def _scores(model: OneStage | TwoStages, view: View) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Boxes and both stages' scores."""
    if isinstance(model, OneStage):
        boxes, confidences = model.network.regions(view.echo)
        return boxes, confidences, np.zeros(len(boxes))
    ((boxes, detector),) = model.detector.detect([view.echo], LOWEST_CONFIDENCE)
    return boxes, detector, model.verified(view, boxes, np.ones(len(boxes), bool))[1]


def _thresholds(design: dict[str, Any], unseen: list[Scored]) -> dict[str, Any]:
    if design["preset"] == "healthy":
        return {"map": MAP_CONFIDENCE}
    if not unseen:
        return {}
    sides, _, detector, verifier = zip(*unseen, strict=True)
    hits = [Tally.of(boxes, scores, side.boxes, side.patient).hits[:, 0] for side, boxes, scores, _ in unseen]
    return tuned(
        np.concatenate(detector), np.concatenate(verifier), np.concatenate(hits), sum(len(one.boxes) for one in sides)
    )


def _measured(unseen: list[Scored], design: dict[str, Any]) -> Evaluation:
    """At the fixed thresholds, since the tuned ones have seen these patients."""
    thresholds, tallies = (MAP_CONFIDENCE,) * 2 if design["preset"] == "healthy" else PAPER_THRESHOLDS, []
    for side, boxes, detector, verifier in unseen:
        accepted = cascade(detector, verifier, thresholds)
        tallies.append(Tally.of(boxes[accepted], detector[accepted], side.boxes, side.patient))
    return Evaluation(detection_figures(tallies), [], len({one.patient for one in tallies}))
