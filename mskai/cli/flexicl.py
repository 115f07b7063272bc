"""`mskai flexicl`"""

import argparse
import re
from pathlib import Path

from mskai.cli.batch import add_batch
from mskai.cli.console import ConsoleProgress, print_table, warn
from mskai.cli.options import Commands, add_command, add_group, add_output, add_settings, settings_from
from mskai.cli.training import add_training
from mskai.flexicl.settings import FlexICLSettings, FlexICLTraining

DATA_LAYOUT = "A folder with SWEEP/frames and SWEEP/masks for each sweep"


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "flexicl", "Masks for an ultrasound sweep from a few annotated frames")
    parser = add_command(group, "run", run)
    parser.add_argument(
        "sweep", type=Path, metavar="SWEEP", help="A folder of frames, or a DICOM, video, NRRD, NIfTI or MetaImage file"
    )
    parser.add_argument(
        "--masks", type=Path, required=True, metavar="DIR_OR_FILE", help="Pictures named after frames, or a .seg.nrrd"
    )
    parser.add_argument(
        "--empty",
        type=frame_numbers,
        default=[],
        metavar="FRAMES",
        help="Frames that hold none of the structures, counted from 0, such as 4,20-25",
    )
    add_output(parser)
    reuse = parser.add_mutually_exclusive_group()
    reuse.add_argument("--reuse", type=Path, metavar="DIR", help="An earlier run to build on (default: the output)")
    reuse.add_argument("--from-scratch", action="store_true", help="Reuse nothing")
    add_settings(parser, FlexICLSettings)

    add_batch(group, "flexicl", FlexICLSettings, DATA_LAYOUT)
    add_training(group, "flexicl", FlexICLTraining, DATA_LAYOUT)
    parser = add_command(group, "evaluate", evaluate)
    parser.add_argument("data", type=Path, metavar="DATA", help=DATA_LAYOUT)
    for name, choices in (("--engines", ["fast", "vit", "unet"]), ("--protocols", ["random", "even"])):
        parser.add_argument(name, nargs="+", choices=choices, default=choices, help="(default: all)")
    add_output(parser, required=False)
    add_settings(parser, FlexICLTraining, only=("device", "max_minutes", "steps", "seed", "preset", "batch"))


def run(options: argparse.Namespace) -> None:
    """Propagate the masks to every frame"""
    from mskai.io.output import OutputFolder
    from mskai.workflows.flexicl import run_on_files

    result = run_on_files(
        options.sweep,
        options.masks,
        OutputFolder(options.output, options.overwrite),
        settings_from(options, FlexICLSettings),
        empty=options.empty,
        reuse=None if options.from_scratch else options.reuse or options.output,
        progress=ConsoleProgress(),
    )
    warn(result.warnings)
    print(f"Masks on {len(result.confidence)} frames from {len(result.annotated)} annotated ones: {options.output}")
    if result.suggested_frame is not None:
        print(f"Most worth annotating next: frame {result.suggested_frame}, counted from 0")


def evaluate(options: argparse.Namespace) -> None:
    """Give each engine a twentieth of the annotated frames, and score it on the rest"""
    from mskai.io.output import OutputFolder
    from mskai.workflows.flexicl_data import evaluate_folder

    output, settings = (
        options.output and OutputFolder(options.output, options.overwrite),
        settings_from(options, FlexICLTraining),
    )
    print_table(
        evaluate_folder(options.data, output, options.engines, options.protocols, settings, ConsoleProgress()).table()
    )


def frame_numbers(text: str) -> list[int]:
    frames: list[int] = []
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d{1,5})(?:-(\d{1,5}))?\s*", part)
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise argparse.ArgumentTypeError(f"{part!r} is neither a frame's number nor a range such as 20-25")
        frames += range(int(span[1]), int(span[2] or span[1]) + 1)
    return frames
