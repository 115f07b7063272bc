"""Finding the stacks of slices in a folder of DICOM files, from their headers alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.misc import is_dicom

from mskai.errors import InputError
from mskai.io.reading import is_disc_index, reading, visible_files
from mskai.progress import Progress, tracked

# Scanners break DICOM's rules in harmless ways, and pydicom's warnings about that quote the header into the log.
pydicom.config.settings.reading_validation_mode = pydicom.config.IGNORE

MAX_FILES = 50_000
# What tells apart the stacks of one series that cover the same place.
REPEAT_TAGS = ("ImageType", "EchoNumbers", "TemporalPositionIdentifier", "AcquisitionNumber")


@dataclass(frozen=True, eq=False)
class Slice:
    """A classic file, or one frame of an enhanced one."""

    path: Path
    header: pydicom.Dataset
    frame: int = 0

    def tag(self, keyword: str, default: Any = None) -> Any:
        """A value from wherever this slice keeps it: an enhanced file has most of them in functional groups."""
        own = self.header.get("PerFrameFunctionalGroupsSequence", [])[self.frame : self.frame + 1]
        groups = [*own, *self.header.get("SharedFunctionalGroupsSequence", [])]
        macros = (macro.value[0] for group in groups for macro in group if macro.VR == "SQ" and macro.value)
        values = (dataset.get(keyword) for dataset in (*macros, self.header))
        return next((value for value in values if value not in (None, "")), default)

    @property
    def position(self) -> np.ndarray:
        return np.array(self.tag("ImagePositionPatient"), float)

    @property
    def orientation(self) -> np.ndarray:
        """The directions along a row and down a column."""
        return np.array(self.tag("ImageOrientationPatient"), float).reshape(2, 3)


Stack = list[Slice]


def is_slice(path: Path) -> bool:
    return path.is_file() and not is_disc_index(path)


def dicom_files(path: Path) -> list[Path]:
    """Everything under a folder or beside a disc's index, or for one slice its neighbours too."""
    files = visible_files(path if path.is_dir() else path.parent, "*" if is_slice(path) else "**/*")
    if len(files) > MAX_FILES:
        raise InputError(f"{path} holds over {MAX_FILES:,} files. Give the folder of one study.")
    return files


def find_stacks(files: list[Path], progress: Progress) -> list[Stack]:
    """Parallel slices of one series, in order along their normal. Stray files and second copies are left out."""
    stacks: dict[tuple[Any, ...], list[Stack]] = defaultdict(list)
    patients = set()
    for one in _slices(tracked(files, "Reading the headers", progress)):
        patients.add((one.tag("PatientID"), str(one.tag("PatientName"))))
        alike = stacks[one.tag("SeriesInstanceUID"), one.header.Rows, one.header.Columns]
        stack = next((stack for stack in alike if np.allclose(stack[0].orientation, one.orientation, atol=2e-3)), [])
        if not stack:
            alike.append(stack)
        stack.append(one)
    if len(patients) > 1:
        raise InputError(f"The folder holds images of {len(patients)} patients. Give the folder of one study.")
    found = [_in_order(part) for alike in stacks.values() for stack in alike for part in _without_repeats(stack)]
    return sorted(found, key=lambda stack: int(stack[0].tag("SeriesNumber", 0)))


def _slices(files: Iterable[Path]) -> Iterator[Slice]:
    seen = set()
    for path in files:
        with reading(path, "DICOM"):
            if not is_dicom(path):
                continue
            header = pydicom.dcmread(path, stop_before_pixels=True)
            if "Rows" not in header or (uid := header.get("SOPInstanceUID") or path) in seen:
                continue
            seen.add(uid)
            frames = (Slice(path, header, n) for n in range(len(header.get("PerFrameFunctionalGroupsSequence", [0]))))
            yield from (one for one in frames if one.tag("ImagePositionPatient") and one.tag("ImageOrientationPatient"))


def _without_repeats(stack: Stack) -> list[Stack]:
    for keyword in REPEAT_TAGS:
        if len({tuple(one.position.round(2)) for one in stack}) == len(stack):
            break
        parts = defaultdict(list)
        for one in stack:
            parts[str(one.tag(keyword))].append(one)
        if len(parts) > 1:
            return [smaller for part in parts.values() for smaller in _without_repeats(part)]
    return [stack]


def _in_order(stack: Stack) -> Stack:
    normal = np.cross(*stack[0].orientation)
    return sorted(stack, key=lambda one: float(one.position @ normal))
