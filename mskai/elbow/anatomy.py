"""What makes three bones an elbow, and what can be read from them: the side and the angle."""

import functools

import numpy as np
from scipy.spatial import ConvexHull

from mskai.elbow.result import Flexion
from mskai.elbow.shapes import Shape, unit

NEAR_MM = 110  # only this much of each bone counts, so that the scan's length does not matter
END_MM = 28
SHORTEST_MM = 25


def could_be_elbow(humerus: Shape, ulna: Shape, radius: Shape) -> bool:
    """A quick test that spares most triples in a hand or a chest the full one."""
    long_enough = all(np.linalg.norm(bone.span) > SHORTEST_MM for bone in (humerus, ulna, radius))
    return long_enough and ulna.gap_to(radius) < 20 and abs(unit(ulna.span) @ unit(radius.span)) > 0.6


class Limb:
    """One long bone, as seen from the joint."""

    def __init__(self, shape: Shape, joint: np.ndarray) -> None:
        distances = np.linalg.norm(shape.inside - joint, axis=1)
        reach = min(distances.max(), distances.min() + NEAR_MM)
        self.points = shape.inside[distances <= reach]
        self.axis = self._shaft_axis(shape, joint, distances.min(), reach)
        """Away from the joint."""
        along = self.points @ self.axis
        self.length = float(np.ptp(along))
        self.end = self.points[along <= along.min() + END_MM]
        self.widest, self.width = self._breadth(self.end)
        self.taper = self._breadth(self.points[along >= along.max() - 10])[1] / self.width
        """The far end's width over the near end's."""

    def _breadth(self, points: np.ndarray) -> tuple[np.ndarray, float]:
        across = points - points.mean(axis=0)
        across -= np.outer(across @ self.axis, self.axis)
        widest = np.linalg.eigh(across.T @ across)[1][:, -1]
        return widest, max(float(np.ptp(across @ widest)), 1)

    def _shaft_axis(self, shape: Shape, joint: np.ndarray, nearest: float, reach: float) -> np.ndarray:
        """A tube's normals are square to its axis, even if the scan cuts it short and at a slant."""
        distances = np.linalg.norm(shape.surface - joint, axis=1)
        on_shaft = (distances >= min(nearest + 40, (nearest + reach) / 2)) & (distances <= reach)
        if not on_shaft.any():
            on_shaft[:] = True
        outwards = axis = unit(shape.surface[on_shaft].mean(axis=0) - joint)
        for _ in range(3):
            sides = shape.normals[on_shaft & (abs(shape.normals @ axis) < 0.6)]  # not the faces of a fracture
            axis = np.linalg.eigh(sides.T @ sides - 0.02 * len(sides) * np.outer(outwards, outwards))[1][:, 0]
        return axis if axis @ outwards > 0 else -axis


class Elbow:
    """Three bones that are supposed to be an elbow. `doubts` says whether they are."""

    def __init__(self, humerus: Shape, ulna: Shape, radius: Shape) -> None:
        self._shapes = humerus, ulna, radius
        points = humerus.sample(1500)
        spread = ulna.distance_to(points) + radius.distance_to(points)
        self.joint = points[spread <= spread.min() + 10].mean(axis=0)
        self.humerus, self.ulna, self.radius = (Limb(shape, self.joint) for shape in self._shapes)
        self._forearm = unit(self.ulna.axis + self.radius.axis)

    @functools.cached_property
    def doubts(self) -> list[str]:
        """The ways in which it is unlike an elbow. Most are proportions, so they hold for children."""
        humerus, ulna, radius = self.humerus, self.ulna, self.radius
        overshoot = (radius.points @ self._forearm).min() - (ulna.points @ self._forearm).min()
        expectations = {
            "a bone is too short to have a shaft": all(one.length > SHORTEST_MM for one in (humerus, ulna, radius)),
            "the ulna and radius do not run side by side": ulna.axis @ radius.axis > 0.8
            and self._shapes[1].distance_to(radius.end).min() < 20,
            "the humerus does not lead away from the forearm": humerus.axis @ self._forearm < 0.7,
            "the humerus is far from the forearm": self._shapes[0].distance_to(ulna.end).min() < 30,
            "the humerus does not end in a wide condyle": 1.25 * max(ulna.width, radius.width) < humerus.width
            and 25 < humerus.width < 90,
            "the ulna and radius are out of proportion": 0.8 < ulna.width / radius.width < 2.3
            and radius.width > 0.22 * humerus.width,
            "the ulna does not reach past the radius": 0.18 < overshoot / humerus.width < 1.1,
            "the humerus and ulna do not narrow into shafts": humerus.taper < 0.8 and ulna.taper < 0.9,
        }
        doubts = [doubt for doubt, met in expectations.items() if not met]
        return doubts or ["the ulna has no notch"] * (self._notch[1] < 0.06 * humerus.width)

    @functools.cached_property
    def side(self) -> str:
        """The radius is lateral and the ulna's notch opens forwards, which has a handedness in any pose."""
        forwards = self._notch[0], self.humerus.end.mean(axis=0) - self.ulna.end.mean(axis=0)
        votes = [np.cross(self._forearm, self._lateral) @ _square_to(self._forearm, one) for one in forwards]
        if min(votes) > 0.2:
            return "left"
        return "right" if max(votes) < -0.2 else "unknown"

    @functools.cached_property
    def flexion(self) -> Flexion:
        hinge = self.humerus.widest
        arm, forearm = (_square_to(hinge, axis) for axis in (self.humerus.axis, self._forearm))
        degrees = float(np.degrees(np.arccos(np.clip(arm @ forearm, -1, 1))))
        if degrees > 160 and arm @ _square_to(forearm, self._notch[0]) < 0:
            degrees = 360 - degrees
        vertex = self.humerus.end.mean(axis=0) - 0.25 * END_MM * self.humerus.axis
        return Flexion(degrees, np.array([vertex + 50 * arm, vertex, vertex + 50 * forearm]))

    @property
    def _lateral(self) -> np.ndarray:
        """From the ulna to the radius, level with the radial head."""
        level = (self.radius.end @ self._forearm).mean()
        beside = self.ulna.points[np.argsort(abs(self.ulna.points @ self._forearm - level))[: len(self.radius.end)]]
        return _square_to(self._forearm, self.radius.end.mean(axis=0) - beside.mean(axis=0))

    @functools.cached_property
    def _notch(self) -> tuple[np.ndarray, float]:
        """The way in which the deepest hollow of the ulna's end faces, and its depth."""
        ulna, along = self._shapes[1], self.ulna.points @ self.ulna.axis
        end = self.ulna.points[along <= along.min() + 0.7 * self.humerus.width]
        planes = ConvexHull(end, qhull_options="QJ").equations
        depth = -(ulna.surface @ planes[:, :3].T + planes[:, 3]).max(axis=1)
        depth[ulna.surface @ self.ulna.axis > along.min() + 0.55 * self.humerus.width] = 0
        return unit(ulna.normals[depth >= depth.max() / 2].mean(axis=0)), float(depth.max())


def _square_to(axis: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """The direction of the part of `vector` that is at right angles to the unit `axis`."""
    return unit(vector - (vector @ axis) * axis)
