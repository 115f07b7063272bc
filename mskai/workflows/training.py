"""From a training run to a model folder, and adding a case to a training set."""

import dataclasses
import itertools
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from mskai.io.output import OutputFolder
from mskai.store.cards import CARD, Card, read_card
from mskai.training.settings import TrainingSettings

if TYPE_CHECKING:
    from mskai.training.run import Run
    from mskai.training.trained import Trained

CHECKPOINTS = ".checkpoints"
PATHS = ("model", "pretrain")  # settings that could name a patient


def train_into(
    folder: Path, overwrite: bool, method: str, settings: TrainingSettings, train: Callable[["Run"], "Trained"]
) -> Card:
    """A folder is a model only once it has its card. Until then it holds checkpoints, from which a rerun resumes.

    Returns the card, or under torchrun nothing in all but the first process.
    """
    from mskai.store.weights import write_model
    from mskai.training.run import Run

    output, run = OutputFolder(folder, overwrite, last=CARD), Run(settings, folder / CHECKPOINTS, overwrite)
    with output.writing():
        trained = train(run)
    if run.rank:
        return {}
    training = {name: value for name, value in dataclasses.asdict(settings).items() if name not in PATHS} | {
        "device": run.device_description,
        "processes": run.processes,
        "minutes": round(run.minutes, 1),
        "steps": {title: len(history.losses) for title, history in trained.histories.items()},
    }
    results = trained.held_out and {"patients": trained.held_out.patients} | trained.held_out.results()
    with output.staging() as stage:
        trained.draw_curves(stage / "learning-curve.png")
        write_model(stage, method, trained.weights, trained.facts | {"results": results, "training": training})
    shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
    return read_card(folder)


def new_case_name(folder: Path, patient: int) -> str:
    """Patients are numbered, so that no name reaches the training set."""
    names = (f"p{patient:03}_{case}" for case in itertools.count(1))
    return next(name for name in names if not any(folder.glob(f"**/{name}*")))
