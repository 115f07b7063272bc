"""`mskai models`"""

import argparse
from pathlib import Path
from typing import Any

from mskai.cli.console import ConsoleProgress, print_table
from mskai.cli.options import Commands, add_command, add_group
from mskai.errors import InputError


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "models", "The model store, which the command line and Slicer share")
    add_command(group, "list", list_models)
    add_command(group, "get", get).add_argument("name", metavar="NAME")
    parser = add_command(group, "import", import_model)
    parser.add_argument("source", type=Path, metavar="FILE_OR_FOLDER")
    parser.add_argument("--name", default="", help="The name in the store (default: the file's or folder's)")
    parser.add_argument("--method", default="", choices=("elbow",), help="What a checkpoint of your own is for")
    parser.add_argument("--scaling", choices=("sam", "medsam"), help="How an elbow checkpoint expects its input")
    add_command(group, "remove", remove).add_argument("name", metavar="NAME")


def list_models(options: argparse.Namespace) -> None:
    """Show the models that are stored or can be downloaded"""
    from mskai.store.catalogue import catalogue, store_folder
    from mskai.store.listing import own_models

    rows = [("NAME", "METHOD", "STATE", "ABOUT")]
    for name, entry in catalogue().items():
        state = "stored" if entry.path.exists() else f"{entry.megabytes} MB to download"
        rows.append((name, entry.method, state, f"{entry.description} ({entry.licence})"))
    rows += [(name, card["method"], "stored", _about(card)) for name, card in own_models().items()]
    print_table(rows)
    print(f"\nThe store is {store_folder()}")


def get(options: argparse.Namespace) -> None:
    """Download a model, or resume its download"""
    from mskai.store.catalogue import catalogue
    from mskai.store.download import fetch

    if options.name not in catalogue():
        raise InputError(f"{options.name} is not in the catalogue. Choose from: {', '.join(catalogue())}.")
    print(fetch(catalogue()[options.name], ConsoleProgress()))


def import_model(options: argparse.Namespace) -> None:
    """Copy a model folder, a file that was downloaded elsewhere, or a checkpoint of your own into the store"""
    from mskai.store import models

    facts = {"settings": {"scaling": options.scaling}} if options.scaling else {}
    print(f"Stored as {models.import_model(options.source, options.name, options.method, facts)}")


def remove(options: argparse.Namespace) -> None:
    """Delete a model from the store"""
    from mskai.store.models import remove_model

    remove_model(options.name)


def _about(card: dict[str, Any]) -> str:
    data = card.get("training_data")
    return ", ".join(f"{name}: {value}" for name, value in data.items()) if isinstance(data, dict) else ""
