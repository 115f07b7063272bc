"""The public weights that can be downloaded."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mskai.places import RESOURCES, home


@dataclass(frozen=True)
class Entry:
    name: str
    method: str
    description: str
    file: str
    url: str
    sha256: str
    megabytes: int
    licence: str
    settings: dict[str, Any]

    @property
    def path(self) -> Path:
        return store_folder() / self.file


def store_folder() -> Path:
    return home() / "models"


def catalogue() -> dict[str, Entry]:
    listed = json.loads((RESOURCES / "models.json").read_bytes())
    return {name: Entry(name, **fields) for name, fields in listed.items()}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
