"""A simulated elbow CT, with the complications that real ones have."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from mskai.geometry import Geometry, Volume
from mskai.phantoms import elbow_bones as shapes

# For each bone, a point on the break and the normal that points into the fragment that moves.
FRACTURES = {
    1: ((0, -7, 42), (0.3, 0.2, 0.93)),
    2: ((-9, -17, -3), (0, -0.3, 0.95)),
    3: ((13, 1, -30), (0.2, 0, -0.98)),
}


@dataclass(frozen=True, kw_only=True)
class ElbowPhantom:
    """Lengths are millimetres and angles degrees. `scan` makes the CT."""

    side: str = "right"
    angle: float = 130
    """Between the arm and the forearm; 180 is straight."""
    turn: tuple[float, float, float] = (15, 10, 20)
    """How the arm lies in the scanner, about x, y and z. Half a turn about y puts it overhead."""
    scale: float = 1.0
    gap: float = 1.6
    density: float = 1.0
    """0.55 is osteopenic."""
    spacing: tuple[float, float, float] = (0.8, 0.55, 0.55)
    extent: tuple[float, float, float] = (120, 140, 120)
    noise: float = 25
    fractured: int = 0
    """The label of a bone with a displaced fracture."""
    dislocated: bool = False
    extras: tuple[str, ...] = ("bed",)
    """Any of bed, cast, marker, screw, torso and loose body."""
    seed: int = 0

    def scan(self) -> tuple[Volume, np.ndarray]:
        """The CT in Hounsfield units, and its true labels."""
        if self.spacing[0] > 1.2:  # a thick slice is the mean of thin ones
            thin, labels = replace(self, spacing=(self.spacing[0] / 3, *self.spacing[1:])).scan()
            voxels = thin.voxels[: len(labels) // 3 * 3].reshape(-1, 3, *labels.shape[1:]).mean(axis=1)
            middles = slice(1, 3 * len(voxels), 3)
            return Volume(voxels.astype(np.int16), thin.geometry.cropped((middles, slice(0), slice(0)))), labels[
                middles
            ]
        shape = np.round(np.divide(self.extent, self.spacing)).astype(int)
        geometry = Geometry.axial(self.spacing, -np.multiply(shape - 1, self.spacing)[::-1] / 2)
        random = np.random.default_rng(self.seed)
        # Soft tissue needs no fine detail, and a coarse look finds the few voxels that do.
        coarse = geometry.to_patient(np.moveaxis(np.indices(-(-shape // 2)), 0, -1) * 2 + 0.5).astype(np.float32)
        depths = self._depths(self._in_arm(coarse))
        voxels, near = (_doubled(one, shape) for one in (self._surroundings(coarse), np.max(depths, axis=0) > -3))

        points = self._in_arm(geometry.to_patient(np.argwhere(near)).astype(np.float32))
        depths = self._depths(points)
        texture = ndimage.gaussian_filter(random.standard_normal(shape, np.float32), 0.8 / np.array(self.spacing))[near]
        inside = np.clip(0.5 + np.max(depths, axis=0) / min(self.spacing), 0, 1)
        voxels[near] += inside * (self._bone(points, np.argmax(depths, axis=0), texture / texture.std()) - voxels[near])
        if "screw" in self.extras:
            voxels[near] = np.where(shapes.rod(points, (-20, -4, 12), (16, -3, 10), 1.7, 1.7) < 0, 7000, voxels[near])
        labels = np.zeros(shape, np.uint8)
        labels[near] = (np.argmax(depths, axis=0) + 1) * (np.max(depths, axis=0) > 0)

        voxels = ndimage.gaussian_filter(voxels, 0.5) + self.noise * random.standard_normal(shape, np.float32)
        return Volume(np.clip(voxels, -1024, 3071).astype(np.int16), geometry), labels

    def _in_arm(self, points: np.ndarray) -> np.ndarray:
        """From LPS to the frame of `elbow_bones`."""
        unturned = points @ Rotation.from_euler("xyz", self.turn, degrees=True).as_matrix().astype(np.float32)
        return unturned * np.array([1 if self.side == "left" else -1, -1, 1], np.float32) / self.scale

    def _in_forearm(self, points: np.ndarray) -> np.ndarray:
        bent = points @ Rotation.from_euler("x", 180 - self.angle, degrees=True).as_matrix().astype(np.float32)
        return bent + np.array([0, 27, -8], np.float32) * self.dislocated

    def _bones(self) -> list[tuple[Callable[[np.ndarray], np.ndarray], Callable[[np.ndarray], np.ndarray]]]:
        """Each bone's frame, and its shape in that frame."""
        return [
            (np.asarray, shapes.humerus),
            (self._in_forearm, lambda points: shapes.ulna(points, self.gap)),
            (self._in_forearm, lambda points: shapes.radius(points, self.gap)),
        ]

    def _unbroken(self, label: int, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each point was before the fracture, and how far it is from the nearer face of the break."""
        if label != self.fractured:
            return points, np.full(points.shape[:-1], np.inf, np.float32)
        origin, normal = np.array(FRACTURES[label], np.float32)
        beyond = (points - origin) @ normal
        moved = (beyond > 2)[..., None] * (4 * normal + np.cross(normal, [0, 3, 0]))
        return points - moved.astype(np.float32), abs(beyond - 2) - 2

    def _depths(self, points: np.ndarray) -> list[np.ndarray]:
        """How deep each point lies in each bone."""
        depths: list[np.ndarray] = []
        for label, (frame, shape) in enumerate(self._bones(), start=1):
            unbroken, from_break = self._unbroken(label, frame(points))
            depth = np.minimum(-shape(unbroken), from_break)
            depths.append(np.minimum(depth, -depths[0] - self.gap) if depths else depth)
        if "loose body" in self.extras:
            depths.append(-shapes.ball(points, (10, 13, 21), 3.5))
        return [depth * self.scale for depth in depths]

    def _bone(self, points: np.ndarray, bone: np.ndarray, texture: np.ndarray) -> np.ndarray:
        """Hounsfield units: thin cortex over trabeculae at the joint, and thick cortex over fat in the shafts."""
        depth = np.full(len(points), 0.5, np.float32)
        for label, (frame, shape) in enumerate(self._bones(), start=1):
            depth[bone == label - 1] = -shape(self._unbroken(label, frame(points[bone == label - 1]))[0]) * self.scale
        shaft = np.clip((np.linalg.norm(points, axis=-1) - 25) / 35, 0, 1)
        cortex = np.clip(0.5 + ((0.6 + 2.4 * shaft) * self.density**0.6 - depth) / min(self.spacing), 0, 1)
        marrow = (1 - shaft**2) * (280 + 55 * texture) * self.density - 50 * shaft**2
        return marrow + cortex * ((1200 + 400 * shaft) * self.density**0.3 - marrow)

    def _surroundings(self, patient: np.ndarray) -> np.ndarray:
        arm = self._in_arm(patient)
        forearm = shapes.rod(self._in_forearm(arm), (0, -4, -8), (5, 0, -400), 35, 30)
        skin = shapes.blend(shapes.rod(arm, (-3, 0, 8), (0, 0, 400), 38, 42), forearm, 10)
        ribs = np.hypot(arm[..., 0] + 150, arm[..., 1]) - 90
        layers: dict[str, tuple[np.ndarray, np.ndarray | int]] = {
            "bed": (abs(patient[..., 1] - self.extent[1] / 2 + 8) < 2, 500),
            "cast": (abs(skin - 5) < 2.5, 900),
            "marker": (shapes.ball(arm, (38, 0, 20), 3) < 0, 2000),
            "torso": (ribs < 22, np.where(np.hypot(ribs, arm[..., 2] % 28 - 14) < 5.5, 600, 45)),
        }
        voxels = np.select([skin < -6, skin < -1.5, skin < 0], [55, -100, 30], -1000).astype(np.float32)
        for inside, density in (layers[name] for name in self.extras if name in layers):
            voxels = np.where(inside & (skin > 0), density, voxels).astype(np.float32)
        return voxels


def _doubled(coarse: np.ndarray, shape: np.ndarray) -> np.ndarray:
    return coarse[np.ix_(*(np.arange(size) // 2 for size in shape))]
