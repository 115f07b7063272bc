"""How a method reports progress and learns that it was cancelled."""

import time
from collections.abc import Collection, Iterator
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, stage: str, fraction: float, /) -> None:
        """Report how much of a stage is done. Raises `Cancelled` to stop the method."""


def silent(stage: str, fraction: float, /) -> None:
    """Progress that nobody watches."""


def tracked(items: Collection[Item], stage: str, progress: Progress) -> Iterator[Item]:
    """Yield `items`, reporting the share that is done."""
    for done, item in enumerate(items):
        progress(stage, done / len(items))
        yield item


def within(progress: Progress, part: str) -> Progress:
    """Progress for one part of a longer job, such as a case."""
    return lambda stage, fraction: progress(f"{part}: {stage[0].lower()}{stage[1:]}", fraction)


class Stopwatch:
    """Passes progress on, and adds up the time that each stage takes."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._starts: list[tuple[str, float]] = []

    def __call__(self, stage: str, fraction: float, /) -> None:
        if not self._starts or self._starts[-1][0] != stage:
            self._starts.append((stage, time.perf_counter()))
        self._progress(stage, fraction)

    def seconds(self) -> dict[str, float]:
        ends = [start for _, start in self._starts[1:]] + [time.perf_counter()]
        spent: dict[str, float] = {}
        for (stage, start), end in zip(self._starts, ends, strict=False):
            spent[stage] = spent.get(stage, 0) + end - start
        spent["total"] = sum(spent.values())
        return {stage: round(seconds, 3) for stage, seconds in spent.items()}


class TimeLeft:
    """Seconds until a stage ends, from its pace so far. None until there is a pace."""

    def __init__(self) -> None:
        self._first = ("", 0.0, 0.0)

    def __call__(self, stage: str, fraction: float) -> float | None:
        if stage != self._first[0] or fraction < self._first[1]:
            self._first = stage, fraction, time.monotonic()
        done, spent = fraction - self._first[1], time.monotonic() - self._first[2]
        return (1 - fraction) * spent / done if done > 0 and spent > 0.5 else None
