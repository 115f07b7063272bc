"""One method on a folder of cases. Each case's report says that it is done, so a rerun resumes."""

import dataclasses
import hashlib
import importlib
import json
import shutil
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mskai.errors import InputError
from mskai.io.cohort import Row, write_cohort
from mskai.io.output import REPORT, OutputFolder
from mskai.progress import Progress, silent
from mskai.settings import Settings
from mskai.store.models import resolve_model

SIGNATURE = ".made-from"


def run_batch(
    method: str,
    data: Path,
    folder: Path,
    settings: Settings,
    overwrite: bool = False,
    scheduler: str = "",
    progress: Progress = silent,
) -> list[Row]:
    """The method's workflow module supplies `cases_in`, `run_case` and `columns_of`."""
    workflow, output = (
        importlib.import_module(f"mskai.workflows.{method}"),
        OutputFolder(folder, True, last="index.html"),
    )
    found = workflow.cases_in(data) if data.is_dir() else {}
    cases = {
        name: [path.absolute() for path in paths]
        for name, paths in found.items()
        if paths[0].resolve() != folder.resolve()
    }
    if not cases:
        raise InputError(f"There are no cases in {data}. See the layout in: mskai {method} batch --help")
    recipe = method, dataclasses.asdict(settings) | {"device": ""}
    if name := getattr(
        settings, "model", ""
    ):  # a bad one would fail every case, and a retrained one must not be mixed in
        model = resolve_model(name, method, progress)
        recipe[1]["model"] = model.sha256, model.card.get("thresholds")
        if Path(name).exists():
            settings = dataclasses.replace(settings, **{"model": str(Path(name).absolute())})

    places = {name: (folder / "cases" / name).absolute() for name in cases}
    signatures = {name: _signature(recipe, paths) for name, paths in cases.items()}
    done = {name for name, place in places.items() if (place / REPORT).exists() and not overwrite}
    if stale := [name for name in sorted(done) if not _is_made_from(places[name], signatures[name])]:
        raise InputError(
            f"{folder} holds a result for {stale[0]} from other files or settings. "
            "Add --overwrite, or choose another folder."
        )
    jobs = [(method, name, cases[name], places[name], signatures[name], settings) for name in cases if name not in done]
    failures = {}
    for number, (name, failure) in enumerate(
        _on_cluster(jobs, scheduler) if scheduler else map(_run_case, jobs), start=1
    ):
        progress(f"Case {len(done) + number} of {len(cases)}: {'failed' if failure else 'done'}", 1)
        failures[name] = failure

    rows = []
    for name, place in places.items():
        report = {} if failures.get(name) else json.loads((place / REPORT).read_bytes())
        rows.append(
            Row(name, failures.get(name, ""), workflow.columns_of(report) if report else {}, report.get("warnings", []))
        )
    with output.staging() as stage:
        write_cohort(stage, method, rows)
    return rows


def _run_case(job: tuple[Any, ...]) -> tuple[str, str]:
    """The case's name, and why it failed, or ""."""
    method, name, paths, place, signature, settings = job
    try:
        for unfinished in place.glob(".unfinished-*"):
            shutil.rmtree(unfinished)
        output = OutputFolder(place, overwrite=True)
        with output.writing():
            if not (place / REPORT).exists():
                place.mkdir(parents=True, exist_ok=True)
                (place / SIGNATURE).write_text(signature)
            importlib.import_module(f"mskai.workflows.{method}").run_case(paths, output, settings)
            (place / SIGNATURE).write_text(signature)
    except InputError as error:
        return name, str(error)
    except Exception as error:  # one case must not end a night's work
        traceback.print_exc()
        return name, f"The method failed ({type(error).__name__}: {error}). Please report this bug."
    return name, ""


def _on_cluster(jobs: Sequence[tuple[Any, ...]], scheduler: str) -> Iterator[tuple[str, str]]:
    """The workers get paths, and must see the same folders. Dask gives a dead worker's case to another."""
    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(scheduler, timeout=15)
    except (OSError, ValueError) as error:
        raise InputError(f"There is no Dask scheduler at {scheduler}. Check the address.") from error
    with client:
        names = {client.submit(_run_case, job, pure=False): job[1] for job in jobs}
        for future in as_completed(names):
            try:
                yield future.result()
            except KilledWorker:
                yield names[future], "It ended several workers, perhaps for lack of memory."


def _signature(recipe: Any, paths: list[Path]) -> str:
    files = sorted(file for path in paths for file in (path, *path.rglob("[!.]*")) if file.is_file())
    return hashlib.sha256(
        repr((recipe, [(file.name, file.stat().st_size, int(file.stat().st_mtime)) for file in files])).encode()
    ).hexdigest()


def _is_made_from(place: Path, signature: str) -> bool:
    return (place / SIGNATURE).exists() and (place / SIGNATURE).read_text() == signature
