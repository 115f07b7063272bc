"""A model folder: safetensors weights, and a card that says what they are."""

import json
from pathlib import Path
from typing import Any, NoReturn

from mskai import NOTICE, __version__
from mskai.errors import InputError

CARD, WEIGHTS = "card.json", "weights.safetensors"
FORMAT_VERSION = 1

Card = dict[str, Any]


class _Fields(Card):
    """Cards are plain text, and people edit them."""

    def __missing__(self, key: str) -> NoReturn:
        raise InputError(f"The model's {CARD} is damaged: it lacks {key}. Copy the model's folder again.")


def read_card(folder: Path) -> Card:
    try:
        card = json.loads((folder / CARD).read_bytes(), object_hook=_Fields)
        version, _ = int(card["format_version"]), card["method"]
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{folder} is not a model: its {CARD} is missing or damaged. Copy it again.") from error
    if version > FORMAT_VERSION:
        raise InputError(f"The model {folder.name} was made by a newer MSK AI. Update the extension.")
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"The model {folder.name} has no {WEIGHTS}. Copy the whole folder again.")
    return card


def write_card(folder: Path, method: str, facts: Card) -> None:
    card = {"format_version": FORMAT_VERSION, "software": f"mskai {__version__}", "notice": NOTICE, "method": method}
    _write(folder, card | facts)


def update_card(folder: Path, facts: Card) -> None:
    try:
        _write(folder, read_card(folder) | facts)
    except OSError as error:
        raise InputError(
            f"The card in {folder} cannot be changed ({error.strerror}). Copy the model elsewhere."
        ) from error


def _write(folder: Path, card: Card) -> None:
    (folder / ".new-card").write_text(json.dumps(card, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    (folder / ".new-card").replace(folder / CARD)
