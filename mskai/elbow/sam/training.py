"""Fine-tuning SAM on labelled elbows."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import torch

from mskai.elbow.bones import LONG_BONES
from mskai.elbow.sam.checkpoint import Checkpoint
from mskai.elbow.sam.prompts import PAPER_PIXEL_MM, Prompt, prompts_for
from mskai.elbow.sam.segmenter import Segmenter
from mskai.elbow.settings import ElbowTraining
from mskai.evaluation import Evaluation, median_figure
from mskai.geometry import Volume, bounding_box
from mskai.metrics import iou
from mskai.progress import Progress, tracked
from mskai.training.loop import Course, Schedule, fit
from mskai.training.losses import dice_and_cross_entropy
from mskai.training.run import Run
from mskai.training.trained import Trained

MOST_GROWTH_PIXELS = 30
SLICES_IN_A_STEP = 2
PAPER_EPOCHS = 100
QUICK_STEPS = 1500
ENCODING_SHARE = 0.5  # of a time limit


@dataclass(frozen=True, eq=False)
class Example:
    """A crop of a slice. It asks only for the bones that its case labels."""

    prompt: Prompt
    picture: np.ndarray
    masks: np.ndarray
    patient: str
    embedding: torch.Tensor | None = None


def examples_of(ct: Volume, labels: Volume, patient: str, count: int, scaling: str, seed: int) -> list[Example]:
    """Up to `count` slices, in random order, with the crops varied as the paper's margins vary them."""
    random = np.random.default_rng(seed)
    margins = random.uniform(10, MOST_GROWTH_PIXELS, len(labels.voxels)) * min(
        PAPER_PIXEL_MM / labels.geometry.spacing[1], 1
    )
    prompts = prompts_for(labels, margins)
    examples = []
    for prompt in (prompts[index] for index in random.permutation(len(prompts))[:count]):
        masks = np.stack([labels.voxels[prompt.index][prompt.crop] == bone for bone in prompt.bones])
        examples.append(Example(prompt, prompt.picture(ct, scaling), masks, patient))
    return examples


class BoxCourse(Course):
    def __init__(self, segmenter: Segmenter, examples: list[Example]) -> None:
        super().__init__()
        self.network, self._segmenter, self._examples = segmenter.network, segmenter, examples

    def forward(self, random: np.random.Generator) -> torch.Tensor:
        losses = []
        for example in (self._examples[index] for index in random.integers(len(self._examples), size=SLICES_IN_A_STEP)):
            logits = self.logits(example, _grown_boxes(example.masks, random))
            losses.append(dice_and_cross_entropy(logits[None], torch.from_numpy(example.masks)[None].to(logits)))
        return torch.stack(losses).mean()

    def logits(self, example: Example, boxes: np.ndarray) -> torch.Tensor:
        embedding = _encoded(self._segmenter, example) if example.embedding is None else example.embedding
        return self._segmenter.decode(embedding.to(self._segmenter.device, torch.float32), boxes, example.picture.shape)


def train(
    checkpoint: Checkpoint,
    cases: list[list[Example]],
    unseen: list[Example],
    settings: ElbowTraining,
    run: Run,
    progress: Progress,
) -> Trained:
    segmenter, is_full = Segmenter(checkpoint.network, checkpoint.scaling, run.device), settings.preset == "paper"
    # The cases take turns, so that all are there if the time runs out.
    examples = [one for turn in itertools.zip_longest(*cases) for one in turn if one]
    run.is_on(array for one in examples for array in (one.picture, one.masks))
    segmenter.network.prompt_encoder.requires_grad_(False)
    weights = segmenter.network.state_dict()  # taken now, while the encoder has its full precision
    if not is_full:
        segmenter.freeze_encoder()
        examples = list(_cached(segmenter, examples, run, progress))
    steps = settings.steps or (PAPER_EPOCHS * len(examples) // SLICES_IN_A_STEP if is_full else QUICK_STEPS)
    course = BoxCourse(segmenter, examples)
    history = fit(course, Schedule(steps, 1e-4, weight_decay=0.01, mixed_precision=False), run, progress)

    data = {"patients": len({one.patient for one in examples}), "slices": len(examples), "licence": settings.licence}
    facts = {"settings": {"scaling": checkpoint.scaling}, "training_data": data}
    if not is_full and (base := checkpoint.description.get("name")):  # the rest is in the catalogue
        weights, facts = (
            {name: one for name, one in weights.items() if name.startswith("mask_decoder")},
            facts | {"base": base},
        )
    return Trained(weights, facts, {"SAM": history}, _measured(course, unseen, progress) if unseen else None)


def _encoded(segmenter: Segmenter, example: Example) -> torch.Tensor:
    return segmenter.encode(example.picture[None], example.prompt.tokens)[0]


def _cached(segmenter: Segmenter, examples: list[Example], run: Run, progress: Progress) -> Iterable[Example]:
    for example in tracked(examples, "Encoding the slices", progress):
        yield replace(example, embedding=_encoded(segmenter, example).cpu().half())
        if run.is_past(ENCODING_SHARE):
            return


def _grown_boxes(masks: np.ndarray, random: np.random.Generator) -> np.ndarray:
    tight = np.array([(x.start, y.start, x.stop, y.stop) for y, x in map(bounding_box, masks)])
    grown = tight + random.uniform(0, MOST_GROWTH_PIXELS, tight.shape) * (-1, -1, 1, 1)
    return np.clip(grown / np.tile(masks.shape[:0:-1], 2), 0, 1)


@torch.no_grad()
def _measured(course: BoxCourse, unseen: list[Example], progress: Progress) -> Evaluation:
    """From boxes around the true bones, before any correction."""
    scores: dict[int, list[tuple[float, str]]] = {bone: [] for bone in LONG_BONES}
    for example in tracked(unseen, "Measuring", progress):
        found = course.logits(example, example.prompt.boxes).cpu().numpy() > 0
        for bone, mask, truth in zip(example.prompt.bones, found, example.masks, strict=True):
            scores[bone].append((iou(mask, truth), example.patient))
    figures = {
        f"{bone.key} slice_iou_median": median_figure(*zip(*scores[bone], strict=True))
        for bone in LONG_BONES
        if scores[bone]
    }
    return Evaluation(figures, [], len({one.patient for one in unseen}))
