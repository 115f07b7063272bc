"""What is in the store."""

import re
from contextlib import suppress
from pathlib import Path

from mskai.errors import InputError
from mskai.places import RESOURCES
from mskai.store.cards import CARD, Card, read_card
from mskai.store.catalogue import catalogue, store_folder

BUNDLED = RESOURCES / "Models"


def own_folders() -> dict[str, Path]:
    """The models that are bundled, and those that the user has trained or imported, by name."""
    return {
        card.parent.name: card.parent
        for folder in (BUNDLED, store_folder())
        for card in sorted(folder.glob(f"[!.]*/{CARD}"))
    }


def own_models() -> dict[str, Card]:
    models = {}
    for name, folder in own_folders().items():
        with suppress(InputError):
            models[name] = read_card(folder)
    return models


def model_names(method: str) -> list[str]:
    public = [name for name, entry in catalogue().items() if entry.method == method]
    return public + [name for name, card in own_models().items() if card["method"] == method]


def new_model_folder(name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]*(?<![ .])", name):
        raise InputError(f"A model cannot be named {name!r}. Use letters, digits, spaces and hyphens.")
    if name in catalogue() or name in own_folders():
        raise InputError(f"There is a model named {name} already. Choose another name, or remove it first.")
    return store_folder() / name
