from dataclasses import dataclass

from mskai.settings import Settings, setting
from mskai.training.settings import TrainingSettings


@dataclass(frozen=True, kw_only=True)
class BankartSettings(Settings):
    model: str = setting("", "A trained or imported model's name or folder")
    contrast: str = setting("auto", "Whether the study is an arthrogram", choices=("auto", "standard", "arthrogram"))
    body_part: str = setting("auto", "Say shoulder if the study's tags name no body part", choices=("auto", "shoulder"))


@dataclass(frozen=True, kw_only=True)
class BankartTraining(TrainingSettings):
    preset: str = setting(
        "quick", "Heads on cached features, or the paper's full fine-tuning", choices=("quick", "paper")
    )
    backbone: str = setting(
        "swin",
        "For the quick preset. The plain filters need no download, and suit only phantoms",
        choices=("swin", "filters"),
    )
    copies: int = setting(1, "For the quick preset: cached versions of a series, all but one augmented", limits=(1, 10))
    label_column: str = setting("", "The label's column, if not one named bankart or label")
    pretrain: str = setting("", "MRNet's folder, to learn its abnormal label first")
