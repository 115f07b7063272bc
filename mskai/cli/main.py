"""`mskai`: exit 0 when done, 2 when the input is refused, and 1 for a bug."""

import argparse
import sys
from collections.abc import Sequence

from mskai import NOTICE, __version__
from mskai.cli import avulsion, bankart, demo, elbow, flexicl, models, strain
from mskai.errors import InputError

REFUSED = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="mskai", description=f"Musculoskeletal imaging. {NOTICE}")
    parser.add_argument("--version", action="version", version=f"mskai {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (flexicl, elbow, avulsion, strain, bankart, models, demo):
        module.add_commands(commands)
    options = parser.parse_args(arguments)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # names that the console lacks
    try:
        options.command(options)
    except InputError as error:
        print(f"mskai: {error}", file=sys.stderr)
        return REFUSED
    except ModuleNotFoundError as error:
        print(
            f"mskai: this needs the package {error.name}. Install mskai's extra for it (docs/installing.md).",
            file=sys.stderr,
        )
        return REFUSED
    except KeyboardInterrupt:
        print("mskai: stopped.", file=sys.stderr)
        return INTERRUPTED
    return 0
