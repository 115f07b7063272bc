"""Which Python runs the worker: one that the user names, a checkout's own, or a private one."""

import json
import os
import re
import sys
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path

from mskai.errors import InputError
from mskai.places import CHECKOUT, PROJECT_FILE, home


class NotInstalledError(InputError):
    """The private environment lacks the packages of `extra`, which is one of those in pyproject.toml."""

    def __init__(self, extra: str) -> None:
        super().__init__("The packages for this are not installed yet. Run it once from the module's panel.")
        self.extra = extra


@dataclass(frozen=True)
class Sources:
    """For computers without a network."""

    python: str = ""
    """An existing environment, or its interpreter. Nothing is ever installed into it."""
    wheels: str = ""
    """A folder to install from."""

    @classmethod
    def saved(cls) -> "Sources":
        file = home() / "sources.json"
        return cls(**json.loads(file.read_bytes())) if file.exists() else cls()

    def save(self) -> None:
        home().mkdir(parents=True, exist_ok=True)
        (home() / "sources.new").write_text(json.dumps(asdict(self)), encoding="ascii")
        (home() / "sources.new").replace(home() / "sources.json")


def private_folder() -> Path:
    return home() / "worker"


def private_python() -> Path:
    return _python_in(private_folder() / "environment")


def installed_list() -> Path:
    """It is written when an installation is whole."""
    return private_folder() / "installed.txt"


def installed() -> set[str]:
    whole = installed_list().exists() and private_python().exists()
    return set(installed_list().read_text(encoding="utf-8").splitlines()) if whole else set()


def requirements(extra: str) -> set[str]:
    project = tomllib.loads(PROJECT_FILE.read_text(encoding="utf-8"))["project"]
    found = set(project["dependencies"])
    for requirement in project["optional-dependencies"].get(extra, []):
        if own := re.fullmatch(r"mskai\[(.*)\]", requirement):
            found.update(*map(requirements, own[1].split(",")))
        else:
            found.add(requirement)
    return found


def foreign_python() -> Path | None:
    """The interpreter to use in place of the private one, if there is one."""
    if named := os.environ.get("MSKAI_PYTHON") or Sources.saved().python:
        python = _python_in(Path(named)) if Path(named).is_dir() else Path(named)
        if not python.is_file():
            raise InputError(f"There is no Python at {named}. Correct it under Advanced, or clear it.")
        return python
    return python if (python := _python_in(CHECKOUT / ".venv")).exists() else None


def python_for(extra: str) -> str:
    if python := foreign_python():
        return str(python)
    if not requirements(extra) <= installed():
        raise NotInstalledError(extra)
    return str(private_python())


def _python_in(environment: Path) -> Path:
    if sys.platform != "win32":
        return environment / "bin" / "python"
    return conda if (conda := environment / "python.exe").exists() else environment / "Scripts" / "python.exe"
