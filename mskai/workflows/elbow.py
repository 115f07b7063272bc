"""The elbow from files to files."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mskai.elbow.bones import LONG_BONES, Bone
from mskai.elbow.labels import bone_labels
from mskai.elbow.method import reconstruct
from mskai.elbow.models import build_models
from mskai.elbow.preview import preview
from mskai.elbow.result import Reconstruction
from mskai.elbow.settings import ElbowSettings
from mskai.elbow.side import settled
from mskai.geometry import Volume
from mskai.io.ct import read_ct
from mskai.io.itk_files import READERS, read_volume
from mskai.io.output import REPORT, OutputFolder
from mskai.io.pictures import write_picture
from mskai.io.reading import has_suffix, visible_files, visible_folders
from mskai.io.report import write_report
from mskai.io.seg_nrrd import read_segmentation, write_segmentation
from mskai.laterality import UNKNOWN
from mskai.metrics import iou
from mskai.progress import Progress, Stopwatch, silent
from mskai.segmentation import Segmentation, numbered_segments
from mskai.workflows.elbow_export import Export, write_models

EXTENSION = re.compile(r"\.(nii(\.gz)?|mh[ad]|nrrd|nhdr)$", re.IGNORECASE)
LABELS_MARK = re.compile(r"([-_ ](truth|labels?|seg|mask|gt)(\.seg)?|\.seg)$", re.IGNORECASE)


def run_on_files(
    ct_path: Path,
    output: OutputFolder,
    settings: ElbowSettings,
    points: Mapping[Bone, ArrayLike] | None = None,
    series: int | None = None,
    export: Export | None = None,
    progress: Progress = silent,
) -> Reconstruction:
    export, stopwatch = export or Export(), Stopwatch(progress)
    stopwatch("Reading", 0)
    scan = read_ct(ct_path, series, stopwatch)
    result = settled(reconstruct(scan.volume, points, settings, stopwatch), scan.tagged_side, export.confirmed_side)
    result.warnings.extend(scan.warnings)
    _write(output, scan.volume, result, settings, export, stopwatch)
    return result


def rebuild_from_file(
    labels_path: Path, output: OutputFolder, settings: ElbowSettings, export: Export, progress: Progress = silent
) -> Reconstruction:
    """New models from a segmentation that the user has edited. Its voxels are taken as they are."""
    stopwatch = Stopwatch(progress)
    stopwatch("Reading", 0)
    built = build_models(read_labels(labels_path), settings, stopwatch)
    result = settled(built, _tagged_side_beside(labels_path), export.confirmed_side)
    _write(output, None, result, settings, export, stopwatch)
    return result


def read_labels(path: Path) -> Volume:
    """A Slicer segmentation, or a label map in which 1 is the humerus, 2 the ulna and 3 the radius."""
    if has_suffix(path, ".nrrd", ".nhdr"):
        return bone_labels(read_segmentation(path))
    labels = read_volume(path)
    values = [int(value) for value in np.unique(labels.voxels) if value]
    return bone_labels(Segmentation(labels.voxels[None], numbered_segments(values), labels.geometry))


def volumes_in(folder: Path) -> list[tuple[str, Path]]:
    """The volume files and the DICOM folders, each with its name less the extension."""
    files = [path for path in visible_files(folder) if has_suffix(path, *READERS)]
    return [(EXTENSION.sub("", path.name), path) for path in files + visible_folders(folder)]


def cases_in(folder: Path) -> dict[str, list[Path]]:
    return {path.name: [path] for name, path in volumes_in(folder) if not LABELS_MARK.search(name)}


def run_case(paths: list[Path], output: OutputFolder, settings: ElbowSettings) -> None:
    run_on_files(paths[0], output, settings)


def columns_of(report: dict[str, Any]) -> dict[str, Any]:
    volumes = {f"{name} ml": bone["volume_ml"] for name, bone in report["bones"].items()}
    return {"side": report["side"], "flexion degrees": report["flexion_degrees"]} | volumes


def demo(output: OutputFolder, progress: Progress) -> str:
    from mskai.phantoms.elbow import ElbowPhantom

    progress("Simulating a CT", 0)
    (ct, truth), settings, stopwatch = ElbowPhantom().scan(), ElbowSettings(), Stopwatch(progress)
    result = reconstruct(ct, settings=settings, progress=stopwatch)
    _write(output, ct, result, settings, Export(), stopwatch)
    scores = (f"{iou(result.masks.layers[0] == bone, truth == bone):.2f} ({bone.key})" for bone in LONG_BONES)
    return f"IoU {', '.join(scores)} on a simulated {result.side} elbow"


def _tagged_side_beside(labels_path: Path) -> str:
    """A conflict that the first run found still has to be confirmed when its segmentation is rebuilt."""
    with suppress(OSError, ValueError, KeyError):
        return str(json.loads((labels_path.parent / REPORT).read_bytes())["side_from_dicom"])
    return UNKNOWN


def _write(
    output: OutputFolder,
    ct: Volume | None,
    result: Reconstruction,
    settings: ElbowSettings,
    export: Export,
    stopwatch: Stopwatch,
) -> None:
    stopwatch("Writing", 0)
    with output.staging() as folder:
        write_segmentation(folder / "bones.seg.nrrd", result.masks)
        write_models(folder, result, export)
        write_picture(folder / "preview.png", preview(ct, result))
        write_report(folder, "elbow", settings, result, stopwatch.seconds())
