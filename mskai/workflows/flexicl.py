"""FlexICL from files to files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mskai.errors import InputError
from mskai.flexicl.fast.memory import Memory
from mskai.flexicl.method import propagate
from mskai.flexicl.preview import preview
from mskai.flexicl.provenance import annotated_frames, marked_as_users
from mskai.flexicl.result import Propagation
from mskai.flexicl.settings import FlexICLSettings
from mskai.io.mask_pictures import write_mask_pictures
from mskai.io.output import OutputFolder
from mskai.io.pictures import write_picture
from mskai.io.reading import visible_folders
from mskai.io.report import write_facts, write_report
from mskai.io.seg_nrrd import write_segmentation
from mskai.io.sweep_masks import read_sweep_masks
from mskai.io.sweeps import read_sweep
from mskai.metrics import dice
from mskai.progress import Progress, Stopwatch, silent, tracked
from mskai.segmentation import Segmentation
from mskai.sweep import Sweep

MEMORY = "reuse.npz"


def run_on_files(
    sweep_path: Path,
    masks_path: Path,
    output: OutputFolder,
    settings: FlexICLSettings,
    empty: Sequence[int] = (),
    reuse: Path | None = None,
    progress: Progress = silent,
) -> Propagation:
    """Propagate and write the results. `reuse` is the output folder of an earlier run on this sweep."""
    stopwatch = Stopwatch(progress)
    stopwatch("Reading", 0)
    sweep = read_sweep(sweep_path)
    masks, annotated = read_sweep_masks(masks_path, sweep)
    for frame in empty:
        if masks.layers[:, frame : frame + 1].any():
            raise InputError(f"Frame {frame} is listed as empty, but it has a mask. Erase it, or do not list it.")
    earlier = Memory.load(reuse / MEMORY) if reuse else None
    result = propagate(sweep, masks, [*annotated, *empty], settings, earlier, stopwatch)
    _write(output, sweep, result, settings, stopwatch)
    return result


def export_masks(
    masks: Segmentation, empty: Sequence[int], output: OutputFolder, as_pictures: bool, progress: Progress = silent
) -> Path:
    annotated = sorted({*annotated_frames(masks), *empty})
    with output.staging() as folder:
        if as_pictures:
            write_mask_pictures(folder, masks, tracked(range(masks.layers.shape[1]), "Writing", progress))
        else:
            write_segmentation(folder / "masks.seg.nrrd", marked_as_users(masks, empty))
        segments = [{"name": one.name, "value": one.value, "layer": one.layer} for one in masks.segments]
        write_facts(folder, "flexicl", {"annotated_frames": annotated, "segments": segments})
    return output.path


def cases_in(folder: Path) -> dict[str, list[Path]]:
    return {path.name: [path / "frames", path / "masks"] for path in visible_folders(folder)}


def run_case(paths: list[Path], output: OutputFolder, settings: FlexICLSettings) -> None:
    run_on_files(paths[0], paths[1], output, settings)


def columns_of(report: dict[str, Any]) -> dict[str, Any]:
    return {
        "frames": report["frames"],
        "annotated": len(report["annotated_frames"]),
        "lowest confidence": min(report["confidence"]),
        "suggested frame": report["suggested_frame"],
    }


def demo(output: OutputFolder, progress: Progress) -> str:
    from mskai.phantoms.sweep import bone_sweep

    phantom, settings, stopwatch = bone_sweep(), FlexICLSettings(learning_steps=400), Stopwatch(progress)
    annotated = [10, 30, 50]
    result = propagate(phantom.sweep, phantom.masks_on(annotated), annotated, settings, progress=stopwatch)
    _write(output, phantom.sweep, result, settings, stopwatch)
    found, truth = (np.delete(labels, annotated, axis=0) for labels in (result.masks.layers[0], phantom.labels))
    scores = (f"{dice(found == one.value, truth == one.value):.2f} ({one.name})" for one in result.masks.segments)
    return f"Dice {', '.join(scores)} on a simulated sweep, from {len(annotated)} annotated frames of {len(found) + 3}"


def _write(
    output: OutputFolder, sweep: Sweep, result: Propagation, settings: FlexICLSettings, stopwatch: Stopwatch
) -> None:
    stopwatch("Writing", 0)
    with output.staging() as folder:
        write_segmentation(folder / "masks.seg.nrrd", result.masks)
        write_picture(folder / "preview.png", preview(sweep, result))
        if result.memory:
            result.memory.save(folder / MEMORY)
        if result.volumes_ml is not None:
            _write_surfaces(folder, sweep, result)
        write_report(folder, "flexicl", settings, result, stopwatch.seconds())


def _write_surfaces(folder: Path, sweep: Sweep, result: Propagation) -> None:
    from mskai.io.meshes import write_mesh
    from mskai.surfaces import surface_of

    for number, segment in enumerate(result.masks.segments, start=1):
        if (mask := result.masks.mask(segment)).any():
            write_mesh(folder / f"segment-{number}.stl", surface_of(mask, sweep.geometry))
