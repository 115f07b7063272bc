"""`mskai METHOD train`, which is the same for every method."""

import argparse
import pkgutil
from pathlib import Path

from mskai.cli.console import ConsoleProgress, print_table
from mskai.cli.options import Commands, add_command, add_settings, settings_from
from mskai.training.settings import TrainingSettings


def add_training(group: Commands, method: str, kind: type[TrainingSettings], layout: str) -> None:
    """`layout` tells the user what the folder of data holds."""

    def train(options: argparse.Namespace) -> None:
        """Train a model on your own cases. The same command resumes a run that was stopped"""
        train_folder = pkgutil.resolve_name(f"mskai.workflows.{method}_data:train_folder")
        card = train_folder(
            options.data, options.output, options.overwrite, settings_from(options, kind), ConsoleProgress()
        )
        if results := card.get("results"):
            rows = [(name, *figure.values()) for name, figure in results.items() if isinstance(figure, dict)]
            print_table([(f"{results['patients']} held-out patients", "value", "95% from", "to"), *rows])
        elif card:
            print("No patient was held out, so the model has not been measured.")
        if card:
            print(f"The model is in {options.output}")

    parser = add_command(group, "train", train)
    parser.add_argument("data", type=Path, metavar="DATA", help=layout)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="Folder for the model")
    parser.add_argument("--overwrite", action="store_true", help="Replace an earlier model in that folder")
    add_settings(parser, kind)
