"""What training returns, and its picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mskai.evaluation import Evaluation
from mskai.training.loop import History


@dataclass(frozen=True)
class Trained:
    weights: dict[str, torch.Tensor]
    facts: dict[str, Any]
    """For the card."""
    histories: dict[str, History]
    held_out: Evaluation | None = None
    """Measured on patients that training did not see, if there were enough to spare any."""

    def draw_curves(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6, 1 + 2.5 * len(self.histories)), layout="constrained")
        for number, (title, history) in enumerate(self.histories.items(), start=1):
            axes = figure.add_subplot(len(self.histories), 1, number, title=title, xlabel="step", ylabel="loss")
            groups = np.array_split(np.arange(len(history.losses)), min(len(history.losses), 200))
            axes.plot([group.mean() for group in groups], [np.take(history.losses, group).mean() for group in groups])
            axes.plot(list(history.validations), list(history.validations.values()), ".-")
            axes.legend(["training", "validation"][: 1 + bool(history.validations)])
        figure.savefig(path)
