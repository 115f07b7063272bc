"""Reading a CT from a DICOM folder or a volume file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mskai.errors import InputError
from mskai.geometry import Volume
from mskai.io.itk_files import READERS, read_volume
from mskai.io.reading import has_suffix, reading
from mskai.laterality import side_of_tag
from mskai.progress import Progress, silent

if TYPE_CHECKING:
    from mskai.io.dicom_index import Stack

FEWEST_SLICES = 8


@dataclass(frozen=True, eq=False)
class CtScan:
    volume: Volume
    tagged_side: str = "unknown"
    warnings: list[str] = field(default_factory=list)


def read_ct(path: Path, series: int | None = None, progress: Progress = silent) -> CtScan:
    """`series` is a DICOM series number. Without it, the series with the thinnest slices is taken."""
    if path.is_file() and has_suffix(path, *READERS):
        return CtScan(read_volume(path))
    from mskai.io.dicom_index import dicom_files, find_stacks, is_slice
    from mskai.io.dicom_volume import read_stack

    with reading(path, "a CT"):
        stacks = find_stacks(dicom_files(path), progress)
    if is_slice(path):
        stacks = [stack for stack in stacks if any(one.path.name == path.name for one in stack)]
    if not stacks:
        raise InputError(f"{path} holds no CT. Give a DICOM folder, or an NRRD, NIfTI or MetaImage file.")
    chosen, *others = sorted(_candidates(stacks, series), key=_rank)
    warning = f"Series {_summary(chosen)} was used. Others can be chosen (--series): {_summaries(others)}."
    tag = next(filter(None, map(chosen[0].tag, ("FrameLaterality", "ImageLaterality", "Laterality"))), "")
    return CtScan(read_stack(chosen, np.int16, progress), side_of_tag(tag), [warning] if others else [])


def _candidates(stacks: list["Stack"], series: int | None) -> list["Stack"]:
    scans = [stack for stack in stacks if stack[0].tag("Modality") == "CT"]
    if not scans:
        kinds = {str(stack[0].tag("Modality", "unknown")).replace("MR", "MRI") for stack in stacks}
        raise InputError(f"These images are {' and '.join(sorted(kinds))}, not CT. Give the CT of the elbow.")
    volumes = [one for one in scans if len(one) >= FEWEST_SLICES and "LOCALIZER" not in one[0].tag("ImageType", ())]
    if not volumes:
        raise InputError("There are only localisers or single CT slices here. Give the folder of the whole series.")
    wanted = [stack for stack in volumes if series in (None, stack[0].tag("SeriesNumber"))]
    if not wanted:
        raise InputError(f"There is no CT series {series}. Choose from: {_summaries(volumes)}.")
    return wanted


def _step_mm(stack: "Stack") -> float:
    return float(np.median(np.linalg.norm(np.diff([one.position for one in stack], axis=0), axis=1)))


def _rank(stack: "Stack") -> tuple[float, ...]:
    """Reformats come last, as they may be windowed or projected. Then the thinnest, finest and longest first."""
    thickness = max(_step_mm(stack), float(stack[0].tag("SliceThickness", 0)))
    pixel_mm = float(stack[0].tag("PixelSpacing", [1])[0])
    is_thick_or_derived = thickness > 1.5, "DERIVED" in stack[0].tag("ImageType", ())
    return *is_thick_or_derived, round(thickness, 1), round(pixel_mm, 2), -len(stack)


def _summary(stack: "Stack") -> str:
    """Without the description, which may name the patient."""
    return f"{stack[0].tag('SeriesNumber', '?')} ({len(stack)} slices of {_step_mm(stack):.3g} mm)"


def _summaries(stacks: list["Stack"]) -> str:
    return ", ".join(map(_summary, stacks))
