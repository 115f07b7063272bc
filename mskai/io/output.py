"""Writing a set of results so that earlier ones are never lost or half replaced."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from mskai.errors import InputError

REPORT = "report.json"
UNFINISHED = ".unfinished-"


class OutputExistsError(InputError):
    """Earlier results are in the way."""


class OutputFolder:
    """Checks the folder on construction, before the work, and touches it only in `staging`, after the work."""

    def __init__(self, path: Path, overwrite: bool, last: str = REPORT) -> None:
        """`last` is the file whose presence says that the folder is finished."""
        self.path, self._overwrite, self._last = path, overwrite, last
        self._stage = path / f"{UNFINISHED}{secrets.token_hex(4)}"
        existing = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise InputError(f"{existing} is not a folder that can be written to. Choose another output folder.")
        self._protect([last])

    def earlier_report(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            report = json.loads((self.path / self._last).read_bytes())
            if isinstance(report, dict):
                return report
        return {}

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A hidden folder to write to. Its files move into place only when all are complete."""
        new_folders = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        try:
            with self.writing():
                self._stage.mkdir(parents=True)
                yield self._stage
                self._publish(self._stage)
        finally:
            self.discard_unfinished()
            with suppress(OSError):  # they stay if they hold anything
                for folder in new_folders:
                    folder.rmdir()

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"The results cannot be written to {self.path} ({error.strerror or error}). "
                "Make room there, close the programs that have its files open, or choose another folder."
            ) from error

    def discard_unfinished(self) -> None:
        shutil.rmtree(self._stage, ignore_errors=True)

    def _publish(self, stage: Path) -> None:
        names = sorted((file.name for file in stage.iterdir()), key=lambda name: name == self._last)
        self._protect(names)
        # A folder without a report is unfinished, so the report goes first and comes back last.
        outdated = (Path(name).name for name in self.earlier_report().get("files", []))
        earlier = [name for name in dict.fromkeys([self._last, *outdated, *names]) if (self.path / name).is_file()]
        (aside := stage / ".earlier").mkdir()
        moves = [(self.path, aside, name) for name in earlier] + [(stage, self.path, name) for name in names]
        with ExitStack() as undo:  # Windows refuses to move a file that another program has open
            for source, target, name in moves:
                moved = (source / name).replace(target / name)
                undo.callback(moved.replace, source / name)
            undo.pop_all()
        for left_by_a_kill in self.path.glob(f"{UNFINISHED}*") if self._last in names else ():
            shutil.rmtree(left_by_a_kill, ignore_errors=True)

    def _protect(self, names: list[str]) -> None:
        taken = [name for name in names if (self.path / name).exists()]
        if taken and not self._overwrite:
            raise OutputExistsError(f"{self.path} already holds {taken[0]}. Add --overwrite, or choose another folder.")
