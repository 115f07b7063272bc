"""Which cases come from one patient, so that no patient is on both sides of a split."""

from collections.abc import Sequence
from itertools import compress
from typing import TypeVar

import numpy as np

Case = TypeVar("Case")


def patients_of(names: Sequence[str]) -> list[str]:
    """A case's patient is its name up to the first underscore. A word that all names start with is no patient."""
    prefixes = [name.partition("_")[0].casefold() for name in names]
    if len(set(prefixes)) == 1 and prefixes[0].isalpha() and all("_" in name for name in names):
        return patients_of([name.partition("_")[2] for name in names])
    return prefixes


def folds_by_patient(patients: Sequence[str], count: int, seed: int, classes: Sequence[int] = ()) -> np.ndarray:
    """Each case's fold. Patients are dealt out in turn, those of one class after another, to balance the folds."""
    class_of = dict(sorted(zip(patients, classes or [0] * len(patients), strict=True)))  # a patient's highest
    shuffled = np.random.default_rng(seed).permutation(list(class_of)).tolist()
    fold_of = {patient: turn % count for turn, patient in enumerate(sorted(shuffled, key=lambda one: class_of[one]))}
    return np.array([fold_of[patient] for patient in patients])


def held_out(patients: Sequence[str], share: float, seed: int, classes: Sequence[int] = ()) -> np.ndarray:
    """Which cases to keep from training. With too few patients to spare one, there are none."""
    count = len(set(patients))
    spared = min(int(share * count + 0.5), count - 1)
    turns = folds_by_patient(patients, count, seed, classes)
    return np.isin(turns, ((np.arange(spared) + 0.5) * count / max(spared, 1)).astype(int))


def split(cases: Sequence[Case], is_spared: np.ndarray) -> tuple[list[Case], list[Case]]:
    """The cases to learn from, and those that are held out."""
    return list(compress(cases, ~is_spared)), list(compress(cases, is_spared))
