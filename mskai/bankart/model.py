"""A model: one reader for each view of standard MRI, and one for each view of arthrograms."""

import functools
from typing import Any

import numpy as np
import torch
from torch import nn

from mskai.bankart.networks import SWIN, EarlySwin, Filters, Head, WholeSwin
from mskai.bankart.slices import by_extremes, standardised, without_gain
from mskai.progress import Progress, silent
from mskai.store.models import Model, resolve_model
from mskai.store.weights import load_weights


def reader_name(contrast: str, view: str) -> str:
    return f"{contrast} {view}"


class BankartModel(nn.Module):
    def __init__(self, design: dict[str, Any], progress: Progress = silent) -> None:
        """`design` is the settings on its card. Its readers are added by the caller."""
        super().__init__()
        self.design, self.readers = design, nn.ModuleDict()
        self.backbone: Any = nn.Identity()
        if design["preset"] == "quick":
            self.backbone = EarlySwin(imagenet(progress)) if design["backbone"] == "swin" else Filters()

    def new_reader(self, weights: dict[str, torch.Tensor] | None = None) -> nn.Module:
        return Head(self.backbone.width) if self.design["preset"] == "quick" else WholeSwin(weights)

    def scaled(self, slices: np.ndarray, weighting: str) -> np.ndarray:
        if self.design["preset"] == "imported":
            return by_extremes(slices)
        return standardised(without_gain(slices), weighting, self.design["statistics"])

    @torch.inference_mode()
    def read(self, name: str, slices: np.ndarray, weighting: str) -> tuple[float, np.ndarray]:
        """A series' probability, and its evidence."""
        reader = self.readers[name]
        logit, evidence = reader(
            self.backbone(torch.from_numpy(self.scaled(slices, weighting)).to(next(reader.parameters()).device))
        )
        return float(logit.sigmoid()), evidence.cpu().numpy()


def imagenet(progress: Progress) -> dict[str, torch.Tensor]:
    return load_weights(resolve_model(SWIN, "backbone", progress).weights)


@functools.lru_cache(maxsize=1)
def loaded(source: Model, device: str) -> BankartModel:
    model = BankartModel(source.card["settings"])
    model.readers.update({name: model.new_reader() for name in source.card["readers"]})
    model.readers.load_state_dict(load_weights(source.weights))
    return model.to(device).eval()
