from dataclasses import dataclass

from mskai.errors import InputError
from mskai.settings import Settings, setting
from mskai.training.settings import TrainingSettings


@dataclass(frozen=True, kw_only=True)
class FlexICLSettings(Settings):
    engine: str = setting("fast", "How frames are predicted", choices=("fast", "vit"))
    model: str = setting("", "For the vit engine: a trained model's name or folder")
    learning_steps: int = setting(
        1200, "How long the fast engine learns from the annotated frames", unit="steps", limits=(50, 20_000)
    )
    geometry: str = setting(
        "auto",
        "Whether the frames are slices of a 3D volume, which have volumes and surfaces; auto goes by the spacing",
        choices=("auto", "frames", "volume"),
    )
    seed: int = setting(0, "Seed of the random choices made while learning", limits=(0, 2**31 - 1))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model and self.engine == "fast":
            raise InputError("The fast engine takes no model. Choose the vit engine, or clear the model.")


@dataclass(frozen=True, kw_only=True)
class FlexICLTraining(TrainingSettings):
    preset: str = setting("quick", "A small ViT that learns in minutes, or the paper's", choices=("quick", "paper"))
    batch: int = setting(0, "Canvases in a step; 0 takes the preset's number", limits=(0, 4096))
    masking: str = setting("hard", "For the paper preset: how patches are hidden", choices=("hard", "soft"))
    mask_ratio: float = setting(0.6, "For the paper preset: the share of patches that is hidden", limits=(0.01, 1))
