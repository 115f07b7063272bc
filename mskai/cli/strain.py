"""`mskai strain`"""

import argparse
from pathlib import Path

from mskai.cli.batch import add_batch
from mskai.cli.console import ConsoleProgress, print_table, warn
from mskai.cli.options import Commands, add_command, add_group, add_output, add_settings, settings_from
from mskai.cli.training import add_evaluation, add_training
from mskai.strain.settings import StrainSettings, StrainTraining

DATA_LAYOUT = "A folder of PATIENT_anything_left and _right pictures, with Labelme, YOLO or Slicer boxes beside them"


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "strain", "Muscle strain in ultrasound, by comparing the two sides")
    parser = add_command(group, "run", run)
    parser.add_argument("left", type=Path, metavar="LEFT", help="The left side's picture, or a split screen of both")
    parser.add_argument("right", type=Path, nargs="?", metavar="RIGHT")
    add_output(parser)
    add_settings(parser, StrainSettings)
    add_batch(group, "strain", StrainSettings, "A folder of NAME_left and NAME_right pictures, or of split screens")
    add_training(group, "strain", StrainTraining, DATA_LAYOUT)
    add_evaluation(group, "strain", StrainSettings, DATA_LAYOUT, ("device", "model", "orientation", "decision"))


def run(options: argparse.Namespace) -> None:
    """Find what one side has and the other has not"""
    from mskai.io.output import OutputFolder
    from mskai.workflows.strain import run_on_files

    output, settings = OutputFolder(options.output, options.overwrite), settings_from(options, StrainSettings)
    result = run_on_files(list(filter(None, (options.left, options.right))), output, settings, ConsoleProgress())
    warn(result.warnings)
    print(f"{len(result.findings)} x {result.label}. Orientation of the sides: {result.orientation}.")
    if rows := [(one.side, one.box.round().astype(int).tolist(), one.confidence, one.stage) for one in result.findings]:
        print_table([("SIDE", "BOX", "CONFIDENCE", "DECIDED BY"), *rows])
