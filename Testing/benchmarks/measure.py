"""Timing commands and printing tables."""

import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

MODELS = Path(os.environ.get("MSKAI_BENCH_MODELS", "build/benchmark-models"))

# A child's peak memory starts from its parent's, so a small process in between takes the measurement.
PROBE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def command(*arguments):
    """Seconds and peak gigabytes of a cold `mskai` command."""
    line = [sys.executable, "-c", PROBE, sys.executable, "-m", "mskai", *map(str, arguments)]
    peak, seconds = timed(subprocess.check_output, line)
    return seconds, int(peak) / 1e9


def trained(name, method, *arguments):
    """The folder of a model that is trained once and kept, for the benchmarks that share it."""
    if not (MODELS / name / "card.json").exists():
        command(method, "train", *arguments, "-o", MODELS / name)
    return MODELS / name


def timed(function, *arguments, **keywords):
    start = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - start


def fastest(function, *arguments):
    """The result, and the best of three timings, which is that of a warm call."""
    return min((timed(function, *arguments) for _ in range(3)), key=lambda run: run[1])


def precisions():
    """A name for each precision in turn, while it is in force."""
    yield "bfloat16, if present"
    with mock.patch.dict(os.environ, MSKAI_FLOAT32="1"):
        yield "float32"


def header(*titles):
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
