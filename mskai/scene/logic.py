"""What the modules' Logic classes have in common."""

from collections.abc import Callable
from typing import Any, TypeVar

from mskai.scene.host import shared_worker, worker_python
from mskai.worker.client import Job, Worker

Result = TypeVar("Result")


class Logic:
    """Each task has a blocking call for scripts, and a `start...` twin that returns a `Job` for panels to poll."""

    def __init__(self, worker: Worker | None = None) -> None:
        self.worker = worker or shared_worker()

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
