"""`mskai elbow`"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mskai.cli.batch import add_batch
from mskai.cli.console import ConsoleProgress, warn
from mskai.cli.options import Commands, add_command, add_group, add_output, add_settings, settings_from
from mskai.cli.training import add_evaluation, add_training
from mskai.elbow.settings import ElbowSettings, ElbowTraining
from mskai.laterality import SIDES

if TYPE_CHECKING:
    from mskai.elbow.result import Reconstruction
    from mskai.workflows.elbow_export import Export

BONES = ("humerus", "ulna", "radius")
DATA_LAYOUT = "A folder of CTs, each as NAME.nrrd or a DICOM folder NAME beside NAME-labels.nrrd"


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "elbow", "Labelled bones and printable models from an elbow CT")
    parser = add_command(group, "run", run)
    parser.add_argument("ct", type=Path, metavar="CT", help="A DICOM folder, or an NRRD, NIfTI or MetaImage file")
    parser.add_argument("--series", type=int, metavar="NUMBER", help="The DICOM series (default: the thinnest slices)")
    for bone in BONES:
        parser.add_argument(
            f"--{bone}", type=float, nargs=3, metavar=("X", "Y", "Z"), help=f"A point in the {bone}, in LPS millimetres"
        )
    _add_export(parser)
    add_settings(parser, ElbowSettings)

    parser = add_command(group, "rebuild", rebuild)
    parser.add_argument("segmentation", type=Path, metavar="SEGMENTATION", help="A .seg.nrrd, or a label map")
    _add_export(parser)
    add_settings(parser, ElbowSettings, only=("smoothing",))

    add_batch(group, "elbow", ElbowSettings, "A folder with a volume file or a DICOM folder for each CT")
    add_training(group, "elbow", ElbowTraining, DATA_LAYOUT)
    add_evaluation(group, "elbow", ElbowSettings, DATA_LAYOUT)


def run(options: argparse.Namespace) -> None:
    """Find the humerus, the ulna and the radius, and make their models"""
    from mskai.elbow.bones import Bone
    from mskai.io.output import OutputFolder
    from mskai.workflows.elbow import run_on_files

    result = run_on_files(
        options.ct,
        OutputFolder(options.output, options.overwrite),
        settings_from(options, ElbowSettings),
        points={Bone[bone.upper()]: point for bone in BONES if (point := getattr(options, bone))},
        series=options.series,
        export=_export_from(options),
        progress=ConsoleProgress(),
    )
    _announce(result, options.output)


def rebuild(options: argparse.Namespace) -> None:
    """Make the models again from an edited segmentation"""
    from mskai.io.output import OutputFolder
    from mskai.workflows.elbow import rebuild_from_file

    output, settings = OutputFolder(options.output, options.overwrite), settings_from(options, ElbowSettings)
    result = rebuild_from_file(options.segmentation, output, settings, _export_from(options), ConsoleProgress())
    _announce(result, options.output)


def _add_export(parser: argparse.ArgumentParser) -> None:
    add_output(parser)
    parser.add_argument("--formats", nargs="+", default=["stl"], choices=("stl", "obj", "ply"), help="(default: stl)")
    parser.add_argument("--fragments", action="store_true", help="Also write each piece of a broken bone on its own")
    parser.add_argument("--confirm-side", default="", choices=SIDES, help="The side that was scanned")


def _export_from(options: argparse.Namespace) -> "Export":
    from mskai.workflows.elbow_export import Export

    return Export(formats=tuple(options.formats), fragments=options.fragments, confirmed_side=options.confirm_side)


def _announce(result: "Reconstruction", folder: Path) -> None:
    warn(result.warnings)
    volumes = ", ".join(f"{model.bone.key} {model.volume_ml:.1f} ml" for model in result.models)
    angle = f", bent to {result.flexion.degrees:.0f} degrees" if result.flexion else ""
    print(f"Side {result.side}{angle}; {volumes}: {folder}")
