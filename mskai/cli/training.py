"""`mskai METHOD train` and `evaluate`, which are the same for every method."""

import argparse
import pkgutil
from pathlib import Path

from mskai.cli.console import ConsoleProgress, print_table, warn
from mskai.cli.options import Commands, add_command, add_output, add_settings, settings_from
from mskai.settings import Settings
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


def add_evaluation(
    group: Commands, method: str, kind: type[Settings], layout: str, only: tuple[str, ...] = (), **extras: str
) -> None:
    """`extras` are further options of the method's `evaluate_folder`, with their help."""

    def evaluate(options: argparse.Namespace) -> None:
        """Measure on labelled cases, with 95% intervals by patient"""
        from mskai.io.output import OutputFolder

        evaluate_folder = pkgutil.resolve_name(f"mskai.workflows.{method}_data:evaluate_folder")
        output = options.output and OutputFolder(options.output, options.overwrite)
        evaluation = evaluate_folder(
            options.data,
            output,
            settings_from(options, kind),
            ConsoleProgress(),
            **{name: getattr(options, name) for name in extras},
        )
        warn(evaluation.warnings)
        print_table(evaluation.table())

    parser = add_command(group, "evaluate", evaluate)
    parser.add_argument("data", type=Path, metavar="DATA", help=layout)
    for name, text in extras.items():
        parser.add_argument(f"--{name.replace('_', '-')}", default="", help=text)
    add_output(parser, required=False)
    add_settings(parser, kind, only)
