"""`mskai bankart`"""

import argparse
import dataclasses
import json
from pathlib import Path

from mskai.bankart.settings import BankartSettings, BankartTraining
from mskai.cli.batch import add_batch
from mskai.cli.console import ConsoleProgress, print_table, warn
from mskai.cli.options import Commands, add_command, add_group, add_output, add_settings, settings_from
from mskai.cli.training import add_evaluation, add_training

VIEWS = ("axial", "coronal", "sagittal")  # importing them would load NumPy for --help
DATA_LAYOUT = "A folder of DICOM studies with a label table, or ScopeMRI's train, val and test folders"


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "bankart", "Sorting a shoulder MRI study, and the probability of a Bankart lesion")
    parser = add_command(group, "series", series)
    parser.add_argument("study", type=Path, metavar="STUDY", help="A DICOM folder")
    parser.add_argument("--json", action="store_true", help="With the reason for every answer")

    parser = add_command(group, "run", run)
    parser.add_argument("study", type=Path, metavar="STUDY", help="A DICOM folder")
    add_output(parser)
    add_settings(parser, BankartSettings)

    add_batch(group, "bankart", BankartSettings, "A folder with a DICOM folder for each study")
    add_training(group, "bankart", BankartTraining, DATA_LAYOUT)
    add_evaluation(
        group, "bankart", BankartSettings, DATA_LAYOUT, label_column="The label's column, if not bankart or label"
    )
    parser = add_command(group, "import", import_checkpoints)
    for view in VIEWS:
        parser.add_argument(f"--{view}", type=Path, metavar="CHECKPOINT")
    parser.add_argument(
        "--contrast", required=True, choices=("standard", "arthrogram"), help="What they were trained on"
    )
    add_output(parser)


def series(options: argparse.Namespace) -> None:
    """Sort a study's series by view and sequence. It needs no model"""
    from mskai.workflows.bankart_study import sorted_series

    found = [one for one, _ in sorted_series(options.study)]
    if options.json:
        print(json.dumps(list(map(dataclasses.asdict, found)), indent=2))
        return
    rows = ((one.number, one.description, one.view, one.weighting, one.reasons["view"]) for one in found)
    print_table([("SERIES", "DESCRIPTION", "VIEW", "SEQUENCE", "WHY THAT VIEW"), *rows])
    for name in ("body_part", "side", "arthrogram"):
        print(f"{name.replace('_', ' ').capitalize()}: {getattr(found[0], name)} ({found[0].reasons[name]})")


def run(options: argparse.Namespace) -> None:
    """The probability for each series, each view and the study"""
    from mskai.io.output import OutputFolder
    from mskai.workflows.bankart import run_on_files

    output, settings = OutputFolder(options.output, options.overwrite), settings_from(options, BankartSettings)
    result = run_on_files(options.study, output, settings, ConsoleProgress())
    warn(result.warnings)
    print_table(
        [
            ("VIEW", "PROBABILITY"),
            *result.views.items(),
            ("combined", result.probability),
            ("threshold", result.threshold),
        ]
    )


def import_checkpoints(options: argparse.Namespace) -> None:
    """Make a model from checkpoints that the paper's authors' code saved"""
    from mskai.workflows import bankart_data

    checkpoints = {view: path for view in VIEWS if (path := getattr(options, view))}
    bankart_data.import_checkpoints(checkpoints, options.contrast, options.output, options.overwrite, ConsoleProgress())
    print(f"The model is in {options.output}")
