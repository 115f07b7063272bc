"""The paper's protocol and even spacing, for both engines and a U-Net."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from mskai.evaluation import Evaluation, mean_figure
from mskai.flexicl.fast.appearance import Appearance
from mskai.flexicl.fast.grid import WorkGrid
from mskai.flexicl.labelled import LabelledSweep
from mskai.flexicl.method import propagate
from mskai.flexicl.settings import FlexICLSettings, FlexICLTraining
from mskai.flexicl.vit.engine import paint_sweep
from mskai.flexicl.vit.training import train
from mskai.metrics import dice, iou
from mskai.progress import Progress, within
from mskai.training.run import Run

SHARE = 0.05


def evaluate(
    cases: list[LabelledSweep],
    engines: Sequence[str],
    protocols: Sequence[str],
    settings: FlexICLTraining,
    progress: Progress,
) -> Evaluation:
    """Each engine learns from 5% of each sweep's annotated frames. It is scored on the others with a structure."""
    patients = [case.patient for case in cases]
    scores: list[dict[str, float]] = [{} for _ in cases]
    for protocol in protocols:
        shown = [case.keeping(_chosen(case.annotated, protocol, settings.seed)) for case in cases]
        for engine in engines:
            step = within(progress, f"{engine}, {protocol}")
            predict = _predictor(engine, shown, settings, step)
            for case, given, own in zip(cases, shown, scores, strict=True):
                found = dataclasses.replace(
                    case.masks, layers=predict(given) if given.masks.layers.any() else given.masks.layers
                )
                tested = sorted(set(case.annotated) - set(given.annotated))
                pairs = [
                    (found.mask(one, n), truth)
                    for one in found.segments
                    for n in tested
                    if (truth := case.masks.mask(one, n)).any()
                ]
                for metric in (dice, iou):
                    own[f"{engine} {protocol} {metric.__name__}"] = float(
                        np.mean([metric(*pair) for pair in pairs] or [0])
                    )
    figures = {name: mean_figure([own[name] for own in scores], patients) for name in scores[0]}
    return Evaluation(figures, scores, len(set(patients)), Run(settings).device_description)


def _chosen(annotated: list[int], protocol: str, seed: int) -> list[int]:
    count = max(round(SHARE * len(annotated)), 2)
    if protocol == "random":
        return sorted(np.random.default_rng(seed).choice(annotated, count, replace=False).tolist())
    return [annotated[int((place + 0.5) * len(annotated) / count)] for place in range(count)]


def _predictor(
    engine: str, shown: list[LabelledSweep], settings: FlexICLTraining, progress: Progress
) -> Callable[[LabelledSweep], np.ndarray]:
    if engine == "fast":
        fast = _fast_settings(settings)
        return lambda case: propagate(case.sweep, case.masks, case.annotated, fast, progress=progress).masks.layers
    if engine == "unet":
        return lambda case: _unet(case, settings, progress)
    examples = [one for case in shown for one in case.examples()]
    painter, _ = train(examples, dataclasses.replace(settings, held_out=0), Run(settings), progress)
    return lambda case: paint_sweep(painter, case.sweep.frames, case.masks, case.annotated, progress)[0]


def _unet(case: LabelledSweep, settings: FlexICLTraining, progress: Progress) -> np.ndarray:
    """The fast engine's U-Net on its own, with no motion and no support frame."""
    drawn = np.stack([case.masks.mask(segment, case.annotated) for segment in case.masks.segments], axis=1)
    grid, layers = WorkGrid.fitted_to(case.sweep.frames, drawn), np.zeros_like(case.masks.layers)
    frames = np.stack([grid.shrink(frame) for frame in case.sweep.frames])
    network = Appearance(drawn.shape[1], Run(settings).device, settings.seed)
    network.learn(frames[case.annotated], grid.shrink_masks(drawn), _fast_settings(settings).learning_steps, progress)
    for segment, found in zip(case.masks.segments, network.find(frames, progress), strict=True):
        for labels, chance in zip(layers[segment.layer], found, strict=True):
            labels[grid.box][grid.enlarge(chance) > 127] = segment.value
    return layers


def _fast_settings(settings: FlexICLTraining) -> FlexICLSettings:
    steps = int(np.clip(settings.steps, 50, 20_000)) if settings.steps else FlexICLSettings.learning_steps
    return FlexICLSettings(device=settings.device, seed=settings.seed, learning_steps=steps)
