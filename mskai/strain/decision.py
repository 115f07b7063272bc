"""From the two stages' scores to a decision, and tuning it."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from mskai.errors import InputError

PAPER_THRESHOLDS = (0.01, 0.20)
LOWEST_CONFIDENCE = 0.001
LEAST_RECALL = 0.8


def cascade(detector: np.ndarray, verifier: np.ndarray, thresholds: tuple[float, float]) -> np.ndarray:
    """Drop below T1, accept from T2, and let the verifier decide between them."""
    return (detector >= thresholds[1]) | ((detector >= thresholds[0]) & (verifier > 0))


def fused(detector: np.ndarray, verifier: np.ndarray, weights: list[float]) -> np.ndarray:
    """The chance that a candidate is a lesion, as calibrated on patients that training did not see."""
    return expit(_terms(detector, verifier) @ weights)


def tuned(detector: np.ndarray, verifier: np.ndarray, is_lesion: np.ndarray, lesions: int) -> dict[str, Any]:
    """The thresholds for a card, from held-out candidates. With too few of either kind there are none."""
    if min(is_lesion.sum(), (~is_lesion).sum()) < 3:
        return {}

    def merit(accepted: np.ndarray) -> tuple[bool, float]:
        found = np.count_nonzero(accepted & is_lesion)
        return bool(found >= LEAST_RECALL * lesions), float(5 * found / (4 * lesions + accepted.sum()))  # F2

    def loss(weights: np.ndarray) -> float:
        return float(
            np.logaddexp(0, (terms @ weights) * np.where(is_lesion, -1, 1)).sum() + 0.5 * weights[:2] @ weights[:2]
        )

    levels, terms = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7), _terms(detector, verifier)
    pairs = [(low, high) for low in levels for high in levels if low <= high]
    weights = minimize(loss, np.zeros(3)).x.tolist()
    return {
        "tuned": max(pairs, key=lambda pair: merit(cascade(detector, verifier, pair))),
        "fusion_weights": weights,
        "fusion": max(
            np.linspace(0.05, 0.95, 19).round(2).tolist(),
            key=lambda one: merit(fused(detector, verifier, weights) >= one),
        ),
    }


def thresholds_for(decision: str, card_thresholds: dict[str, Any]) -> tuple[float, float]:
    """Candidates below the first are dropped, and those from the second need no verifier."""
    if decision in ("tuned", "fusion") and decision not in card_thresholds:
        raise InputError("Training held out too few cases to tune this model's decision. Choose the cascade.")
    low, high = PAPER_THRESHOLDS
    fixed = {"cascade": (low, high), "detector": (low, low), "fusion": (LOWEST_CONFIDENCE, np.inf)}
    return fixed.get(decision) or card_thresholds["tuned"]


def _terms(detector: np.ndarray, verifier: np.ndarray) -> np.ndarray:
    return np.column_stack([logit(np.clip(detector, 1e-4, 1 - 1e-4)), verifier, np.ones(len(detector))])
