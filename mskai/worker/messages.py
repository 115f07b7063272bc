"""What travels through the worker's standard input and output.

The two pipes are private to a process and its child: there is no port and no file.
"""

import pickle
from dataclasses import dataclass
from typing import IO, Any


@dataclass(frozen=True)
class Call:
    function: str
    """As "module:name". It takes a `progress` keyword."""
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Step:
    stage: str
    fraction: float


@dataclass(frozen=True)
class Returned:
    value: Any


@dataclass(frozen=True)
class Raised:
    error: Exception


class WorkerError(Exception):
    """The worker failed for a reason other than its input."""


def send(pipe: IO[bytes], message: Call | Step | Returned | Raised) -> None:
    pickle.dump(message, pipe, protocol=5)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message, or None once the other process has gone."""
    try:
        return pickle.load(pipe)
    except (EOFError, OSError, pickle.UnpicklingError):
        return None
