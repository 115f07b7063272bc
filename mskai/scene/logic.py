"""What the modules' Logic classes have in common."""

from mskai.worker.client import Worker

SHARED_WORKER = Worker()


class Logic:
    """Each task has a blocking call for scripts, and a `start...` twin that returns a `Job` for panels to poll."""

    def __init__(self, worker: Worker | None = None) -> None:
        self.worker = worker or SHARED_WORKER
