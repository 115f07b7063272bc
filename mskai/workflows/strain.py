"""The strain method from files to files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted

from mskai.boxes import overlaps
from mskai.errors import InputError
from mskai.io.output import OutputFolder
from mskai.io.pictures import write_picture
from mskai.io.report import write_report
from mskai.io.sweeps import read_sweep, ultrasound_files
from mskai.laterality import SIDES, side_of_tag
from mskai.progress import Progress, Stopwatch, silent
from mskai.strain.method import compare
from mskai.strain.preview import preview
from mskai.strain.result import Comparison
from mskai.strain.settings import StrainSettings

SIDE_IN_NAME = re.compile(r"(.*?[^-_ .])[-_ .]+(left|right|l|r)", re.IGNORECASE)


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


def cases_in(folder: Path) -> dict[str, list[Path]]:
    """Pictures that share a name but for its _left or _right, the left first. Any other picture is on its own."""
    cases = defaultdict(list)
    for path in sorted(ultrasound_files(folder), key=_side_of):
        cases[match[1].casefold() if (match := SIDE_IN_NAME.fullmatch(path.stem)) else path.name].append(path)
    return dict(natsorted(cases.items()))


def check_pair(paths: list[Path]) -> None:
    if tuple(map(_side_of, paths)) != SIDES:
        names = ", ".join(path.name for path in paths)
        raise InputError(f"{names} is unpaired. A pair is one picture whose name ends in _left, and one in _right.")


def run_case(paths: list[Path], output: OutputFolder, settings: StrainSettings) -> None:
    if _side_of(paths[0]) in SIDES:  # or else it is a split screen
        check_pair(paths)
    run_on_files(paths, output, settings)


def columns_of(report: dict[str, Any]) -> dict[str, Any]:
    counts = {f"findings {side}": sum(one["side"] == side for one in report["findings"]) for side in SIDES}
    return counts | {"highest confidence": max((one["confidence"] for one in report["findings"]), default=None)}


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


def _side_of(path: Path) -> str:
    return side_of_tag(match[2] if (match := SIDE_IN_NAME.fullmatch(path.stem)) else "")
