"""Slicer's side of the worker: start it, give it a job, and follow or cancel the job."""

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Callable, Mapping
from typing import IO, Any, Generic, TypeVar

from mskai.errors import Cancelled, InputError
from mskai.places import CHECKOUT
from mskai.progress import Progress, silent
from mskai.worker.messages import Call, Raised, Returned, Step, WorkerError, receive, send
from mskai.worker.processes import Process, end, start

Result = TypeVar("Result")


class Worker:
    """One process, started on first use and kept warm. It runs one job at a time."""

    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self.python = sys.executable
        self._environment = environment
        self._process: Process | None = None
        self._job: Job[Any] | None = None

    def submit(
        self,
        function: str,
        arguments: dict[str, Any],
        finish: Callable[[Any], Result],
        tidy: Callable[[], None] | None = None,
    ) -> "Job[Result]":
        """Call `function` ("module:name") in the worker. `finish` gets its value on the thread that polls the job.
        `tidy` removes what the call leaves behind if its process is killed."""
        if self._job and self._job.running:
            raise InputError("Another run is in progress. Wait for it, or cancel it.")
        command = [self.python, "-P", "-m", "mskai.worker"]
        if self._process is None or self._process.poll() is not None or self._process.args != command:
            self.stop()
            self._process = start(command, {**self._environment, "PYTHONPATH": str(CHECKOUT), "PYTHONHOME": ""})
        self._job = job = Job(self._process, Call(function, arguments), finish, tidy)
        return job

    def stop(self) -> None:
        if self._job:
            self._job.cancel()
        if self._process:
            end(self._process)
            self._process = None


class Job(Generic[Result]):
    def __init__(
        self, process: Process, call: Call, finish: Callable[[Any], Result], tidy: Callable[[], None] | None
    ) -> None:
        self.running = True
        self.result: Result
        self._process, self._finish, self._tidy, self._cancelled = process, finish, tidy, False
        self._messages: queue.SimpleQueue[Step | Returned | Raised] = queue.SimpleQueue()
        threading.Thread(target=self._converse, args=(call, process.stdin, process.stdout), daemon=True).start()

    def poll(self, progress: Progress = silent, seconds: float = 0.02) -> bool:
        """Pass on what the worker has said, waiting `seconds` for more. True once `result` is there."""
        if self._cancelled:
            raise Cancelled
        with contextlib.suppress(queue.Empty):
            message = self._messages.get(timeout=seconds)
            while isinstance(message, Step):
                progress(message.stage, message.fraction)
                message = self._messages.get_nowait()
            self.running = False
            if isinstance(message, Raised):
                raise message.error
            self.result = self._finish(message.value)
        return not self.running

    def wait(self, progress: Progress = silent) -> Result:
        try:
            while not self.poll(progress):
                pass
        finally:
            self.cancel()
        return self.result

    def cancel(self) -> None:
        """End the process, which is the one way to stop native code at once. A finished job is left alone."""
        if self.running:
            self.running, self._cancelled = False, True
            self._end()

    def _converse(self, call: Call, requests: IO[bytes], replies: IO[bytes]) -> None:
        answer = None
        try:
            with contextlib.suppress(OSError, ValueError):  # the process has ended, or its pipes are closed
                send(requests, call)
                while isinstance(answer := receive(replies), Step):
                    self._messages.put(answer)
        finally:
            if not isinstance(answer, Returned | Raised):
                self._end()
                cause = f"The worker stopped unexpectedly (exit code {self._process.returncode})."
                answer = Raised(WorkerError(f"{cause} It may have run out of memory. Close other programs and retry."))
            self._messages.put(answer)

    def _end(self) -> None:
        end(self._process)
        if self._tidy:
            self._tidy()
