from dataclasses import dataclass

from mskai.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class FlexICLSettings(Settings):
    engine: str = setting("fast", "How frames are predicted", choices=("fast",))
    learning_steps: int = setting(
        1200, "How long the engine learns from the annotated frames", unit="steps", limits=(50, 20_000)
    )
    geometry: str = setting(
        "auto",
        "Whether the frames are slices of a 3D volume, which have volumes and surfaces; auto goes by the spacing",
        choices=("auto", "frames", "volume"),
    )
    seed: int = setting(0, "Seed of the random choices made while learning", limits=(0, 2**31 - 1))
