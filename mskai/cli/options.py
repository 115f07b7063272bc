"""The options that commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias, TypeVar

from mskai.settings import Settings

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
MethodSettings = TypeVar("MethodSettings", bound=Settings)


def add_group(commands: Commands, name: str, summary: str) -> Commands:
    return commands.add_parser(name, help=summary, description=summary).add_subparsers(required=True, metavar="COMMAND")


def add_command(commands: Commands, name: str, run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
    """A command that calls `run`, whose docstring is its help."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(command=run)
    return parser


def add_output(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("-o", "--output", type=Path, required=required, metavar="DIR", help="Folder for the results")
    parser.add_argument("--overwrite", action="store_true", help="Replace earlier results in that folder")


def add_settings(parser: argparse.ArgumentParser, kind: type[Settings], only: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("settings")
    for name, declared in kind.declarations():
        if only and name not in only:
            continue
        default = f" (default: {declared.default} {declared.unit}".rstrip() + ")" if declared.default != "" else ""
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=type(declared.default),
            default=declared.default,
            choices=declared.choices or None,
            help=declared.help + default,
        )


def settings_from(options: argparse.Namespace, kind: type[MethodSettings]) -> MethodSettings:
    return kind(**{name: getattr(options, name) for name, _ in kind.declarations() if name in options})
