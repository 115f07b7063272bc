from dataclasses import dataclass

from mskai.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    max_minutes: float = setting(0.0, "Finish within this time; 0 sets no limit", unit="min", limits=(0, 100_000))
    steps: int = setting(0, "How long to train; 0 takes the preset's length", unit="steps", limits=(0, 10**8))
    held_out: float = setting(0.2, "The share of the patients that is kept for measuring", limits=(0, 0.9))
    seed: int = setting(0, "Seed of the split, the first weights and the augmentation", limits=(0, 2**31 - 1))
    licence: str = setting("not stated", "The training data's licence, for the model's card")
