"""Slicer's side of the worker: start it, give it a job, and follow or cancel the job."""

import contextlib
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from mskai.errors import Cancelled, InputError
from mskai.progress import Progress, silent
from mskai.worker.messages import Call, Raised, Returned, Step, WorkerError, receive, send

Result = TypeVar("Result")

PACKAGE_PARENT = Path(__file__).parents[2]
# Slicer points these at its own Python and libraries, which would break any other interpreter.
HOST_VARIABLES = ("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


class Worker:
    """One process, started on first use and kept warm. It runs one job at a time."""

    def __init__(self, python: str = sys.executable) -> None:
        self._python = python
        self._process: subprocess.Popen[bytes] | None = None
        self._job: Job[Any] | None = None

    def submit(self, function: str, arguments: dict[str, Any], finish: Callable[[Any], Result]) -> "Job[Result]":
        """Call `function` ("module:name") in the worker. `finish` gets its value on the thread that polls the job."""
        if self._job and self._job.running:
            raise InputError("Another run is in progress. Wait for it, or cancel it.")
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = self._start()
        self._job = job = Job(self._process, Call(function, arguments), finish)
        return job

    def stop(self) -> None:
        if self._process:
            _end(self._process)
            self._process = None

    def _start(self) -> subprocess.Popen[bytes]:
        environment = {name: value for name, value in os.environ.items() if name not in HOST_VARIABLES}
        return subprocess.Popen(
            [self._python, "-P", "-m", "mskai.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | {"PYTHONPATH": str(PACKAGE_PARENT)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


class Job(Generic[Result]):
    def __init__(self, process: subprocess.Popen[bytes], call: Call, finish: Callable[[Any], Result]) -> None:
        self.running = True
        self.result: Result
        self._process, self._finish, self._cancelled = process, finish, False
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
            _end(self._process)

    def _converse(self, call: Call, requests: IO[bytes], replies: IO[bytes]) -> None:
        answer = None
        try:
            with contextlib.suppress(OSError, ValueError):  # the process has ended, or its pipes are closed
                send(requests, call)
                while isinstance(answer := receive(replies), Step):
                    self._messages.put(answer)
        finally:
            if not isinstance(answer, Returned | Raised):
                _end(self._process)
                cause = f"The worker stopped unexpectedly (exit code {self._process.returncode})."
                answer = Raised(WorkerError(f"{cause} It may have run out of memory. Close other programs and retry."))
            self._messages.put(answer)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
