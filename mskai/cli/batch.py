"""`mskai METHOD batch`, which is the same for every method."""

import argparse
from pathlib import Path

from mskai.cli.console import ConsoleProgress, warn
from mskai.cli.options import Commands, add_command, add_output, add_settings, settings_from
from mskai.errors import InputError
from mskai.settings import Settings


def add_batch(group: Commands, method: str, kind: type[Settings], layout: str) -> None:
    def batch(options: argparse.Namespace) -> None:
        """Run a folder of cases into one table and one page. The same command resumes a run that was stopped"""
        from mskai.workflows.batch import run_batch

        settings = settings_from(options, kind)
        rows = run_batch(
            method, options.data, options.output, settings, options.overwrite, options.scheduler, ConsoleProgress()
        )
        warn(f"{row.name}: {row.failure}" for row in rows if row.failure)
        if all(row.failure for row in rows):
            raise InputError("No case could be run. The causes are above.")
        print(f"{sum(not row.failure for row in rows)} of {len(rows)} cases done: {options.output / 'index.html'}")

    parser = add_command(group, "batch", batch)
    parser.add_argument("data", type=Path, metavar="DATA", help=layout)
    add_output(parser)
    parser.add_argument(
        "--scheduler", default="", metavar="ADDRESS", help="A Dask scheduler whose workers see these folders"
    )
    add_settings(parser, kind)
