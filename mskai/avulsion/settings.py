from dataclasses import dataclass

from mskai.settings import Settings, setting
from mskai.training.settings import TrainingSettings


@dataclass(frozen=True, kw_only=True)
class AvulsionSettings(Settings):
    model: str = setting("", "A trained model's name or folder, if not the bundled one")
    view: str = setting("", "The view in the pictures. A verdict needs it to be the model's")
    probe: str = setting("", "The probe that took them. A verdict needs it to be the model's")
    age: int = setting(
        0, "The patient's age, or 0 if unknown. A verdict needs it in the model's range", unit="years", limits=(0, 120)
    )
    region: str = setting("bone", "Where errors count", choices=("bone", "full"))


@dataclass(frozen=True, kw_only=True)
class AvulsionTraining(TrainingSettings):
    preset: str = setting(
        "quick", "A U-Net that learns in minutes, or the paper's autoencoder", choices=("quick", "paper")
    )
    source: str = setting("not stated", "What the pictures show and where they come from, for the model's card")


@dataclass(frozen=True, kw_only=True)
class Calibration(Settings):
    specificity: float = setting(
        0.95, "The share of normal cases that shall stay within the threshold", limits=(0.5, 0.999)
    )
    view: str = setting("", "The view that the normal pictures show, such as 'medial elbow, long axis'")
    probe: str = setting("", "The probe that took them")
    youngest: int = setting(0, "The age of the youngest of their subjects", unit="years", limits=(0, 120))
    oldest: int = setting(0, "The age of the oldest", unit="years", limits=(0, 120))
