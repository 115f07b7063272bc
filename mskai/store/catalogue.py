"""The public weights that can be downloaded."""

import functools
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
    """Remembered while the file is unchanged, since every run asks, and SAM's weights take a third of a second."""
    state = path.stat()
    return _sha256(path.resolve(), state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)


@functools.lru_cache(maxsize=16)
def _sha256(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
