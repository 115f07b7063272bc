"""`mskai avulsion`"""

import argparse
from pathlib import Path

from mskai.avulsion.settings import AvulsionSettings, AvulsionTraining, Calibration
from mskai.cli.batch import add_batch
from mskai.cli.console import ConsoleProgress, print_table, warn
from mskai.cli.options import Commands, add_command, add_group, add_output, add_settings, settings_from
from mskai.cli.training import add_evaluation, add_training


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "avulsion", "Breaks in the bone contour in ultrasound, learnt from normal scans")
    parser = add_command(group, "run", run)
    parser.add_argument(
        "images", type=Path, nargs="+", metavar="IMAGE", help="A still, a cine file, or a sweep's folder"
    )
    add_output(parser)
    add_settings(parser, AvulsionSettings)

    add_batch(group, "avulsion", AvulsionSettings, "A folder of stills and cine files")
    add_training(group, "avulsion", AvulsionTraining, "A folder of normal pictures, named PATIENT_anything")
    parser = add_command(group, "calibrate", calibrate)
    parser.add_argument("data", type=Path, metavar="DATA", help="A folder of normal pictures that training did not see")
    parser.add_argument("--model", required=True, help="The model's name or folder. Its card is updated")
    add_settings(parser, Calibration)
    add_evaluation(
        group, "avulsion", AvulsionSettings, "A folder with the folders normal, abnormal and masks", ("device", "model")
    )


def run(options: argparse.Namespace) -> None:
    """Score each image, and map where it differs from normal bone"""
    from mskai.io.output import OutputFolder
    from mskai.workflows.avulsion import run_on_files

    output, settings = OutputFolder(options.output, options.overwrite), settings_from(options, AvulsionSettings)
    images = run_on_files(options.images, output, settings, ConsoleProgress())
    warn(f"{image['file']}: {warning}" for image in images for warning in image["warnings"])
    rows = (
        (one["file"], one["score"], "yes" if one["has_regions_to_review"] else "no", one["verdict"]) for one in images
    )
    print_table([("FILE", "SCORE", "REGIONS TO REVIEW", "VERDICT"), *rows])
    print(*{f"No verdict: {one['no_verdict_because']}" for one in images if not one["verdict"]}, sep="\n")


def calibrate(options: argparse.Namespace) -> None:
    """Set a model's threshold for a specificity, and record the view, probe and ages that it covers"""
    from mskai.workflows.avulsion_data import calibrate_folder

    card = calibrate_folder(options.data, options.model, settings_from(options, Calibration), ConsoleProgress())
    print(
        "Threshold {score:.4f}, from {cases} normal cases of {patients} patients".format(
            **card["thresholds"], **card["calibration"]
        )
    )
