"""What all readers share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from natsort import natsorted, ns

from mskai.errors import InputError


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn a decoder's failure into a refusal that names the file. Decoders raise all kinds of exceptions."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[-1].rstrip(".")
        raise InputError(f"{path.name} cannot be read as {kind} ({cause}). Export or copy it again.") from error


def has_suffix(path: Path, *suffixes: str) -> bool:
    return path.name.lower().endswith(suffixes)


def is_disc_index(path: Path) -> bool:
    return path.name.upper() == "DICOMDIR"


def visible_files(folder: Path, pattern: str = "*") -> list[Path]:
    """A folder's files in natural order (2 before 10), without the hidden ones that macOS leaves."""
    files = (path for path in folder.glob(pattern) if path.is_file() and not path.name.startswith("."))
    return natsorted(files, key=lambda path: str(path.with_suffix("")), alg=ns.IGNORECASE)


def visible_folders(folder: Path) -> list[Path]:
    folders = (path for path in folder.glob("[!.]*/") if path.name != "__MACOSX")
    return natsorted(folders, key=lambda path: path.name, alg=ns.IGNORECASE)
