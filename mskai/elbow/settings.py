from dataclasses import dataclass

from mskai.errors import InputError
from mskai.settings import Settings, setting
from mskai.training.settings import TrainingSettings


@dataclass(frozen=True, kw_only=True)
class ElbowSettings(Settings):
    engine: str = setting("fast", "How the bones' surfaces are found", choices=("fast", "sam"))
    model: str = setting("", "For the sam engine: a model's name or folder, or a SAM or MedSAM checkpoint")
    scaling: str = setting(
        "auto", "How a checkpoint expects its input: as SAM or as MedSAM was trained", choices=("auto", "sam", "medsam")
    )
    elbow: str = setting("auto", "Which elbow to take if two are in view", choices=("auto", "left", "right", "1", "2"))
    threshold: int = setting(0, "The least density of bone; 0 finds it", unit="HU", limits=(0, 1000))
    smoothing: float = setting(0.4, "How much the models are smoothed", limits=(0, 1))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model and self.engine == "fast":
            raise InputError("The fast engine takes no model. Choose the sam engine, or clear the model.")


@dataclass(frozen=True, kw_only=True)
class ElbowTraining(TrainingSettings):
    preset: str = setting(
        "quick", "The decoder alone on cached embeddings, or the paper's whole network", choices=("quick", "paper")
    )
    model: str = setting("", "The model to start from, if not SAM")
    slices: int = setting(400, "The most slices to learn from, over all cases", limits=(1, 10**6))
