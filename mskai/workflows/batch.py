"""One method on a folder of cases. Each case's report says that it is done, so a rerun resumes."""

import dataclasses
import hashlib
import importlib
import json
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from mskai.errors import InputError
from mskai.io.cohort import Row, write_cohort
from mskai.io.output import REPORT, OutputFolder
from mskai.progress import Progress, silent
from mskai.settings import Settings
from mskai.store.models import resolve_model

SIGNATURE = ".made-from"


@dataclasses.dataclass(frozen=True)
class Case:
    """Its paths are absolute, since it may run on another machine."""

    method: str
    settings: Settings
    paths: list[Path]
    place: Path
    signature: str

    @property
    def is_done(self) -> bool:
        return (self.place / REPORT).exists()

    @property
    def is_signed(self) -> bool:
        return (self.place / SIGNATURE).exists() and (self.place / SIGNATURE).read_text() == self.signature

    def run(self) -> str:
        """Why it failed, or ""."""
        try:
            output = OutputFolder(self.place, overwrite=True)
            with output.writing():
                if not self.is_done:  # so that a kill cannot leave a result unsigned
                    self._sign()
                _workflow(self.method).run_case(self.paths, output, self.settings)
                self._sign()
        except InputError as error:
            return str(error)
        except Exception as error:  # one case must not end a night's work
            traceback.print_exc()
            return f"The method failed ({type(error).__name__}: {error}). Please report this bug."
        return ""

    def row(self, failure: str) -> Row:
        if failure:
            return Row(self.place.name, failure, {}, [])
        report = json.loads((self.place / REPORT).read_bytes())
        return Row(self.place.name, "", _workflow(self.method).columns_of(report), report["warnings"])

    def _sign(self) -> None:
        if not self.is_signed:
            self.place.mkdir(parents=True, exist_ok=True)
            (self.place / SIGNATURE).write_text(self.signature)


def run_batch(
    method: str,
    data: Path,
    folder: Path,
    settings: Settings,
    overwrite: bool = False,
    scheduler: str = "",
    progress: Progress = silent,
) -> list[Row]:
    output, cases = OutputFolder(folder, True, last="index.html"), _cases(method, data, folder, settings, progress)
    if stale := [case for case in cases if case.is_done and not case.is_signed and not overwrite]:
        raise InputError(
            f"{folder} holds a result for {stale[0].place.name} from other files or settings. "
            "Add --overwrite, or choose another folder."
        )
    left, failures = [case for case in cases if overwrite or not case.is_done], {}
    runs = _on_cluster(left, scheduler) if scheduler else ((case, case.run()) for case in left)
    for number, (case, failure) in enumerate(runs, start=len(cases) - len(left) + 1):
        progress(f"Case {number} of {len(cases)}: {'failed' if failure else 'done'}", 1)
        failures[case.place] = failure
    rows = [case.row(failures.get(case.place, "")) for case in cases]
    with output.staging() as stage:
        write_cohort(stage, method, rows)
    return rows


def _workflow(method: str) -> ModuleType:
    """It supplies `cases_in`, `run_case` and `columns_of`."""
    return importlib.import_module(f"mskai.workflows.{method}")


def _cases(method: str, data: Path, folder: Path, settings: Settings, progress: Progress) -> list[Case]:
    found = _workflow(method).cases_in(data.absolute()) if data.is_dir() else {}
    if not (found := {name: paths for name, paths in found.items() if paths[0].resolve() != folder.resolve()}):
        raise InputError(f"There are no cases in {data}. See the layout in: mskai {method} batch --help")
    recipe = dataclasses.asdict(settings) | {"method": method, "device": ""}
    if name := recipe["model"]:  # a bad one would fail every case, and a retrained one must not be mixed in
        model = resolve_model(name, method, progress)
        recipe["model"] = model.sha256, model.card.get("thresholds")
        if Path(name).exists():
            settings = dataclasses.replace(settings, **{"model": str(Path(name).absolute())})
    return [
        Case(method, settings, paths, folder.absolute() / "cases" / name, _signature(recipe, paths))
        for name, paths in found.items()
    ]


def _signature(recipe: dict[str, Any], paths: list[Path]) -> str:
    files = sorted(file for path in paths for file in (path, *path.rglob("[!.]*")) if file.is_file())
    versions = [(file.name, file.stat().st_size, int(file.stat().st_mtime)) for file in files]
    return hashlib.sha256(repr((recipe, versions)).encode()).hexdigest()


def _on_cluster(cases: Sequence[Case], scheduler: str) -> Iterator[tuple[Case, str]]:
    """The workers must see the same folders. Dask gives a dead worker's case to another."""
    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(scheduler, timeout=15)
    except (OSError, ValueError) as error:
        raise InputError(f"There is no Dask scheduler at {scheduler}. Check the address.") from error
    with client:
        case_of = {client.submit(case.run, pure=False): case for case in cases}
        for future in as_completed(case_of):
            try:
                yield case_of[future], future.result()
            except KilledWorker:
                yield case_of[future], "It ended several workers, perhaps for lack of memory."
