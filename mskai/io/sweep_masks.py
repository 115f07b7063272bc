"""Reading the annotations of a sweep, as pictures or as a Slicer segmentation."""

from pathlib import Path

import numpy as np

from mskai.errors import InputError
from mskai.io.mask_pictures import read_mask_pictures
from mskai.io.pictures import picture_files
from mskai.io.reading import has_suffix, visible_files
from mskai.io.seg_nrrd import read_segmentation
from mskai.segmentation import Segmentation
from mskai.sweep import Sweep


def read_sweep_masks(path: Path, sweep: Sweep) -> tuple[Segmentation, list[int]]:
    """The masks, and the frames that the files themselves name as annotated."""
    if path.is_dir() and not picture_files(path):
        segmentations = [file for file in visible_files(path) if has_suffix(file, ".seg.nrrd")]
        if len(segmentations) == 1:
            path = segmentations[0]
    if not has_suffix(path, ".nrrd", ".nhdr"):
        return read_mask_pictures(path, sweep)
    masks = read_segmentation(path, sweep.frames.shape)
    if sweep.is_volume and not np.allclose(masks.geometry.directions, sweep.geometry.directions, atol=1e-3):
        raise InputError(f"{path.name} is not oriented like the sweep. Draw the masks on this volume.")
    return masks, []
