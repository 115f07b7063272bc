"""The training loop, on one device or on all those that torchrun provides."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import nn

from mskai.device import reduced_precision
from mskai.progress import Progress
from mskai.training.run import Run

COOL_DOWN = 0.3  # the last share of the steps, or of the time, over which the learning rate falls to nothing


class Course(nn.Module):
    """A network with its data. Calling it draws one batch with `random`, and returns the loss."""

    def forward(self, random: np.random.Generator) -> torch.Tensor:
        raise NotImplementedError

    def begin_step(self, step: int) -> None:
        """For a course that depends on the epoch."""

    def validation_loss(self) -> float | None:
        """For a course that stops early."""
        return None


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float = 0.0
    mixed_precision: bool = True
    validate_every: int = 0
    patience: int = 0
    """Validations without a better loss, after which training ends with the best weights. 0 trains to the end."""
    optimiser: Callable[..., torch.optim.Optimizer] = torch.optim.AdamW
    warm_up: int = 30
    halvings: tuple[float, ...] = ()
    """The shares of the training at which the rate is halved, in place of the cool-down."""

    def rate(self, step: int, done: float) -> float:
        decay = 0.5 ** sum(done >= one for one in self.halvings) if self.halvings else min((1 - done) / COOL_DOWN, 1)
        return self.learning_rate * min((step + 1) / self.warm_up, decay)


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    validations: dict[int, float] = field(default_factory=dict)
    """By step."""

    @property
    def since_best(self) -> int:
        return int(np.argmin([*self.validations.values()][::-1])) if self.validations else 0


def fit(
    course: Course, schedule: Schedule, run: Run, progress: Progress, stage: str = "Training", time_share: float = 1
) -> History:
    """Train `course` in place. Each step's randomness comes from its number, so a resumed run repeats exactly.

    Under a time limit, it may use `time_share` of what is left.
    """
    course.to(run.device)
    learning = [parameter for parameter in course.parameters() if parameter.requires_grad]
    optimiser = schedule.optimiser(learning, lr=schedule.learning_rate, weight_decay=schedule.weight_decay)
    history, best = History(), {}
    if saved := run.resume(stage):
        course.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        history, best = History(**saved["history"]), saved["best"]
    shared, started = run.shared(course), time.monotonic()

    def state() -> dict[str, object]:
        return {"weights": _learnt(course), "optimiser": optimiser.state_dict(), "history": vars(history), "best": best}

    for step in range(len(history.losses), 0 if saved and saved["is_last"] else schedule.steps):
        time_used = run.share_of_time_used(started, time_share)
        if (time_used >= 1 and step) or history.since_best >= (schedule.patience or math.inf):
            break
        done = max(step / schedule.steps, min(time_used, 0.999))
        progress(stage, done)
        for group in optimiser.param_groups:
            group["lr"] = schedule.rate(step, done)
        random = np.random.default_rng([run.seed, step, run.rank])
        torch.manual_seed(int(random.integers(2**31)))
        course.train().begin_step(step)
        with reduced_precision(run.device, schedule.mixed_precision):
            loss = shared(random)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(learning, 1.0, error_if_nonfinite=True)
        optimiser.step()
        history.losses.append(loss.item())

        if schedule.validate_every and (step + 1) % schedule.validate_every == 0:
            with torch.no_grad():
                if (validation := course.eval().validation_loss()) is not None:
                    history.validations[step] = run.agreed(validation)
            if schedule.patience and history.validations and not history.since_best:
                best = {name: tensor.clone() for name, tensor in _learnt(course).items()}
        run.checkpoint(stage, state)
    run.checkpoint(stage, state, is_last=True)
    course.load_state_dict(best, strict=False)
    course.eval()
    return history


def _learnt(course: Course) -> dict[str, torch.Tensor]:
    frozen = {name for name, parameter in course.named_parameters() if not parameter.requires_grad}
    return {name: tensor for name, tensor in course.state_dict().items() if name not in frozen}
