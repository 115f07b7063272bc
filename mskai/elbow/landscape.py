"""A CT as the ridges and valleys that tell its bones apart."""

import numpy as np
from scipy import ndimage

from mskai.elbow.enclosure import escaping_rays
from mskai.elbow.filters import blur, brightest, grow, shrink
from mskai.elbow.tissue import AIR, METAL, Tissue
from mskai.geometry import Volume

NOISE_BLUR_MM = 0.35
RIDGE_MM = 1.2
MAX_ESCAPES = 4  # of 26 rays, through holes in the cortex and along the canal
SLIT_MM = 5.0
SLIT_DEPTH = 60.0
EXPOSED = 0.2  # the share of a foreign object's surface that lies in air


class Landscape:
    def __init__(self, work: Volume, threshold: float = 0) -> None:
        """`work` has nearly cubic voxels. A `threshold` of 0 is found automatically."""
        self.geometry = work.geometry
        self.mm = float(work.geometry.spacing.mean())
        self.metal = grow(work.voxels >= METAL, 1 / self.mm)
        self.heights = blur(np.minimum(work.voxels, METAL), NOISE_BLUR_MM / self.mm)
        self.tissue = Tissue.measured_in(self.heights, threshold)
        self.shell = self._in_the_body(self.heights > self.tissue.threshold)
        """What is dense enough to be bone."""
        dense = np.maximum(self.heights, self.tissue.muscle)  # or skin and tendons would be ridges in fat
        self.ridges = dense - blur(dense, RIDGE_MM / self.mm)
        """Positive on cortex, and negative in a joint space even where blur has lifted it over the threshold."""
        self.outside = self._find_outside()

    def _in_the_body(self, dense: np.ndarray) -> np.ndarray:
        """`dense` without the bed, casts and markers, which lie in air where bone lies in flesh."""
        labels, count = ndimage.label(dense)
        surface = dense & ~shrink(dense, 1)
        exposed = np.bincount(labels[surface & grow(self.heights < AIR, max(1.5 / self.mm, 2))], minlength=count + 1)
        dense[dense] = (exposed < EXPOSED * np.bincount(labels[surface], minlength=count + 1))[labels[dense]]
        return dense

    def _find_outside(self) -> np.ndarray:
        """What is surely not bone."""
        outside = ~self.shell & (escaping_rays(self.shell, self.mm) > MAX_ESCAPES)
        for _ in range(3):
            outside = grow(outside, 1) & ~self.shell
        # Joints and fractures are enclosed too. They are slits of fluid, where marrow is wide, fatty or dense.
        reach = SLIT_MM / 2 / self.mm
        depth = -brightest(-brightest(self.heights, reach), reach) - self.heights
        fluid = abs(self.heights - self.tissue.muscle - 10) < 45
        slits, count = ndimage.label(~outside & ~self.shell & fluid & (depth > SLIT_DEPTH))
        is_open = np.bincount(slits[grow(outside, 1) & ~outside], minlength=count + 1) * self.mm**2 > 3
        is_open[0] = False
        return outside | is_open[slits]
