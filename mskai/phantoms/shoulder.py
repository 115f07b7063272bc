"""A simulated shoulder MRI in three views, with or without fluid under the anteroinferior labrum."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from mskai.geometry import Geometry, Volume
from mskai.mri import Series, Study

SLICES, PIXELS, FIELD_MM, SLICE_MM = 12, 160, 140, 3.6
# For each view: through the slices, down and to the right, in the joint's frame (lateral, anterior, superior).
AXES = {
    "axial": ((0, 0, 1), (0, -1, 0), (1, 0, 0)),
    "coronal": ((0, 1, 0), (0, 0, -1), (1, 0, 0)),
    "sagittal": ((1, 0, 0), (0, 0, -1), (0, -1, 0)),
}


def shoulder_study(lesion: bool, seed: int, easy: bool = False) -> tuple[Study, np.ndarray]:
    """The study, and where the lesion is or would be, in LPS. An `easy` lesion is large and bright."""
    random = np.random.default_rng(seed)
    side, size = str(random.choice(["left", "right"])), random.uniform(0.9, 1.1)
    sign = 1 if side == "left" else -1
    turn = Rotation.from_euler("zxy", random.normal((30, 0, 0), (5, 4, 4)), degrees=True).as_matrix()
    to_patient, origin = turn.T * (sign, -1, 1), np.array([sign * 140, 0, 40])
    clock = np.radians(random.uniform(-70, -20))
    site = np.array([-1, 13.5 * np.cos(clock), 18.5 * np.sin(clock)])
    contrast, length = (1.0, 9) if easy else random.uniform((0.3, 4), (0.85, 8))
    vessels = random.uniform((-35, -35, -35), (0, 35, 35), (0 if easy else 6, 3))
    texture = ndimage.gaussian_filter(random.standard_normal((40, 40, 40), np.float32), 1, mode="wrap")

    study = []
    for number, (view, axes) in enumerate(AXES.items(), start=1):
        steps = np.array(axes) * np.array([SLICE_MM, FIELD_MM / PIXELS, FIELD_MM / PIXELS])[:, None]
        own = Geometry(
            steps, random.normal((2, 0, -3), 1.5) - np.array([SLICES - 1, PIXELS - 1, PIXELS - 1]) / 2 @ steps
        )
        points = (own.to_patient(np.moveaxis(np.indices((SLICES, PIXELS, PIXELS)), 0, -1)) / size).astype(np.float32)
        x, y, z = np.moveaxis(points, -1, 0)
        signal = _anatomy(
            x,
            y,
            z,
            ndimage.map_coordinates(texture / texture.std(), np.array([x, y, z]) / 3, order=1, mode="grid-wrap"),
        )
        for across, along, up in vessels:
            signal += 0.35 * np.exp(-(((x - across) ** 2 + (y - along) ** 2 + (z - up) ** 2) / 5))
        round_rim = (y - site[1]) * -np.sin(clock) + (z - site[2]) * np.cos(clock)
        outwards = (y - site[1]) * np.cos(clock) + (z - site[2]) * np.sin(clock)
        cleft = np.exp(-((((x - site[0]) / 3.5) ** 2 + (round_rim / length) ** 2 + (outwards / 2.2) ** 2) ** 2))
        signal += lesion * contrast * cleft * (1.1 - signal)
        voxels = abs(
            signal + random.uniform(0.02, 0.05) * random.standard_normal(signal.shape, np.float32)
        ) * random.uniform(400, 1500)
        series = Series(
            number, f"{view[:3]} PD FS", SLICES, view, "PD", True, side, body_part="shoulder", is_phantom=True
        )
        study.append(
            (
                series,
                Volume(voxels.astype(np.int16), Geometry(own.steps @ to_patient, own.origin @ to_patient + origin)),
            )
        )
    return study, size * site @ to_patient + origin


def _anatomy(x: np.ndarray, y: np.ndarray, z: np.ndarray, texture: np.ndarray) -> np.ndarray:
    """Fat-suppressed proton density, with the glenoid's face at the origin."""
    head, rim = np.sqrt((x - 23) ** 2 + y**2 + z**2), np.hypot(y / 13.5, z / 18.5)
    shaft = np.hypot(x - 32, y) + 50 * (z > -10)
    tissues = (  # each as a signed distance and its signal; later ones cover earlier ones
        (np.sqrt((x - 10) ** 2 + y**2 + (0.6 * z) ** 2) - 62, 0.35 + 0.05 * texture),
        (head - 26, 0.55 + 0.08 * texture),
        (np.maximum(x + 1 - 2 * rim**2, 13 * (rim - np.clip(1 + x / 45, 0.25, 1))), 0.18 + 0.03 * texture),
        (np.hypot(x - 1.5, 15 * (rim - 1.08)) - 2.8, 0.05),
        (np.minimum(head - 22.5, shaft - 12), 0.06),
        (np.minimum(head - 21, shaft - 9), 0.2 + 0.03 * texture),
    )
    signal = np.zeros_like(x)
    for distance, own in tissues:
        signal += np.clip(0.5 - distance / 1.2, 0, 1) * (own - signal)
    return signal
