"""One training run: its device, its fellow processes, its clock and its checkpoints."""

import dataclasses
import hashlib
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import distributed, nn

from mskai.device import choose_device
from mskai.errors import InputError
from mskai.training.settings import TrainingSettings

CHECKPOINT_SECONDS = 5.0
CHECKPOINT_COST = 0.02  # the most of the time that goes into saving
FINISHING = 0.05  # the share of the time limit that is kept for measuring and saving


class Run:
    def __init__(self, settings: TrainingSettings, checkpoints: Path | None = None, overwrite: bool = False) -> None:
        """The clock starts here. With `overwrite`, the `checkpoints` of another run are discarded, not refused."""
        chosen = choose_device(settings.device)
        self.device, self.device_description, self.seed = chosen.name, str(chosen), settings.seed
        self.rank, self.processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        if self.processes > 1:
            if self.device == "cuda":
                self.device = f"cuda:{os.environ['LOCAL_RANK']}"
                torch.cuda.set_device(self.device)
            if not distributed.is_initialized():
                distributed.init_process_group("nccl" if chosen.name == "cuda" else "gloo")
        torch.manual_seed(self.seed)
        self._checkpoints, self._overwrite, self._started = checkpoints, overwrite, time.monotonic()
        self._limit = 60 * settings.max_minutes * (1 - FINISHING)
        self._next_checkpoint = self._started + CHECKPOINT_SECONDS
        self._identity = hashlib.sha256(repr(dataclasses.replace(settings, max_minutes=0, device="auto")).encode())

    @property
    def minutes(self) -> float:
        """Of work, that before a kill included."""
        return (time.monotonic() - self._started) / 60

    def is_on(self, data: Iterable[np.ndarray]) -> None:
        """Name the data, so that a checkpoint of other data is never resumed."""
        for array in data:
            self._identity.update(np.ascontiguousarray(array).data)

    def is_past(self, share: float) -> bool:
        return bool(self.agreed(0 < share * self._limit < 60 * self.minutes))

    def share_of_time_used(self, since: float, share: float) -> float:
        """Of `share` of what was left at `since`. It is 0 for the first half, so a generous limit changes nothing."""
        left = share * (self._started + self._limit - since)
        used = (time.monotonic() - since) / left if left > 0 else 1
        return self.agreed(used if self._limit and used > 0.5 else 0)

    def shared(self, course: nn.Module) -> nn.Module:
        """`course`, with its gradients averaged over the processes."""
        return (
            nn.parallel.DistributedDataParallel(course, find_unused_parameters=True) if self.processes > 1 else course
        )

    def agreed(self, value: Any) -> Any:
        """The first process's value. Their clocks and disks differ, and all must take the same steps."""
        values = [value]
        if self.processes > 1:
            distributed.broadcast_object_list(values)
        return values[0]

    def resume(self, stage: str) -> dict[str, Any] | None:
        file = self._file(stage)
        saved = self.agreed(torch.load(file, "cpu", weights_only=True) if file and file.exists() else None)
        if saved and saved["identity"] == self._identity.hexdigest():
            self._started = min(self._started, time.monotonic() - 60 * saved["minutes"])
            return saved
        if saved and not self._overwrite:
            raise InputError(
                "That folder holds an unfinished training with other data or settings. Repeat it unchanged to "
                "resume it, choose another folder, or discard it (--overwrite)."
            )
        return None

    def checkpoint(self, stage: str, state: Callable[[], dict[str, Any]], is_last: bool = False) -> None:
        file, now = self._file(stage), time.monotonic()
        if file and (is_last or now > self._next_checkpoint):
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.with_suffix(".new").open("wb") as new:
                torch.save(
                    state() | {"identity": self._identity.hexdigest(), "minutes": self.minutes, "is_last": is_last}, new
                )
            file.with_suffix(".new").replace(file)
            self._next_checkpoint = now + max(CHECKPOINT_SECONDS, (time.monotonic() - now) / CHECKPOINT_COST)

    def _file(self, stage: str) -> Path | None:
        return self._checkpoints / f"{stage}.pt" if self._checkpoints and self.rank == 0 else None
