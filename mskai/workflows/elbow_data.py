"""Folders of labelled elbow CTs: adding to them, training on them and measuring on them."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mskai.elbow.bones import LONG_BONES
from mskai.elbow.evaluation import compare, summarised
from mskai.elbow.hounsfield import check_ct
from mskai.elbow.method import reconstruct
from mskai.elbow.settings import ElbowSettings, ElbowTraining
from mskai.errors import InputError, Problems
from mskai.evaluation import Evaluation
from mskai.geometry import Volume, pasted
from mskai.io.ct import read_ct
from mskai.io.itk_files import write_volume
from mskai.io.output import OutputFolder
from mskai.io.report import write_evaluation
from mskai.patients import held_out, patients_of
from mskai.progress import Progress, Stopwatch, silent, tracked, within
from mskai.store.cards import Card
from mskai.workflows.elbow import LABELS_MARK, read_labels, volumes_in
from mskai.workflows.training import new_case_name, train_into

if TYPE_CHECKING:
    from mskai.training.run import Run
    from mskai.training.trained import Trained

MEASURED_SLICES = 20  # of each held-out case


@dataclass(frozen=True)
class Case:
    name: str
    ct: Path
    labels: Path

    def read(self) -> tuple[Volume, Volume]:
        """The CT, and the labels on its grid."""
        ct = read_ct(self.ct).volume
        check_ct(ct)
        return ct, _on_grid(read_labels(self.labels), ct)


def checked_cases(folder: Path, progress: Progress) -> list[Case]:
    """NAME.nrrd or a DICOM folder NAME, beside NAME-labels.nrrd or NAME.seg.nrrd, in any volume format."""
    cases, problems = [], Problems()
    named = volumes_in(folder)
    scans = {name: path for name, path in named if not LABELS_MARK.search(name)}
    labels = {LABELS_MARK.sub("", name): path for name, path in named if name not in scans}
    for name in tracked(sorted(scans | labels), "Checking the data", progress):
        with problems.noted(name):
            if name not in scans or name not in labels:
                raise InputError(f"It needs both a CT, such as {name}.nrrd, and labels, such as {name}-labels.nrrd.")
            cases.append(Case(name, scans[name], labels[name]))
            cases[-1].read()
    problems.refuse_if_any()
    if not cases:
        raise InputError(f"{folder} holds no labelled CT, such as case1.nrrd beside case1-labels.nrrd.")
    return cases


def train_folder(
    data: Path, model: Path, overwrite: bool, settings: ElbowTraining, progress: Progress = silent
) -> Card:
    def train_on_data(run: "Run") -> "Trained":
        from mskai.elbow.sam.checkpoint import load_checkpoint
        from mskai.elbow.sam.training import examples_of, train

        cases = checked_cases(data, progress)
        patients, start = patients_of([case.name for case in cases]), load_checkpoint(settings.model, "auto", progress)
        spared = held_out(patients, settings.held_out, settings.seed)
        count = math.ceil(settings.slices / np.count_nonzero(~spared))
        learnt, unseen = [], []
        for case, patient, is_spared in zip(
            tracked(cases, "Cropping the slices", progress), patients, spared, strict=True
        ):
            examples = examples_of(*case.read(), patient, count, start.scaling, settings.seed)
            if is_spared:
                unseen += examples[:MEASURED_SLICES]
            else:
                learnt.append(examples)
        return train(start, learnt, unseen, settings, run, progress)

    return train_into(model, overwrite, "elbow", settings, train_on_data)


def add_case(ct: Volume, labels: Volume, patient: int, training_set: OutputFolder, progress: Progress = silent) -> str:
    name, on_grid = new_case_name(training_set.path, patient), _on_grid(labels, ct)
    progress("Writing", 0)
    with training_set.staging() as stage:
        write_volume(stage / f"{name}.nrrd", ct)
        write_volume(stage / f"{name}-labels.nrrd", on_grid)
    return name


def evaluate_folder(
    folder: Path, output: OutputFolder | None, settings: ElbowSettings, progress: Progress
) -> Evaluation:
    stopwatch = Stopwatch(progress)
    cases = checked_cases(folder, stopwatch)
    scores, warnings, device, model = [], [], "cpu", None
    for number, case in enumerate(cases):
        ct, truth = case.read()
        try:
            result = reconstruct(ct, None, settings, within(stopwatch, f"Case {number + 1} of {len(cases)}"))
            found, device, model = result.masks.layers[0], result.device, result.details["model"]
        except InputError as error:  # leaving the case out would flatter the method
            warnings.append(f"Case {number + 1} was refused, and scores 0: {error}")
            found = np.zeros_like(truth.voxels)
        scores.append(compare(found, truth))
    patients = patients_of([case.name for case in cases])
    evaluation = Evaluation(summarised(scores, patients), scores, len(set(patients)), device, model, warnings)
    write_evaluation(output, "elbow", settings, evaluation, stopwatch.seconds())
    return evaluation


def _on_grid(labels: Volume, ct: Volume) -> Volume:
    if (on_grid := pasted(labels, ct)) is None:
        raise InputError("The labels are not on the CT's grid. Save them with the CT as their reference volume.")
    if not np.isin(labels.voxels, LONG_BONES).any():
        raise InputError("No humerus, ulna or radius is labelled.")
    return on_grid
