"""The two hosts of a scene: the desktop application, and an ordinary Python with slicer-core."""

import functools
import os
import sys

import slicer

from mskai.worker.client import Worker
from mskai.worker.environment import python_for


@functools.cache
def shared_worker() -> Worker:
    return Worker(environment=outside_environment())


def worker_python(extra: str) -> str:
    return python_for(extra) if hasattr(slicer, "app") else sys.executable


def outside_environment() -> dict[str, str]:
    """The variables from before Slicer pointed them at its own Python and libraries."""
    if not hasattr(slicer, "app"):
        return dict(os.environ)
    own = {name: value for name, value in os.environ.items() if name.startswith("MSKAI_")}
    return slicer.util.startupEnvironment() | own
