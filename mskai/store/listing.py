"""What is in the store."""

import re
from contextlib import suppress
from pathlib import Path

from mskai.errors import InputError
from mskai.store.cards import CARD, Card, read_card
from mskai.store.catalogue import catalogue, store_folder


def own_models() -> dict[str, Card]:
    """The card of each whole model that the user has trained or imported, by name."""
    models = {}
    for folder in sorted(store_folder().glob("[!.]*/")):
        with suppress(InputError):
            models[folder.name] = read_card(folder)
    return models


def model_names(method: str) -> list[str]:
    public = [name for name, entry in catalogue().items() if entry.method == method]
    return public + [name for name, card in own_models().items() if card["method"] == method]


def new_model_folder(name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]*(?<![ .])", name):
        raise InputError(f"A model cannot be named {name!r}. Use letters, digits, spaces and hyphens.")
    if name in catalogue() or (store_folder() / name / CARD).exists():
        raise InputError(f"There is a model named {name} already. Choose another name, or remove it first.")
    return store_folder() / name
