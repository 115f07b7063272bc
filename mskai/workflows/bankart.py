"""The Bankart method from files to files."""

import tempfile
from pathlib import Path
from typing import Any

from mskai.bankart.method import classify
from mskai.bankart.preview import preview
from mskai.bankart.result import Classification
from mskai.bankart.settings import BankartSettings, BankartTraining
from mskai.io.itk_files import write_volume
from mskai.io.output import OutputFolder
from mskai.io.pictures import write_picture
from mskai.io.reading import visible_folders
from mskai.io.report import write_report
from mskai.mri import Study
from mskai.progress import Progress, Stopwatch, silent, tracked
from mskai.workflows.bankart_study import read_study


def run_on_files(
    study: Path, output: OutputFolder, settings: BankartSettings, progress: Progress = silent
) -> Classification:
    stopwatch = Stopwatch(progress)
    return _run(read_study(study, stopwatch), output, settings, stopwatch)


def cases_in(folder: Path) -> dict[str, list[Path]]:
    return {path.name: [path] for path in visible_folders(folder)}


def run_case(paths: list[Path], output: OutputFolder, settings: BankartSettings) -> None:
    run_on_files(paths[0], output, settings)


def columns_of(report: dict[str, Any]) -> dict[str, Any]:
    combined = {name: report[name] for name in ("contrast", "probability", "threshold", "above_threshold")}
    return combined | report["views"]


def demo(output: OutputFolder, progress: Progress) -> str:
    from mskai.phantoms.shoulder import shoulder_study

    with tempfile.TemporaryDirectory() as folder:
        train_on_phantoms(Path(folder), progress)
        result = _run(
            shoulder_study(True, 1000, easy=True)[0], output, BankartSettings(model=folder), Stopwatch(progress)
        )
    return f"Probability {result.probability:.2f} for a simulated lesion, from a toy model that knows only phantoms"


def train_on_phantoms(model: Path, progress: Progress = silent) -> None:
    """A toy model in seconds and with no download, for the demo and the self-test. It is refused on real studies."""
    from mskai.bankart.training import Case, train
    from mskai.phantoms.shoulder import shoulder_study
    from mskai.workflows.training import train_into

    settings = BankartTraining(backbone="filters", steps=200)
    cases = [
        Case.of(shoulder_study(bool(seed % 2), seed, easy=True)[0], seed % 2, str(seed), True, is_validation=seed < 6)
        for seed in tracked(range(24), "Simulating studies", progress)
    ]
    train_into(model, True, "bankart", settings, lambda run: train(cases, [], True, settings, run, progress))


def _run(study: Study, output: OutputFolder, settings: BankartSettings, stopwatch: Stopwatch) -> Classification:
    result = classify(study, settings, stopwatch)
    stopwatch("Writing", 0)
    with output.staging() as folder:
        for number, reading in enumerate(result.readings, start=1):
            write_volume(folder / f"saliency-{number}.nrrd", reading.saliency)
        write_picture(folder / "preview.png", preview(study, result))
        write_report(folder, "bankart", settings, result, stopwatch.seconds())
    return result
