"""Settings are declared once, as dataclass fields, and every front end follows the declaration."""

import dataclasses
from collections.abc import Iterator
from typing import Any, TypeVar

from mskai.errors import InputError

Value = TypeVar("Value")

DEVICES = ("auto", "cpu", "cuda", "mps")


@dataclasses.dataclass(frozen=True)
class Declaration:
    default: Any
    help: str
    unit: str = ""
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None


def setting(
    default: Value,
    help: str,
    *,
    unit: str = "",
    choices: tuple[str, ...] = (),
    limits: tuple[float, float] | None = None,
) -> Value:
    declaration = Declaration(default, help, unit, choices, limits)
    return dataclasses.field(default=default, metadata={"declaration": declaration})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """What every method's settings have in common. Values are checked on construction."""

    device: str = setting("auto", "Where networks run", choices=DEVICES)

    @classmethod
    def declarations(cls) -> Iterator[tuple[str, Declaration]]:
        for field in dataclasses.fields(cls):
            yield field.name, field.metadata["declaration"]

    def __post_init__(self) -> None:
        for name, declared in self.declarations():
            value, title = getattr(self, name), name.replace("_", " ")
            if declared.choices and value not in declared.choices:
                raise InputError(f"The {title} is {value!r}. Use one of: {', '.join(declared.choices)}.")
            if declared.limits and not declared.limits[0] <= value <= declared.limits[1]:
                low, high = declared.limits
                raise InputError(f"The {title} is {value}. Use a value from {low} to {high}.")
