"""Making the worker's private environment with uv. Nothing outside its folder is changed."""

import os
import platform
import queue
import re
import shutil
import sys
import threading
from collections import deque
from collections.abc import Collection, Iterator, Mapping

from mskai.errors import Cancelled, InputError
from mskai.progress import Progress, silent
from mskai.worker import processes
from mskai.worker.environment import Sources, installed, installed_list, private_folder, private_python
from mskai.worker.messages import Step

UV = "uv>=0.8,<1"
# Megabytes to download, roughly, of the large packages and what they bring.
MEGABYTES = {
    "numpy": 70,
    "opencv": 60,
    "scipy": 40,
    "SimpleITK": 55,
    "vtk": 150,
    "torch": 250,
    "timm": 20,
    "ultralytics": 120,
}
CUDA_MEGABYTES = 3000


def download_megabytes(wanted: Collection[str], repair: bool) -> int:
    missing = {*wanted, *installed()} if repair else set(wanted) - installed()
    sizes = MEGABYTES | ({"torch": CUDA_MEGABYTES} if shutil.which("nvidia-smi") else {})
    return sum(sizes.get(re.split(r"[<>=-]", requirement)[0], 5) for requirement in missing)


def remove_environment() -> None:
    installed_list().unlink(missing_ok=True)
    shutil.rmtree(private_folder(), ignore_errors=True)


class Installation:
    """Adds the `wanted` requirements, or with `repair` installs everything afresh. It is polled like a `Job`."""

    def __init__(self, wanted: Collection[str], environment: Mapping[str, str], repair: bool = False) -> None:
        self.running, self.result = True, None
        self._wanted, self._environment = sorted({*wanted, *installed()}), environment
        self._afresh = repair or not installed()
        self._process: processes.Process | None = None
        self._cancelled, self._starting = False, threading.Lock()
        self._messages: queue.SimpleQueue[Step | Exception | None] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def poll(self, progress: Progress = silent, seconds: float = 0.02) -> bool:
        if self._cancelled:
            raise Cancelled
        try:
            while isinstance(message := self._messages.get(timeout=seconds), Step):
                progress(message.stage, message.fraction)
        except queue.Empty:
            return False
        self.running = False
        if message:
            raise message
        return True

    def cancel(self) -> None:
        with self._starting:
            self.running, self._cancelled = False, True
            if self._process:
                processes.end(self._process)

    def _work(self) -> None:
        try:
            private_folder().mkdir(parents=True, exist_ok=True)
            if self._afresh:
                installed_list().unlink(missing_ok=True)
            for stage, command, environment in self._steps():
                self._run(stage, command, environment)
            installed_list().write_text("\n".join(self._wanted), encoding="utf-8")
            shutil.rmtree(private_folder() / "cache", ignore_errors=True)  # until now, it let a retry resume
            self._messages.put(None)
        except OSError as error:
            self._messages.put(InputError(f"Installing in {private_folder()} failed ({error}). Make room there."))
        except Exception as error:
            self._messages.put(error)

    def _steps(self) -> Iterator[tuple[str, list[object], Mapping[str, str]]]:
        folder, wheels = private_folder(), Sources.saved().wheels
        offline = ["--no-index", "--find-links", wheels] if wheels else []
        uv = folder / "uv" / "bin" / ("uv.exe" if sys.platform == "win32" else "uv")
        environment = {
            **self._environment,
            "UV_CACHE_DIR": str(folder / "cache"),
            "UV_PYTHON_INSTALL_DIR": str(folder / "python"),
            "UV_NATIVE_TLS": "1",  # hospitals' proxies have their own certificates
            "UV_OFFLINE": "1" if wheels else "0",
        }
        if self._afresh:
            pip = [sys.executable, "-m", "pip", "install", "--upgrade", "--target", folder / "uv"]
            yield "Fetching the installer", [*pip, *offline, UV], os.environ
            place = ["--clear", "--no-project", "--python", _python_request(), folder / "environment"]
            yield "Setting up Python", [uv, "venv", *place], environment
        source = offline or ["--torch-backend", "auto"]
        install = [uv, "pip", "install", "--compile-bytecode", "--python", private_python(), *source]
        yield "Installing packages", [*install, *self._wanted], environment

    def _run(self, stage: str, command: list[object], environment: Mapping[str, str]) -> None:
        with self._starting:
            if self._cancelled:
                raise Cancelled
            self._process = process = processes.start(command, environment, merge_errors=True)
        self._messages.put(Step(stage, 0))
        last_lines, started, finished = deque[str](maxlen=6), 0, 0
        for line in process.stdout or ():
            last_lines.append(text := line.decode(errors="replace").strip())
            started, finished = started + line.startswith(b"Downloading"), finished + text.startswith("Downloaded")
            self._messages.put(Step(stage, finished / (started + 1)))
        if process.wait():
            advice = "Check the network and its proxy, or name a folder of wheels under Advanced."
            raise InputError("\n".join([f"{stage} failed. {advice}", *last_lines]))


def _python_request() -> str:
    """On Apple silicon Slicer runs under Rosetta, for which there is no current torch."""
    is_apple_silicon = sys.platform == "darwin" and "ARM64" in platform.version()
    return "cpython-3.12-macos-aarch64-none" if is_apple_silicon else ">=3.11,<3.14"
