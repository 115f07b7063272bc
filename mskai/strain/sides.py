"""The two sides' stills, from two pictures or from one split screen."""

import cv2
import numpy as np

from mskai.errors import InputError
from mskai.stills import Still, echo_box
from mskai.sweep import grey

SEAM = 2.0  # how much more two columns must differ than neighbours in one picture do


def both_sides(left: np.ndarray, right: np.ndarray | None, first_half: str = "left") -> tuple[Still, Still]:
    """Without `right`, `left` is a split screen, whose left half shows the patient's `first_half`."""
    first, second = _halves(left) if right is None else (Still.of(left), Still.of(right))
    _check_different(first, second)
    return (second, first) if right is None and first_half == "right" else (first, second)


def _halves(picture: np.ndarray) -> tuple[Still, Still]:
    """The screen's left and right half. They meet at a flat gap, a line, or a seam where the speckle jumps."""
    shades = grey(picture)
    rows, columns = echo_box(shades)
    values = shades[rows, columns].astype(np.float32)
    jumps, is_flat = abs(np.diff(values, axis=1)).mean(axis=0), values.std(axis=0)[1:] < 3
    middle = np.arange(int(0.42 * len(jumps)), int(0.58 * len(jumps)))
    if is_flat[middle].any():
        seam = int(np.median(middle[is_flat[middle]]))
    elif jumps[middle].max() > SEAM * np.percentile(jumps, 75):
        seam = middle[jumps[middle].argmax()]
    else:
        raise InputError("The picture is not a split screen: nothing divides it. Give one picture of each side.")
    seam += columns.start + 1
    stills = []
    for start, stop in ((columns.start, seam), (seam, columns.stop)):
        down, across = echo_box(np.ascontiguousarray(shades[:, start:stop]))
        stills.append(Still.of(picture, (down, slice(start + across.start, start + across.stop))))
    return stills[0], stills[1]


def _check_different(left: Still, right: Still) -> None:
    """Also if one was saved again, scaled or mirrored."""
    first, second = (cv2.resize(one.echo, (48, 48), interpolation=cv2.INTER_AREA).astype(int) for one in (left, right))
    if min(abs(first - second).max(), abs(first - second[:, ::-1]).max()) <= 6:
        raise InputError("The same picture was given for both sides. Choose one picture of each side.")
