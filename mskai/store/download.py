"""Fetching public weights: checked, resumable, and safe beside another process that does the same."""

import http.client
import urllib.error
import urllib.request
from http import HTTPStatus
from pathlib import Path

from filelock import FileLock, Timeout

from mskai.errors import InputError
from mskai.progress import Progress
from mskai.store.catalogue import Entry, sha256

CHUNK = 1 << 20
TIMEOUT_SECONDS = 30


def fetch(entry: Entry, progress: Progress) -> Path:
    """The verified file. The network is used only if it is not there."""
    if not entry.path.exists():
        try:
            _download_once(entry, progress)
        except (OSError, http.client.HTTPException) as error:
            raise InputError(
                f"{entry.name} could not be downloaded ({getattr(error, 'reason', error)}). Try again to resume. Or "
                f"get {entry.url} on another computer, and run: mskai models import FILE"
            ) from error
    elif sha256(entry.path) != entry.sha256:
        raise InputError(f"The stored copy of {entry.name} is damaged. Run: mskai models remove {entry.name}")
    return entry.path


def _download_once(entry: Entry, progress: Progress) -> None:
    entry.path.parent.mkdir(parents=True, exist_ok=True)
    stage = f"Downloading {entry.name} ({entry.megabytes} MB, {entry.licence})"
    partial, lock = (entry.path.with_name(f".{entry.file}.{suffix}") for suffix in ("part", "lock"))
    while not entry.path.exists():
        progress(stage, 0)
        try:
            with FileLock(lock, timeout=0.2):
                if not entry.path.exists():
                    _continue(entry, partial, stage, progress)
                    if sha256(partial) != entry.sha256:
                        partial.unlink()
                        raise OSError("what arrived has the wrong checksum; a proxy may have replaced it")
                    partial.replace(entry.path)
        except Timeout:
            continue


def _continue(entry: Entry, partial: Path, stage: str, progress: Progress) -> None:
    """urllib follows the system's proxy and certificate settings."""
    present = partial.stat().st_size if partial.exists() else 0
    request = urllib.request.Request(entry.url, headers={"Range": f"bytes={present}-"} if present else {})
    try:
        response = urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # it is all there already
            return
        raise
    with response, partial.open("ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
        while chunk := response.read(CHUNK):
            file.write(chunk)
            if file.tell() > 1.1e6 * entry.megabytes:
                return  # the checksum will refuse it
            progress(stage, min(file.tell() / (1e6 * entry.megabytes), 1))
        if response.length:
            raise OSError("the connection broke")
