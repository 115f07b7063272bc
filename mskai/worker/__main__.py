"""The worker's side: answer calls until the parent goes away."""

import os
import pkgutil
import queue
import sys
import threading
import traceback
from typing import IO

from mskai.errors import InputError
from mskai.worker.messages import Call, Raised, Returned, Step, WorkerError, receive, send


def serve() -> None:
    # The pipes move to private descriptors. A library that prints cannot corrupt the replies, and on Windows a
    # blocked read of standard input cannot stall a library that probes it while loading.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: queue.SimpleQueue[Call] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    while True:
        send(replies, _answer(calls.get(), replies))


def _listen(requests: IO[bytes], calls: "queue.SimpleQueue[Call]") -> None:
    try:
        while call := receive(requests):
            calls.put(call)
    except Exception:
        traceback.print_exc()
    os._exit(0)  # even in mid-run, and even if the parent was killed


def _answer(call: Call, replies: IO[bytes]) -> Returned | Raised:
    last_step = None

    def progress(stage: str, fraction: float) -> None:
        nonlocal last_step
        if (step := Step(stage, round(fraction, 2))) != last_step:
            send(replies, last_step := step)

    try:
        return Returned(pkgutil.resolve_name(call.function)(**call.arguments, progress=progress))
    except InputError as error:
        return Raised(error)
    except ModuleNotFoundError as error:
        return Raised(InputError(f"The worker's Python lacks {error.name}. Install it, or repair the packages."))
    except MemoryError:
        return Raised(WorkerError("The computer ran out of memory. Close other programs, or crop the input."))
    except Exception as error:
        traceback.print_exc(file=sys.stderr)
        failure = WorkerError(f"The method failed ({type(error).__name__}: {error}). Please report this bug.")
        failure.add_note(traceback.format_exc())
        return Raised(failure)


serve()
