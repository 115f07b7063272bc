"""Starting programs without a console window, and ending them with all their children."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence

Process = subprocess.Popen[bytes]


def start(command: Sequence[object], environment: Mapping[str, str], merge_errors: bool = False) -> Process:
    return subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merge_errors else None,
        env=environment,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def end(process: Process) -> None:
    """PythonSlicer, and a virtual environment's Python on Windows, are launchers whose child does the work."""
    if process.poll() is None:
        if sys.platform == "win32":
            command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):  # it has just ended
                os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
