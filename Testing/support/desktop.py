"""Running the desktop application, which SLICER_EXECUTABLE names, with the checkout's modules."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
MODULES = sorted(path.parent.name for path in ROOT.glob("*/CMakeLists.txt"))
EXECUTABLE = os.environ.get("SLICER_EXECUTABLE")


def in_slicer(code, modules=MODULES, **variables):
    """Run Python code once Slicer has started. An exception in it fails the call. Returns what was printed."""
    paths = ["--additional-module-paths", *(str(ROOT / module) for module in modules)] if modules else []
    command = [EXECUTABLE, "--no-splash", "--testing", *paths, "--python-code", code]
    environment = os.environ | {"MSKAI_PYTHON": sys.executable} | {name: str(one) for name, one in variables.items()}
    run = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", timeout=1500)
    printed = run.stdout + run.stderr
    assert run.returncode == 0, printed[-6000:]
    assert "Traceback" not in printed, printed[-6000:]  # Qt's slots and VTK's observers only print their exceptions
    return printed


def scenario(name, **variables):
    """Run one of the scripts in Testing/desktop."""
    return in_slicer(f"import sys; sys.path.append({str(ROOT)!r}); import Testing.desktop.{name}", **variables)
