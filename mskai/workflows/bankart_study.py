"""Reading and sorting the DICOM files of one MRI study."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mskai.bankart.sorting import sort_study
from mskai.errors import InputError
from mskai.geometry import Volume
from mskai.io.dicom_index import Stack, dicom_files, find_stacks
from mskai.io.dicom_volume import read_stack, stack_geometry
from mskai.io.reading import reading
from mskai.mri import EXCLUDED, Header, Series, Study
from mskai.progress import Progress, silent, tracked


def sorted_series(study: Path | Sequence[Path], progress: Progress = silent) -> list[tuple[Series, Stack]]:
    """From a folder or a list of files. Each series comes with its largest stack of parallel slices."""
    if isinstance(study, Path):
        with reading(study, "a study"):
            study = dicom_files(study)
    by_series = defaultdict(list)
    for stack in find_stacks(list(study), progress):
        by_series[stack[0].tag("SeriesInstanceUID")].append(stack)
    groups = [sorted(stacks, key=len, reverse=True) for stacks in by_series.values()]
    if not groups:
        raise InputError("There are no DICOM images there. Give the folder of an MRI study.")
    if len(studies := {stacks[0][0].tag("StudyInstanceUID") for stacks in groups}) > 1:
        raise InputError(f"The folder holds {len(studies)} studies. Give the folder of one.")
    return list(zip(sort_study(list(map(_header, groups))), (stacks[0] for stacks in groups), strict=True))


def read_study(study: Path | Sequence[Path], progress: Progress = silent) -> Study:
    used = [(series, stack) for series, stack in sorted_series(study, progress) if series.view != EXCLUDED]
    return [(series, _volume(series, stack)) for series, stack in tracked(used, "Reading the slices", progress)]


def read_every_series(study: Path | Sequence[Path], progress: Progress = silent) -> list[tuple[Series, Volume | None]]:
    """For a user who may correct the sorting. An excluded series that is no volume has none."""
    loaded: list[tuple[Series, Volume | None]] = []
    for series, stack in tracked(sorted_series(study, progress), "Reading the slices", progress):
        try:
            loaded.append(
                (series, _volume(series, stack) if len(stack) == series.slices or series.view != EXCLUDED else None)
            )
        except InputError:
            if series.view != EXCLUDED:
                raise
            loaded.append((series, None))
    return loaded


def _volume(series: Series, stack: Stack) -> Volume:
    try:
        return read_stack(stack, np.float32, silent)
    except InputError as error:
        raise InputError(f"Series {series.number}: {error}") from error


def _header(stacks: list[Stack]) -> Header:
    first, normals = stacks[0][0], np.array([np.cross(*stack[0].orientation) for stack in stacks])
    centre = stack_geometry(stacks[0]).to_patient(
        np.array([len(stacks[0]), first.header.Rows, first.header.Columns]) / 2
    )
    return Header(first.tag, normals, sum(map(len, stacks)), centre)
