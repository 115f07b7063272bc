"""Folders of pictures: adding to them, training, calibrating and measuring on them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mskai.avulsion.evaluation import evaluate
from mskai.avulsion.model import load_model
from mskai.avulsion.settings import AvulsionSettings, AvulsionTraining, Calibration
from mskai.avulsion.training import Example, fingerprint, train
from mskai.avulsion.verdict import kind_of, threshold_for
from mskai.boxes import clipped
from mskai.errors import InputError, Problems
from mskai.evaluation import Evaluation
from mskai.io.annotations import read_boxes, write_boxes
from mskai.io.output import OutputFolder
from mskai.io.pictures import brightness, open_picture, picture_files, write_picture
from mskai.io.report import write_evaluation
from mskai.io.sweeps import read_sweep, ultrasound_files
from mskai.patients import patients_of
from mskai.places import RESOURCES
from mskai.progress import Progress, Stopwatch, silent, tracked
from mskai.stills import Still, stills_of
from mskai.store.cards import Card, read_card, update_card
from mskai.training.run import Run
from mskai.training.trained import Trained
from mskai.workflows.training import new_case_name, train_into

FRAMES_OF_A_SWEEP = 20  # for training; neighbouring frames add little


def train_folder(
    data: Path, model: Path, overwrite: bool, settings: AvulsionTraining, progress: Progress = silent
) -> Card:
    def train_on_data(run: Run) -> Trained:
        examples, problems, files = [], Problems(), _normal_files(data)
        for path, patient in zip(tracked(files, "Checking the data", progress), _patients(files), strict=True):
            with problems.noted(path.name):
                sweep = read_sweep(path, keep_colour=True)
                boxes = read_boxes(path, sweep.frames.shape[1:], sweep.mm_per_pixel)
                for still in _sampled(sweep.frames):
                    if still.has_doppler:
                        raise InputError("It has a Doppler overlay. Leave it out.")
                    inside = clipped(boxes - still.corner, still.echo.shape)
                    box = np.hstack([inside[:, :2].min(axis=0), inside[:, 2:].max(axis=0)]) if len(boxes) else None
                    examples.append(Example(still.echo, patient, box))
        problems.refuse_if_any()
        return train(examples, settings, run, progress)

    return train_into(model, overwrite, "avulsion", settings, train_on_data)


def calibrate_folder(data: Path, name: str, settings: Calibration, progress: Progress = silent) -> Card:
    """Set a model's threshold, and what it covers, from normal cases. Patients that training saw are left out."""
    if not (settings.view.strip() and settings.probe.strip() and 0 < settings.youngest <= settings.oldest):
        raise InputError("State the view, the probe, and the youngest and oldest age that these normal scans cover.")
    model, source, _ = load_model(name, settings.device, progress)
    if source.weights.is_relative_to(RESOURCES):
        raise InputError("The bundled model knows only leg bones, and gives no verdict. Train one on your own scans.")
    files, problems, cases, seen_patients = _normal_files(data), Problems(), [], set()
    for path, patient in zip(tracked(files, "Scoring the normal cases", progress), _patients(files), strict=True):
        with problems.noted(path.name):
            frames = read_sweep(path, keep_colour=True).frames
            if set(source.card["seen"]) & {fingerprint(still.echo) for still in _sampled(frames)}:
                seen_patients.add(patient)
            if patient not in seen_patients:
                score = max(model.look(one.echo).score("bone") for one in stills_of(frames))
                cases.append((patient, kind_of(len(frames)), score))
    problems.refuse_if_any()
    unseen = [case for case in cases if case[0] not in seen_patients]
    threshold, kinds = (
        threshold_for([score for *_, score in unseen], settings.specificity),
        {kind for _, kind, _ in unseen},
    )
    if len(kinds) > 1:
        raise InputError(
            "There are both stills and sweeps, which score differently. Calibrate on the kind that you use."
        )
    covers = {
        "view": settings.view,
        "probe": settings.probe,
        "ages": [settings.youngest, settings.oldest],
        "kind": kinds.pop(),
    }
    calibration = {
        "specificity": settings.specificity,
        "cases": len(unseen),
        "patients": len({case[0] for case in unseen}),
    }
    facts = {
        "thresholds": source.card["thresholds"] | {"score": threshold},
        "covers": covers,
        "calibration": calibration,
    }
    update_card(source.weights.parent, facts)
    return read_card(source.weights.parent)


def evaluate_folder(
    data: Path, output: OutputFolder | None, settings: AvulsionSettings, progress: Progress = silent
) -> Evaluation:
    """`data` has the folders normal and abnormal, and for pixel AUC, masks named after the abnormal pictures."""
    stopwatch, normal, abnormal = (
        Stopwatch(progress),
        ultrasound_files(data / "normal"),
        ultrasound_files(data / "abnormal"),
    )
    masks, files = {path.stem.casefold(): path for path in picture_files(data / "masks")}, normal + abnormal

    warnings: list[str] = []

    def cases() -> Iterator[tuple[Still, bool, np.ndarray | None]]:
        problems = Problems()
        for number, path in enumerate(tracked(files, "Examining", stopwatch)):
            with problems.noted(path.name):
                frames, is_abnormal = read_sweep(path, keep_colour=True).frames, number >= len(normal)
                mask = (
                    brightness(open_picture(masks[key]))
                    if is_abnormal and (key := path.stem.casefold()) in masks
                    else None
                )
                if len(frames) > 1:
                    raise InputError("It is a sweep. Measure on stills.")
                if mask is not None and mask.shape != frames.shape[1:3]:
                    mask = None
                    warnings.append(f"The mask of case {number + 1} has another size, so pixel AUC leaves it out.")
                yield Still.of(frames[0]), is_abnormal, None if mask is None else mask > mask.max() / 2
        problems.refuse_if_any()

    evaluation = evaluate(cases(), _patients(files), settings, stopwatch)
    evaluation.warnings.extend(warnings)
    write_evaluation(output, "avulsion", settings, evaluation, stopwatch.seconds())
    return evaluation


def add_case(
    picture: np.ndarray, boxes: np.ndarray, patient: int, training_set: OutputFolder, progress: Progress = silent
) -> str:
    """Save a normal picture without the scanner's banner, with the box around its bone."""
    name, still = new_case_name(training_set.path, patient), Still.of(picture)
    with training_set.staging() as stage:
        write_picture(stage / f"{name}.png", still.echo)
        write_boxes(stage / f"{name}.png", still.echo.shape, clipped(boxes - still.corner, still.echo.shape), "bone")
    return name


def _normal_files(folder: Path) -> list[Path]:
    return ultrasound_files(folder / "normal" if (folder / "normal").is_dir() else folder)


def _patients(files: list[Path]) -> list[str]:
    return patients_of([path.stem for path in files])


def _sampled(frames: np.ndarray) -> Iterator[Still]:
    return stills_of(frames[:: 1 + (len(frames) - 1) // FRAMES_OF_A_SWEEP])
