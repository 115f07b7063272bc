"""What is in the store."""

from contextlib import suppress

from mskai.errors import InputError
from mskai.store.cards import Card, read_card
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
