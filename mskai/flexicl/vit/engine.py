"""The `vit` engine: each frame is predicted from its nearest annotated one."""

import functools

import numpy as np
import torch

from mskai.device import choose_device, reduced_precision
from mskai.errors import InputError
from mskai.flexicl.prediction import Prediction
from mskai.flexicl.settings import FlexICLSettings
from mskai.flexicl.vit.canvas import View, canvas
from mskai.flexicl.vit.network import Design, Painter
from mskai.progress import Progress, tracked
from mskai.segmentation import Segmentation
from mskai.store.models import Model, resolve_model
from mskai.store.weights import load_weights


def predict(
    frames: np.ndarray, masks: Segmentation, annotated: list[int], settings: FlexICLSettings, progress: Progress
) -> Prediction:
    if not settings.model:
        raise InputError("The vit engine needs a model. Train one (mskai flexicl train), and choose it (--model).")
    model, device = resolve_model(settings.model, "flexicl", progress), choose_device(settings.device)
    layers, confidence = paint_sweep(_loaded(model, device.name), frames, masks, annotated, progress)
    return Prediction(layers, confidence, str(device), model=model.description)


@functools.lru_cache(maxsize=1)
def _loaded(source: Model, device: str) -> Painter:
    painter = Painter(Design(**source.card["settings"]))
    painter.load_state_dict(load_weights(source.weights))
    return painter.to(device).eval()


def paint_sweep(
    painter: Painter, frames: np.ndarray, masks: Segmentation, annotated: list[int], progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The layers of labels, and each frame's confidence."""
    layers, confidence = np.zeros_like(masks.layers), np.ones(len(frames))
    for frame in tracked(sorted(set(range(len(frames))) - set(annotated)), "Painting the masks", progress):
        support = min(annotated, key=lambda one: abs(one - frame))
        best = np.full(masks.layers[:, frame].shape, 0.5, np.float32)
        for segment in masks.segments:
            if (support_mask := masks.mask(segment, support)).any():
                chance = paint(painter, frames[support], support_mask, frames[frame])
                layers[segment.layer, frame][chance > best[segment.layer]] = segment.value
                np.maximum(best[segment.layer], chance, out=best[segment.layer])
                sharpness = 2 * chance[chance > 0.5].sum() / (chance.sum() + np.count_nonzero(chance > 0.5) + 1)
                confidence[frame] = min(confidence[frame], sharpness)
        confidence[frame] /= 1 + abs(frame - support) / 100
    return layers, confidence


@torch.no_grad()
def paint(painter: Painter, support: np.ndarray, support_mask: np.ndarray, query: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each of the query's pixels."""
    view, device = View.of(support_mask, painter.design.zoomed), painter.mask_token.device
    unknown = np.zeros_like(support_mask)
    shown = canvas(*map(view.quarter, (support, support_mask, query, unknown)))
    with reduced_precision(str(device)):
        painted = painter.query_masks(torch.from_numpy(shown)[None].to(device))
    return view.on_frame(painted[0].cpu().numpy(), query.shape)
