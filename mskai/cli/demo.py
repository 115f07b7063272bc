"""`mskai demo`"""

import argparse

from mskai.cli.console import ConsoleProgress
from mskai.cli.options import Commands, add_command, add_output


def add_commands(commands: Commands) -> None:
    add_output(add_command(commands, "demo", demo))


def demo(options: argparse.Namespace) -> None:
    """Run each method on a simulated case, with no download"""
    from mskai.io.output import OutputFolder
    from mskai.workflows import avulsion, bankart, elbow, flexicl, strain

    demos = {
        "flexicl": flexicl.demo,
        "elbow": elbow.demo,
        "avulsion": avulsion.demo,
        "strain": strain.demo,
        "bankart": bankart.demo,
    }
    outputs = {name: OutputFolder(options.output / name, options.overwrite) for name in demos}
    for name, run in demos.items():
        print(f"{name}: {run(outputs[name], ConsoleProgress())}. See {outputs[name].path / 'preview.png'}")
