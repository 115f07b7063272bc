"""What the modules' Logic classes have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from mskai.io.output import OutputFolder
from mskai.progress import Progress, silent
from mskai.scene.host import shared_worker, worker_python
from mskai.store.cards import Card, read_card
from mskai.store.listing import new_model_folder, own_models
from mskai.training.settings import TrainingSettings
from mskai.worker.client import Job, Worker

Result = TypeVar("Result")


class Logic:
    """Each task has a blocking call for scripts, and a `start...` twin that returns a `Job` for panels to poll."""

    method: str

    def __init__(self, worker: Worker | None = None) -> None:
        self.worker = worker or shared_worker()

    def train(self, data: Path, name: str, settings: TrainingSettings, progress: Progress = silent) -> Card:
        """Train a model on a training set, and put it in the store. After a cancel, the same call resumes."""
        return self.start_training(data, name, settings).wait(progress)

    def start_training(self, data: Path, name: str, settings: TrainingSettings) -> Job[Card]:
        arguments = {"data": data, "model": new_model_folder(name), "overwrite": True, "settings": settings}
        return self.submit(
            self.training_extra(settings), f"mskai.workflows.{self.method}_data:train_folder", arguments, dict
        )

    def training_extra(self, settings: Any) -> str:
        """The packages that training with these settings needs."""
        return self.method

    def extra_for(self, model: str) -> str:
        """ultralytics is asked for only if the model has a YOLO stage."""
        card = own_models().get(model) or (read_card(Path(model)) if model and Path(model).is_dir() else {})
        return (
            "yolo"
            if "detector" in (design := card.get("settings", {})) or design.get("region") == "yolo"
            else self.method
        )

    def start_saving(self, extra: str, training_set: Path, **case: Any) -> Job[str]:
        """Add a case to a training set. The result is its name there."""
        output = OutputFolder(training_set, overwrite=False)
        function, arguments = f"mskai.workflows.{self.method}_data:add_case", case | {"training_set": output}
        return self.submit(extra, function, arguments, str, output.discard_unfinished)

    def submit(
        self,
        extra: str,
        function: str,
        arguments: dict[str, Any],
        finish: Callable[[Any], Result],
        tidy: Callable[[], None] | None = None,
    ) -> Job[Result]:
        """`Worker.submit`, on a Python that has the packages of `extra`."""
        self.worker.python = worker_python(extra)
        return self.worker.submit(function, arguments, finish, tidy)
