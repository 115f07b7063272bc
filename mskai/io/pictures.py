"""PNG, JPEG, BMP and TIFF files."""

from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from mskai.errors import InputError
from mskai.io.reading import has_suffix, reading, visible_files
from mskai.sweep import check_size

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".gif", ".webp")


def picture_files(folder: Path) -> list[Path]:
    files = [path for path in visible_files(folder) if has_suffix(path, *PICTURE_SUFFIXES)]
    for name, count in Counter(path.stem.casefold() for path in files).items():
        if count > 1:
            raise InputError(f"{count} pictures in {folder} are named {name}. Keep one of them.")
    return files


def open_picture(path: Path) -> Image.Image:
    """The picture, turned as viewers show it."""
    with reading(path, "a picture"), Image.open(path) as picture:
        check_size(1, *picture.size)
        return ImageOps.exif_transpose(picture)


def brightness(picture: Image.Image) -> np.ndarray:
    """Grey values. Those of a 16-bit or floating-point picture keep their range."""
    return np.asarray(picture if picture.mode.startswith(("I", "F")) else picture.convert("L"))


def pixels(picture: Image.Image) -> np.ndarray:
    """Grey values, or RGB if the picture can have colours."""
    return brightness(picture) if picture.mode.startswith(("1", "L", "I", "F")) else np.asarray(picture.convert("RGB"))


def write_pictures(path: Path, frames: np.ndarray) -> None:
    """One frame as PNG, or any number as the pages of a TIFF."""
    first, *rest = map(Image.fromarray, frames)
    first.save(path, append_images=rest, compression="tiff_deflate", compress_level=3)


def write_picture(path: Path, picture: np.ndarray) -> None:
    Image.fromarray(picture).save(path, compress_level=3)
