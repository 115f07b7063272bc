from dataclasses import dataclass

from mskai.laterality import SIDES, UNKNOWN
from mskai.settings import Settings, setting
from mskai.training.settings import TrainingSettings


@dataclass(frozen=True, kw_only=True)
class StrainSettings(Settings):
    model: str = setting("", "A trained model's name or folder, if not the bundled one")
    painful_side: str = setting(UNKNOWN, "Findings are listed for this side only", choices=(UNKNOWN, *SIDES))
    orientation: str = setting(
        "auto", "Transverse views are mirrored, and longitudinal ones the same", choices=("auto", "mirrored", "same")
    )
    first_half: str = setting("left", "The patient's side in the left half of a split screen", choices=SIDES)
    decision: str = setting(
        "cascade",
        "For a two-stage model: the paper's thresholds, those tuned in training, calibrated fusion, or no verifier",
        choices=("cascade", "tuned", "fusion", "detector"),
    )


@dataclass(frozen=True, kw_only=True)
class StrainTraining(TrainingSettings):
    preset: str = setting(
        "quick",
        "Two stages in minutes, two stages as published, or a tear map from healthy pairs alone",
        choices=("quick", "paper", "healthy"),
    )
    detector: str = setting("", "One of ultralytics' detectors, if not yolov5n (yolov5s for the paper preset)")
    channels: str = setting(
        "pair", "The verifier's input: both regions, or each with its HOG map", choices=("pair", "hog")
    )
    folds: int = setting(1, "With 2 or more, cross-validate by patient and then train on all", limits=(1, 20))
    lesions: str = setting(
        "not stated", "Only a model of real lesions calls them strain", choices=("not stated", "real", "simulated")
    )
    source: str = setting("not stated", "What the pictures show and where they come from, for the model's card")
