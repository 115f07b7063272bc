"""Training on normal pictures."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from mskai.avulsion.contour import WIDTH, find_contour
from mskai.avulsion.model import AvulsionModel
from mskai.avulsion.restorer import Normal, RestorerCourse
from mskai.avulsion.settings import AvulsionTraining
from mskai.boxes import mask_of, rescaled
from mskai.evaluation import Evaluation, mean_figure
from mskai.patients import held_out, split
from mskai.progress import Progress, tracked
from mskai.stills import scaled
from mskai.training.loop import Schedule, fit
from mskai.training.run import Run
from mskai.training.trained import Trained

DETECTOR_STEPS = 2000


@dataclass(frozen=True, eq=False)
class Example:
    echo: np.ndarray
    patient: str
    box: np.ndarray | None = None
    """Around the bone, if the user drew one."""


def fingerprint(echo: np.ndarray) -> str:
    """It lets calibration recognise a training picture under any name, and says nothing about the patient."""
    return hashlib.sha256(np.ascontiguousarray(echo).data).hexdigest()[:12]


def train(examples: list[Example], settings: AvulsionTraining, run: Run, progress: Progress) -> Trained:
    learnt, unseen = split(examples, held_out([one.patient for one in examples], settings.held_out, settings.seed))
    normals, boxed = list(map(_normal, learnt)), [(one.echo, one.box[None]) for one in learnt if one.box is not None]
    run.is_on([*(one.echo for one in learnt), *(box for _, box in boxed)])
    has_bone, is_paper = (
        bool(boxed or np.mean([one.contour.is_bone for one in normals]) > 0.5),
        settings.preset == "paper",
    )
    design = {
        "preset": settings.preset,
        "anatomy": "bone" if has_bone else "soft tissue",
        "region": "learnt" if not is_paper else "yolo" if boxed else "contour",
    }
    model, histories = AvulsionModel(design), {}
    if model.detector:
        from mskai.yolo import DetectorCourse

        boxes = DetectorCourse(model.detector, boxed, model.detector.side, batch=8)
        histories["YOLO"] = fit(
            boxes, Schedule(settings.steps or DETECTOR_STEPS, 2e-3, 0.05), run, progress, "Training the box", 0.4
        )
    course: Any = _paper_course(learnt) if is_paper else RestorerCourse(normals, has_bone)
    histories["Errors"] = fit(course, course.schedule(settings.steps), run, progress)
    model.network = course.network

    looks = [model.eval().look(one.echo) for one in tracked(unseen or learnt[:20], "Measuring", progress)]
    threshold = float(np.percentile([look.errors for look in looks], 99.95)) if is_paper else 0.5
    marked = [float(look.counted("bone").max() > threshold) for look in looks]
    patients = [one.patient for one in unseen]
    data = {
        "source": settings.source,
        "licence": settings.licence,
        "patients": len({one.patient for one in learnt}),
        "pictures": len(learnt),
        "lesions": "none" if is_paper else "simulated",
    }
    facts = {
        "settings": design,
        "thresholds": {"region": threshold},
        "training_data": data,
        "seen": sorted({fingerprint(one.echo) for one in learnt}),
    }
    figures = {"share of normal pictures marked": mean_figure(marked, patients)}
    # The paper preset's threshold comes from these very pictures, so they cannot measure it.
    measured = Evaluation(figures, [], len(set(patients))) if unseen and not is_paper else None
    return Trained(model.state_dict(), facts, histories, measured)


def _normal(example: Example) -> Normal:
    picture = scaled(example.echo, WIDTH)
    if example.box is None:
        return Normal(picture, contour := find_contour(picture), contour.box)
    box = rescaled(example.box, example.echo.shape, picture.shape)
    return Normal(picture, find_contour(picture, mask_of(box, picture.shape)), box)


def _paper_course(examples: list[Example]) -> Any:
    from mskai.avulsion.autoencoder import AutoencoderCourse

    return AutoencoderCourse([one.echo for one in examples])
