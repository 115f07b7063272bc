"""Labelled studies and models: adding a case, training, importing and measuring."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path

from torch import Tensor

from mskai.bankart.ensemble import figures_of
from mskai.bankart.method import check_shoulder, classify
from mskai.bankart.model import reader_name
from mskai.bankart.networks import WholeSwin, from_torchvision
from mskai.bankart.settings import BankartSettings, BankartTraining
from mskai.bankart.training import Case, train
from mskai.errors import InputError, Problems
from mskai.evaluation import Evaluation
from mskai.io.itk_files import write_volume
from mskai.io.output import OutputFolder
from mskai.io.report import write_evaluation
from mskai.mri import Study
from mskai.patients import held_out
from mskai.progress import Progress, Stopwatch, silent, tracked
from mskai.store.cards import CARD, Card
from mskai.store.weights import load_weights, write_model
from mskai.training.run import Run
from mskai.training.trained import Trained
from mskai.workflows.bankart_labels import SAVED_CASE, listed_studies, mrnet
from mskai.workflows.training import new_case_name, train_into


def train_folder(
    data: Path, model: Path, overwrite: bool, settings: BankartTraining, progress: Progress = silent
) -> Card:
    def train_on_data(run: Run) -> Trained:
        problems, cases, knees = Problems(), [], []
        listed = [one for one in listed_studies(data, settings.label_column, problems) if one.split != "test"]
        has_sides = not any(one.split for one in listed)
        patients, labels = [one.patient for one in listed], [one.label for one in listed]
        spared = (
            held_out(patients, settings.held_out, settings.seed, labels)
            if has_sides
            else [one.split == "val" for one in listed]
        )
        for one, is_spared in zip(tracked(listed, "Checking the data", progress), spared, strict=True):
            with problems.noted(one.name):
                check_shoulder(study := one.read(), "shoulder")
                cases.append(Case.of(study, one.label, one.patient, has_sides, bool(is_spared)))
        for one in tracked(
            list(mrnet(Path(settings.pretrain))) if settings.pretrain else [], "Reading MRNet", progress
        ):
            with problems.noted(f"MRNet {one.name}"):
                knees.append(Case.of(one.read(), one.label, one.patient, False, one.split == "val"))
        problems.refuse_if_any()
        return train(cases, knees, has_sides, settings, run, progress)

    return train_into(model, overwrite, "bankart", settings, train_on_data)


def evaluate_folder(
    data: Path,
    output: OutputFolder | None,
    settings: BankartSettings,
    progress: Progress = silent,
    label_column: str = "",
) -> Evaluation:
    """Of ScopeMRI's layout, only the test split is used."""
    stopwatch, problems, scored = Stopwatch(progress), Problems(), []
    for one in tracked(
        [one for one in listed_studies(data, label_column, problems) if one.split in ("", "test")],
        "Classifying",
        stopwatch,
    ):
        with problems.noted(one.name):
            result = classify(one.read(), settings)
            scored.append((result.views, one.label, one.patient, result.threshold, result.probability))
    problems.refuse_if_any()
    if not scored:
        raise InputError(f"{data} lists no study to measure on.")
    views, labels, patients, thresholds, probabilities = zip(*scored, strict=True)
    rows = [
        {"label": label, "probability": value} | own
        for label, value, own in zip(labels, probabilities, views, strict=True)
    ]
    evaluation = Evaluation(
        figures_of(views, labels, patients, thresholds), rows, len(set(patients)), result.device, result.model
    )
    write_evaluation(output, "bankart", settings, evaluation, stopwatch.seconds())
    return evaluation


def import_checkpoints(
    checkpoints: Mapping[str, Path], contrast: str, model: Path, overwrite: bool, progress: Progress = silent
) -> None:
    """Make a model of checkpoints, by view, that the paper's authors' code saved."""
    output, weights = OutputFolder(model, overwrite, last=CARD), dict[str, Tensor]()
    if not checkpoints:
        raise InputError("Give the checkpoint of at least one view.")
    for view, path in tracked(checkpoints.items(), "Importing", progress):
        reader = WholeSwin()
        try:
            reader.load_state_dict(from_torchvision(load_weights(path)))
        except RuntimeError as error:
            raise InputError(
                f"{path.name} is not the authors' Swin V1: torchvision's swin_t under model, and a classifier."
            ) from error
        weights |= reader.state_dict(prefix=f"{reader_name(contrast, view)}.")
    facts = {
        "settings": {"preset": "imported", "mirror_left": False},
        "readers": [reader_name(contrast, view) for view in checkpoints],
        "thresholds": {},
        "training_data": {"source": "an imported checkpoint"},
        "results": None,
    }
    with output.staging() as stage:
        write_model(stage, "bankart", weights, facts)


def add_case(study: Study, label: int, patient: int, training_set: OutputFolder, progress: Progress = silent) -> str:
    """Save the series as the user has sorted them, with no header and no description."""
    name = new_case_name(training_set.path, patient)
    with training_set.staging() as stage:
        (stage / name).mkdir()
        for number, (_, volume) in enumerate(tracked(study, "Writing", progress)):
            write_volume(stage / name / f"{number}.nrrd", volume)
        rows = [dataclasses.asdict(series) | {"description": ""} for series, _ in study]
        (stage / name / SAVED_CASE).write_text(
            json.dumps({"format_version": 1, "label": label, "series": rows}, indent=2)
        )
    return name
