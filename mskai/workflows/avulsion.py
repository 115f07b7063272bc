"""The avulsion method from files to files."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mskai.avulsion.method import examine
from mskai.avulsion.preview import preview_tiles
from mskai.avulsion.settings import AvulsionSettings
from mskai.errors import InputError
from mskai.io.output import OutputFolder
from mskai.io.pictures import write_picture, write_pictures
from mskai.io.report import Facts, write_report
from mskai.io.sweeps import read_sweep, ultrasound_files
from mskai.preview import sheet
from mskai.progress import Progress, Stopwatch, silent
from mskai.stills import BlankPictureError

PREVIEWED = 6


def run_on_files(
    paths: Sequence[Path], output: OutputFolder, settings: AvulsionSettings, progress: Progress = silent
) -> list[dict[str, Any]]:
    """Each path is a still, a cine file, or a folder of one sweep's frames. Returns the report's `images`."""
    if repeated := [name for name, count in Counter(path.name.casefold() for path in paths).items() if count > 1]:
        raise InputError(
            f"Several inputs are named {repeated[0]}, and the report tells them apart by name. Rename one."
        )
    return _run(((path.name, read_sweep(path, keep_colour=True).frames) for path in paths), output, settings, progress)


def cases_in(folder: Path) -> dict[str, list[Path]]:
    return {path.name: [path] for path in ultrasound_files(folder)}


def run_case(paths: list[Path], output: OutputFolder, settings: AvulsionSettings) -> None:
    run_on_files(paths, output, settings)


def columns_of(report: dict[str, Any]) -> dict[str, Any]:
    (image,) = report["images"]
    return {"score": image["score"], "regions to review": image["has_regions_to_review"], "verdict": image["verdict"]}


def demo(output: OutputFolder, progress: Progress) -> str:
    from mskai.phantoms.bone import bone_still

    pictures = ((name, bone_still(fragment=name == "fragment")[0][None]) for name in ("whole", "fragment"))
    whole, broken = _run(pictures, output, AvulsionSettings(), progress)
    return f"Score {broken['score']:.2f} for a simulated bone with a fragment, and {whole['score']:.2f} without"


def _run(
    inputs: Iterable[tuple[str, np.ndarray]], output: OutputFolder, settings: AvulsionSettings, progress: Progress
) -> list[dict[str, Any]]:
    stopwatch, images, worst = Stopwatch(progress), [], []
    stopwatch("Reading", 0)
    with output.staging() as folder:
        for number, (name, frames) in enumerate(inputs, start=1):
            try:
                result = examine(frames, settings, stopwatch)
            except BlankPictureError as error:
                raise InputError(f"{name}: {error}") from error
            map_name = f"errors-{number}.{'png' if len(frames) == 1 else 'tif'}"
            write_pictures(folder / map_name, result.errors)
            images.append({"file": name, "error_map": map_name} | result.summary())
            worst.append((-max(result.scores), number, preview_tiles(frames, result, f"image {number}")))
            worst = sorted(worst)[:PREVIEWED]
        write_picture(folder / "preview.png", sheet([tile for *_, tiles in worst for tile in tiles], columns=3))
        warnings = [f"{image['file']}: {warning}" for image in images for warning in image["warnings"]]
        facts = Facts(result.device, warnings, {"model": result.model, "images": images})
        write_report(folder, "avulsion", settings, facts, stopwatch.seconds())
    return images
