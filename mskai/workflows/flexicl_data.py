"""Folders of annotated sweeps: adding to them, training on them and measuring on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mskai.errors import InputError, Problems
from mskai.evaluation import Evaluation
from mskai.flexicl.labelled import LabelledSweep
from mskai.flexicl.provenance import annotated_frames, marked_as_users
from mskai.flexicl.settings import FlexICLTraining
from mskai.io.output import OutputFolder
from mskai.io.pictures import write_picture
from mskai.io.reading import visible_folders
from mskai.io.report import write_evaluation
from mskai.io.seg_nrrd import write_segmentation
from mskai.io.sweep_masks import read_sweep_masks
from mskai.io.sweeps import read_sweep
from mskai.patients import patients_of
from mskai.progress import Progress, Stopwatch, silent, tracked
from mskai.scan_area import scan_area
from mskai.store.cards import Card
from mskai.workflows.training import new_case_name, train_into

if TYPE_CHECKING:
    from mskai.training.run import Run
    from mskai.training.trained import Trained


def checked_cases(folder: Path, fewest: int, progress: Progress) -> list[LabelledSweep]:
    """SWEEP/frames beside SWEEP/masks. Each needs the `fewest` annotated frames."""
    sweeps = [folder] if (folder / "frames").is_dir() else visible_folders(folder)
    if not sweeps:
        raise InputError(f"{folder} holds no sweeps. Give each a folder, with the folders frames and masks in it.")
    cases, problems = [], Problems()
    for path, patient in zip(
        tracked(sweeps, "Checking the data", progress), patients_of([one.name for one in sweeps]), strict=True
    ):
        with problems.noted(path.name):
            sweep = read_sweep(path / "frames")
            masks, named = read_sweep_masks(path / "masks", sweep)
            annotated = sorted({*named, *annotated_frames(masks)})
            if len(annotated) < fewest or not masks.layers[:, annotated].any():
                raise InputError(f"It needs masks on at least {fewest} frames, and not all of them empty.")
            cases.append(LabelledSweep(sweep, masks, annotated, patient))
    problems.refuse_if_any()
    return cases


def train_folder(
    data: Path, model: Path, overwrite: bool, settings: FlexICLTraining, progress: Progress = silent
) -> Card:
    def train_on_data(run: "Run") -> "Trained":
        from mskai.flexicl.vit.training import train

        examples = [one for case in checked_cases(data, 2, progress) for one in case.examples()]
        return train(examples, settings, run, progress)[1]

    return train_into(model, overwrite, "flexicl", settings, train_on_data)


def evaluate_folder(
    data: Path,
    output: OutputFolder | None,
    engines: Sequence[str],
    protocols: Sequence[str],
    settings: FlexICLTraining,
    progress: Progress = silent,
) -> Evaluation:
    from mskai.flexicl.evaluation import evaluate

    stopwatch = Stopwatch(progress)
    evaluation = evaluate(checked_cases(data, 3, stopwatch), engines, protocols, settings, stopwatch)
    write_evaluation(output, "flexicl", settings, evaluation, stopwatch.seconds())
    return evaluation


def add_case(case: LabelledSweep, training_set: OutputFolder, progress: Progress = silent) -> str:
    """Save the frames without the scanner's banner, and the masks of the user's frames alone."""
    name, area = new_case_name(training_set.path, int(case.patient)), scan_area(case.sweep.frames)
    masks = marked_as_users(case.keeping(case.annotated).masks, case.annotated)
    with training_set.staging() as stage:
        for part in ("frames", "masks"):
            (stage / name / part).mkdir(parents=True)
        for number, frame in enumerate(tracked(case.sweep.frames, "Writing", progress)):
            write_picture(stage / name / "frames" / f"{number:04}.png", np.where(area, frame, 0))
        write_segmentation(stage / name / "masks" / "masks.seg.nrrd", masks)
    return name
