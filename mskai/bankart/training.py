"""Training one reader for each view, separately for standard MRI and arthrograms."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mskai.bankart.ensemble import ByView, by_view, figures_of, thresholds_for
from mskai.bankart.model import BankartModel, imagenet, reader_name
from mskai.bankart.networks import Head, WholeSwin
from mskai.bankart.settings import BankartTraining
from mskai.bankart.slices import augmented, cropped, statistics_of, without_gain
from mskai.errors import InputError
from mskai.evaluation import Evaluation, Figure
from mskai.mri import CONTRASTS, VIEWS, Series, Study
from mskai.patients import split
from mskai.progress import Progress, tracked
from mskai.training.loop import Course, History, Schedule, fit
from mskai.training.run import Run
from mskai.training.trained import Trained

AUGMENTATIONS = 10
PATIENCE = 10
HEAD_BATCH, HEAD_STEPS, HEAD_VALIDATIONS = 8, 600, 24
MOST_EPOCHS = 100


@dataclass(frozen=True, eq=False)
class Case:
    """A labelled study, cropped."""

    series: list[tuple[Series, np.ndarray]]
    label: int
    patient: str
    is_validation: bool = False

    @classmethod
    def of(cls, study: Study, label: int, patient: str, mirror_left: bool, is_validation: bool = False) -> "Case":
        slices = [without_gain(cropped(*pair, mirror_left).voxels).astype(np.float16) for pair in study]
        return cls(
            [(series, one) for (series, _), one in zip(study, slices, strict=True)], label, patient, is_validation
        )

    @property
    def contrast(self) -> str:
        return CONTRASTS[self.series[0][0].arthrogram]


Example = tuple[Any, int]
"""A series, as slices or as cached features, and its label."""


class ViewCourse(Course):
    def __init__(self, reader: nn.Module, examples: list[Example], validation: list[Example]) -> None:
        super().__init__()
        self.reader, self._examples, self._validation = reader, examples, validation
        self._is_head, positive = isinstance(reader, Head), float(np.mean([label for _, label in examples]))
        self._weights = 0.5 / (1 - positive), 0.5 / positive  # both classes count the same

    def schedule(self, steps: int) -> Schedule:
        if self._is_head:
            steps = steps or HEAD_STEPS
            return Schedule(steps, 5e-3, 0.1, False, max(steps // HEAD_VALIDATIONS, 1), PATIENCE)
        epoch = min(AUGMENTATIONS * len(self._examples), steps or 10**9)
        return Schedule(steps or MOST_EPOCHS * epoch, 1e-5, 0.01, False, epoch, PATIENCE)

    def forward(self, random: np.random.Generator) -> Tensor:
        batch = [
            self._examples[one] for one in random.integers(len(self._examples), size=HEAD_BATCH if self._is_head else 1)
        ]
        if not self._is_head:
            batch = [(augmented(slices.astype(np.float32), random, flips=True), label) for slices, label in batch]
        return self._loss(batch)[0]

    def validation_loss(self) -> float | None:
        """The paper stops on accuracy. With a few dozen studies that is coarse, so the heads stop on the loss."""
        if not self._validation:
            return None
        loss, error_rate = map(float, self._loss(self._validation))
        return loss if self._is_head else error_rate + 1e-3 * loss

    def _loss(self, examples: list[Example]) -> tuple[Tensor, Tensor]:
        device = next(self.parameters()).device
        logits = torch.stack(
            [self.reader(torch.as_tensor(series).to(device, torch.float32))[0] for series, _ in examples]
        )
        labels, weights = logits.new_tensor([(label, self._weights[label]) for _, label in examples]).T
        error_rate = ((logits > 0) != labels).float().mean()
        return functional.binary_cross_entropy_with_logits(logits, labels, weights), error_rate


def train(
    cases: list[Case], knees: list[Case], mirror_left: bool, settings: BankartTraining, run: Run, progress: Progress
) -> Trained:
    """`knees` are for pre-training, and may be none."""
    learnt, unseen = split(cases, np.array([case.is_validation for case in cases], bool))
    run.is_on(array for case in cases for array in (np.array(case.label), *(slices[::4] for _, slices in case.series)))
    statistics = statistics_of((series.weighting, slices) for case in learnt for series, slices in case.series)
    design = {
        "preset": settings.preset,
        "backbone": settings.backbone,
        "mirror_left": mirror_left,
        "statistics": statistics,
    }
    model, histories = BankartModel(design, progress).to(run.device).eval(), dict[str, History]()
    kinds = [kind for kind in itertools.product(CONTRASTS, VIEWS) if _has_both_classes(learnt, *kind)]
    if not kinds:
        raise InputError("Training needs studies with and without a lesion that have a view in common. Add more.")
    for number, (contrast, view) in enumerate(kinds):
        name, group = reader_name(contrast, view), [case for case in cases if case.contrast == contrast]
        torch.manual_seed(settings.seed)
        reader = model.readers[name] = model.new_reader(imagenet(progress) if settings.preset == "paper" else None)
        if isinstance(reader, WholeSwin):
            reader.model.set_grad_checkpointing()  # or a series would need gigabytes
        lessons = [(f"{name}, on knees", knees)] * bool(knees) + [(name, group)]
        for done, (title, members) in enumerate(lessons, start=number * len(lessons)):
            course = _course(model, reader, members, view, settings, run, progress, is_first=members is lessons[0][1])
            share = 1 / (len(kinds) * len(lessons) - done)
            histories[title] = fit(course, course.schedule(settings.steps), run, progress, f"Training {title}", share)

    facts = {
        "settings": design,
        "readers": list(model.readers),
        "training_data": {
            "patients": len({case.patient for case in learnt}),
            "studies": len(learnt),
            "with_lesion": sum(case.label for case in learnt),
            "lesions": "simulated" if any(series.is_phantom for case in cases for series, _ in case.series) else "real",
            "licence": settings.licence,
        },
    }
    thresholds, measured = _validated(model, unseen, progress)
    return Trained(model.readers.state_dict(), facts | {"thresholds": thresholds}, histories, measured)


def _has_both_classes(cases: list[Case], contrast: str, view: str) -> bool:
    own = (case for case in cases if case.contrast == contrast)
    return {case.label for case in own for series, _ in case.series if series.view == view} == {0, 1}


def _course(
    model: BankartModel,
    reader: nn.Module,
    cases: list[Case],
    view: str,
    settings: BankartTraining,
    run: Run,
    progress: Progress,
    is_first: bool,
) -> ViewCourse:
    random, examples = np.random.default_rng(settings.seed), (list[Example](), list[Example]())
    for case in tracked(cases, f"Preparing the {view} series", progress):
        for series, slices in (pair for pair in case.series if pair[0].view == view):
            scaled = model.scaled(slices.astype(np.float32), series.weighting)
            if isinstance(reader, Head):
                extra = 0 if case.is_validation else settings.copies - 1
                copies = [scaled, *(augmented(scaled, random, flips=False) for _ in range(extra))]
                examples[case.is_validation].extend(
                    (model.backbone(torch.from_numpy(one).to(run.device)).half().cpu(), case.label) for one in copies
                )
            else:
                examples[case.is_validation].append((scaled.astype(np.float16), case.label))
    if isinstance(reader, Head) and is_first:
        features, labels = zip(*examples[0], strict=True)
        reader.cpu().start_from(features, torch.tensor(labels))
    return ViewCourse(reader, *examples)


def _validated(
    model: BankartModel, unseen: list[Case], progress: Progress
) -> tuple[dict[str, dict[str, float]], Evaluation | None]:
    scored: list[tuple[Case, ByView]] = []
    for case in tracked(unseen, "Setting the thresholds", progress):
        named = ((reader_name(case.contrast, series.view), series, slices) for series, slices in case.series)
        scores = (
            (one.view, model.read(name, slices.astype(np.float32), one.weighting)[0])
            for name, one, slices in named
            if name in model.readers
        )
        if views := by_view(scores):
            scored.append((case, views))
    thresholds, figures = {}, dict[str, Figure]()
    for contrast in CONTRASTS:
        if own := [(views, case.label, case.patient) for case, views in scored if case.contrast == contrast]:
            studies, labels, patients = zip(*own, strict=True)
            thresholds[contrast] = thresholds_for(studies, labels)
            used = [thresholds[contrast].get("+".join(views)) for views in studies]
            figures |= {f"{contrast} {name}": one for name, one in figures_of(studies, labels, patients, used).items()}
    return thresholds, Evaluation(figures, [], len({case.patient for case, _ in scored})) if scored else None
