"""Folders of labelled pairs: adding to them, training on them and measuring on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mskai.boxes import clipped
from mskai.errors import Problems
from mskai.evaluation import Evaluation
from mskai.io.annotations import read_boxes, write_boxes
from mskai.io.output import OutputFolder
from mskai.io.pictures import write_picture
from mskai.io.report import write_evaluation
from mskai.laterality import SIDES
from mskai.patients import patients_of
from mskai.progress import Progress, Stopwatch, silent, tracked
from mskai.store.cards import Card
from mskai.strain.alignment import line_up
from mskai.strain.evaluation import Tally, detection_figures
from mskai.strain.method import compare
from mskai.strain.settings import StrainSettings, StrainTraining
from mskai.strain.sides import both_sides
from mskai.strain.training import Side, train
from mskai.training.run import Run
from mskai.training.trained import Trained
from mskai.workflows.strain import cases_in, check_pair, read_still
from mskai.workflows.training import new_case_name, train_into


@dataclass(frozen=True, eq=False)
class Pair:
    """Left, then right."""

    pictures: list[np.ndarray]
    boxes: list[np.ndarray]
    patient: str


def checked_pairs(folder: Path, progress: Progress) -> list[Pair]:
    problems, pairs = Problems(), []
    files = cases_in(folder / "images" if (folder / "images").is_dir() else folder)
    for name, patient in zip(tracked(files, "Checking the data", progress), patients_of(list(files)), strict=True):
        with problems.noted(name):
            check_pair(files[name])
            pictures, sizes = zip(*map(read_still, files[name]), strict=True)
            both_sides(*pictures)
            shapes = (picture.shape for picture in pictures)
            pairs.append(Pair(list(pictures), list(map(read_boxes, files[name], shapes, sizes)), patient))
    problems.refuse_if_any()
    return pairs


def train_folder(
    data: Path, model: Path, overwrite: bool, settings: StrainTraining, progress: Progress = silent
) -> Card:
    def train_on_data(run: Run) -> Trained:
        sides = []
        for pair in checked_pairs(data, progress):
            stills = both_sides(pair.pictures[0], pair.pictures[1])
            for view, still, boxes in zip(line_up(stills[0].echo, stills[1].echo)[:2], stills, pair.boxes, strict=True):
                sides.append(Side(view, clipped(boxes - still.corner, still.echo.shape), pair.patient))
        return train(sides, settings, run, progress)

    return train_into(model, overwrite, "strain", settings, train_on_data)


def evaluate_folder(
    data: Path, output: OutputFolder | None, settings: StrainSettings, progress: Progress = silent
) -> Evaluation:
    stopwatch, tallies, rows = Stopwatch(progress), [], []
    pairs = checked_pairs(data, stopwatch)
    for pair in tracked(pairs, "Comparing", stopwatch):
        result = compare(pair.pictures[0], pair.pictures[1], settings)
        for side, truth in zip(SIDES, pair.boxes, strict=True):
            own = [one for one in result.findings if one.side == side]
            tallies.append(
                Tally.of(
                    np.array([one.box for one in own]), np.array([one.confidence for one in own]), truth, pair.patient
                )
            )
        hits = sum(int(one.hits[:, 0].sum()) for one in tallies[-2:])
        rows.append({"lesions": sum(map(len, pair.boxes)), "findings": len(result.findings), "hits": hits})
    evaluation = Evaluation(
        detection_figures(tallies), rows, len({pair.patient for pair in pairs}), result.device, result.model
    )
    write_evaluation(output, "strain", settings, evaluation, stopwatch.seconds())
    return evaluation


def add_case(
    pictures: Sequence[np.ndarray | None],
    first_half: str,
    boxes: Sequence[np.ndarray],
    patient: int,
    training_set: OutputFolder,
    progress: Progress = silent,
) -> str:
    """Save both sides without the scanner's banner, with the boxes that the user accepted."""
    name, (left, right) = new_case_name(training_set.path, patient), pictures
    with training_set.staging() as stage:
        for side, still, own in zip(SIDES, both_sides(np.asarray(left), right, first_half), boxes, strict=True):
            write_picture(path := stage / f"{name}_{side}.png", still.echo)
            write_boxes(path, still.echo.shape, clipped(own - still.corner, still.echo.shape), "strain")
    return name
