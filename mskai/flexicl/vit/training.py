"""Training the ViT on pairs of annotated frames."""

import math
from dataclasses import asdict

import numpy as np
import torch
from torch.nn import functional

from mskai.errors import InputError
from mskai.evaluation import Evaluation, mean_figure
from mskai.flexicl.labelled import Examples
from mskai.flexicl.settings import FlexICLTraining
from mskai.flexicl.vit.canvas import HALF, View, canvas
from mskai.flexicl.vit.engine import paint
from mskai.flexicl.vit.network import PATCH, TOKENS, Design, Painter, query_patches
from mskai.metrics import dice
from mskai.patients import held_out, split
from mskai.progress import Progress
from mskai.training.loop import Course, Schedule, fit
from mskai.training.losses import dice_and_cross_entropy
from mskai.training.run import Run
from mskai.training.trained import Trained

PAIRINGS = 5
IMAGEWISE = 0.5
PAPER_EPOCHS = 1200


class PaperCourse(Course):
    """The frames are halved into support and query pools, which are paired five times over, anew in each epoch."""

    design, batch = Design(width=768, depth=12, zoomed=False, logits=False, aligned=False), 64

    def __init__(self, examples: list[Examples], settings: FlexICLTraining) -> None:
        super().__init__()
        self.painter, self._examples, self._settings = Painter(self.design), examples, settings
        self.batch = settings.batch or self.batch
        random = np.random.default_rng(settings.seed)
        self._pools = [np.array_split(random.permutation(len(one.frames)), 2) for one in examples]
        self._epoch_steps = math.ceil(PAIRINGS * sum(len(supports) for supports, _ in self._pools) / self.batch)

    def schedule(self) -> Schedule:
        return Schedule(self._settings.steps or PAPER_EPOCHS * self._epoch_steps, 5e-4, weight_decay=0.05)

    def begin_step(self, step: int) -> None:
        epoch, place = divmod(step, self._epoch_steps)
        random = np.random.default_rng([self._settings.seed, epoch])
        pairs = [
            (number, *pair)
            for number, (supports, queries) in enumerate(self._pools)
            for _ in range(PAIRINGS)
            for pair in zip(supports, np.resize(random.permutation(queries), len(supports)), strict=True)
        ]
        self._pairs = random.permutation(pairs)[place * self.batch :][: self.batch]

    def forward(self, random: np.random.Generator) -> torch.Tensor:
        canvases = self._tensor([self._canvas(self._examples[number], pair, random) for number, *pair in self._pairs])
        hidden = self._random_patches(canvases)
        errors = (self.painter(canvases, hidden * self._strength) - canvases).abs()
        return (functional.avg_pool2d(errors, PATCH) * hidden).sum() / hidden.sum()

    @property
    def _strength(self) -> float:
        """A soft mask blends the token with the patch, in the proportion of the masking ratio."""
        return self._settings.mask_ratio if self._settings.masking == "soft" else 1

    def _canvas(self, examples: Examples, pair: list[int], random: np.random.Generator) -> np.ndarray:
        quarters = []
        for frame in pair:
            view = View.of(examples.masks[frame], zoomed=False)
            if random.random() < IMAGEWISE:
                view = view.varied(random, mirrored=random.random() < 0.5)
            quarters += [view.quarter(examples.frames[frame]), view.quarter(examples.masks[frame])]
        return canvas(*quarters)

    def _random_patches(self, canvases: torch.Tensor) -> torch.Tensor:
        ranks = torch.rand(len(canvases), TOKENS**2).argsort().view(-1, TOKENS, TOKENS)
        return (ranks < math.ceil(self._settings.mask_ratio * TOKENS**2)).to(canvases)

    def _tensor(self, canvases: list[np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(np.stack(canvases)).to(self.painter.mask_token.device)


class QuickCourse(PaperCourse):
    """Minutes are too few to learn to repaint speckle, so every step trains what inference does: the query's mask
    from a nearby support, seen close up."""

    design, batch = Design(width=128, depth=3, zoomed=True, logits=True, aligned=True), 8

    def schedule(self) -> Schedule:
        return Schedule(self._settings.steps or 4000, 1e-3, weight_decay=0.05)

    def begin_step(self, step: int) -> None:
        pass

    def forward(self, random: np.random.Generator) -> torch.Tensor:
        canvases = self._tensor([self._neighbours(random) for _ in range(self.batch)])
        painted = self.painter(canvases, query_patches(canvases))
        return dice_and_cross_entropy(painted[:, None, HALF:, HALF:], canvases[:, None, HALF:, HALF:])

    def _neighbours(self, random: np.random.Generator) -> np.ndarray:
        examples = self._examples[random.integers(len(self._examples))]
        support = random.choice(np.flatnonzero(examples.masks.any(axis=(1, 2))))
        query = int(np.clip(support + random.integers(-1, 2), 0, len(examples.frames) - 1))
        view = View.of(examples.masks[support], zoomed=True)
        view = View(view.centre, view.side * 1.15).varied(random, mirrored=random.random() < 0.3, smallest=0.75)
        quarters = []
        for frame, seen in ((support, view), (query, view.varied(random, view.mirrored, smallest=0.88))):
            picture = seen.quarter(examples.frames[frame]) ** np.float32(np.exp(random.normal(0, 0.15)))
            quarters += [picture * np.float32(np.exp(random.normal(0, 0.1))), seen.quarter(examples.masks[frame])]
        return canvas(*quarters)


def train(examples: list[Examples], settings: FlexICLTraining, run: Run, progress: Progress) -> tuple[Painter, Trained]:
    examples = [one for one in examples if len(one.frames) > 1 and one.masks.any()]
    if not examples:
        raise InputError("Training needs a sweep with masks on at least two frames. Annotate more of them.")
    learnt, unseen = split(examples, held_out([one.patient for one in examples], settings.held_out, settings.seed))
    run.is_on(array for one in examples for array in (one.frames, one.masks))
    course = (PaperCourse if settings.preset == "paper" else QuickCourse)(learnt, settings)
    history = fit(course, course.schedule(), run, progress)
    data = {"patients": len({one.patient for one in learnt}), "masks": sum(len(one.masks) for one in learnt)}
    facts = {"settings": asdict(course.design), "training_data": data | {"licence": settings.licence}}
    measured = _measured(course.painter, unseen) if unseen else None
    return course.painter, Trained(course.painter.state_dict(), facts, {"ViT": history}, measured)


def _measured(painter: Painter, unseen: list[Examples]) -> Evaluation:
    """Each annotated frame is predicted from the one before it."""
    scores, patients = [], []
    for one in unseen:
        for query in np.flatnonzero(one.masks[1:].any(axis=(1, 2))) + 1:
            found = paint(painter, one.frames[query - 1], one.masks[query - 1], one.frames[query]) > 0.5
            scores.append(dice(found, one.masks[query]))
            patients.append(one.patient)
    return Evaluation({"dice": mean_figure(scores, patients)}, [], len(set(patients)))
