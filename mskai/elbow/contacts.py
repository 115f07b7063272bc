"""Where the regions of a label map touch."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Contacts:
    """One entry for each voxel face between two regions. Label 0 is no region."""

    voxels: np.ndarray
    """Flat indices of the two voxels, (2, face)."""
    first: np.ndarray
    """The lower of the two labels."""
    second: np.ndarray

    @classmethod
    def between(cls, labels: np.ndarray) -> "Contacts":
        pairs = []
        for axis in range(3):
            before, after = (labels[(slice(None),) * axis + (part,)] for part in (slice(-1), slice(1, None)))
            faces = np.nonzero((before != after) & (before > 0) & (after > 0))
            start = np.ravel_multi_index(faces, labels.shape)
            pairs.append([start, start + np.prod(labels.shape[axis + 1 :], dtype=int)])
        voxels = np.concatenate(pairs, axis=1)
        return cls(voxels, *np.sort(labels.ravel()[voxels], axis=0))

    def highest(self, values: np.ndarray) -> np.ndarray:
        return values.ravel()[self.voxels].max(axis=0)

    def lowest(self, values: np.ndarray) -> np.ndarray:
        return values.ravel()[self.voxels].min(axis=0)

    def per_label(self, chosen: np.ndarray | bool, labels: int) -> np.ndarray:
        """How many of the chosen faces each label has."""
        weights = np.broadcast_to(chosen, self.first.shape)
        return np.bincount(self.first, weights, labels) + np.bincount(self.second, weights, labels)

    def per_pair(self, chosen: np.ndarray) -> dict[tuple[int, int], int]:
        """How many of the chosen faces each pair of labels shares, from the most to the fewest."""
        pairs, counts = np.unique([self.first[chosen], self.second[chosen]], axis=1, return_counts=True)
        return {(int(pairs[0, n]), int(pairs[1, n])): int(counts[n]) for n in np.argsort(-counts, kind="stable")}


def merge_open(contacts: Contacts, is_open: np.ndarray, labels: np.ndarray, share: float = 0.4) -> np.ndarray:
    """Merge regions whose common border is at least `share` open, the most open first.

    Borders add up as regions merge, so one hole in a long wall does not join what lies on its two sides.
    """
    opened = contacts.per_pair(is_open)
    borders = {
        pair: np.array([opened.get(pair, 0), faces]) for pair, faces in contacts.per_pair(contacts.first > 0).items()
    }
    names = np.arange(labels.max() + 1, dtype=labels.dtype)
    while borders:
        kept, merged = max(borders, key=lambda pair: borders[pair][0] / (borders[pair][1] + 5))
        open_faces, faces = borders.pop((kept, merged))
        if open_faces < share * (faces + 5):
            break
        names[names == merged] = kept
        for pair in [pair for pair in borders if merged in pair]:
            other = sum(pair) - merged
            renamed = min(kept, other), max(kept, other)
            borders[renamed] = borders.pop(pair) + borders.get(renamed, 0)
    return names[labels]


def merge_small(contacts: Contacts, is_bridge: np.ndarray, labels: np.ndarray, small: float) -> np.ndarray:
    """Merge each region of fewer than `small` voxels with the neighbour to which it has the widest bridge."""
    sizes, names = np.bincount(labels.ravel()), np.arange(labels.max() + 1, dtype=labels.dtype)
    for pair, faces in contacts.per_pair(is_bridge).items():
        merged, kept = sorted(names[list(pair)], key=lambda name: sizes[name])
        if merged != kept and sizes[merged] < small and faces > 3:
            names[names == merged] = kept
            sizes[kept] += sizes[merged]
    return names[labels]
