"""The strain method from files to files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mskai.boxes import overlaps
from mskai.errors import InputError
from mskai.io.output import OutputFolder
from mskai.io.pictures import write_picture
from mskai.io.report import write_report
from mskai.io.sweeps import read_sweep
from mskai.progress import Progress, Stopwatch, silent
from mskai.strain.method import compare
from mskai.strain.preview import preview
from mskai.strain.result import Comparison
from mskai.strain.settings import StrainSettings


def run_on_files(
    paths: Sequence[Path], output: OutputFolder, settings: StrainSettings, progress: Progress = silent
) -> Comparison:
    """`paths` are the left and the right side's picture, or one split screen."""
    stopwatch = Stopwatch(progress)
    stopwatch("Reading", 0)
    pictures, sizes = zip(*map(read_still, paths), strict=True)
    return _run(pictures, (sizes[0], sizes[-1]), output, settings, stopwatch)


def read_still(path: Path) -> tuple[np.ndarray, float | None]:
    """The picture, and its pixels' size in millimetres if that is known."""
    sweep = read_sweep(path, keep_colour=True)
    if len(sweep.frames) > 1:
        raise InputError(f"{path.name} has {len(sweep.frames)} frames. Save the one to compare as a still.")
    return sweep.frames[0], sweep.mm_per_pixel


def demo(output: OutputFolder, progress: Progress) -> str:
    from mskai.phantoms.muscle import muscle_pair

    left, right, tear = muscle_pair()
    findings = _run((left, right), (None, None), output, StrainSettings(), Stopwatch(progress)).findings
    overlap = overlaps(np.array([one.box for one in findings if one.side == "right"]), tear).max(initial=0)
    return f"{len(findings)} finding(s) in a simulated pair, with IoU {overlap:.2f} on its one tear"


def _run(
    pictures: Sequence[np.ndarray],
    sizes: Sequence[float | None],
    output: OutputFolder,
    settings: StrainSettings,
    stopwatch: Stopwatch,
) -> Comparison:
    result = compare(pictures[0], pictures[1] if len(pictures) > 1 else None, settings, sizes, stopwatch)
    stopwatch("Writing", 0)
    with output.staging() as folder:
        write_picture(folder / "preview.png", preview((pictures[0], pictures[-1]), result))
        write_report(folder, "strain", settings, result, stopwatch.seconds())
    return result
