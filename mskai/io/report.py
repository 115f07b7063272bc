"""report.json. It holds no paths or header text, because either can name a patient."""

import dataclasses
import json
from pathlib import Path
from typing import Any, Protocol

from mskai import NOTICE, __version__
from mskai.io.output import REPORT, OutputFolder
from mskai.settings import Settings

FORMAT_VERSION = 1


class Reportable(Protocol):
    @property
    def device(self) -> str: ...
    @property
    def warnings(self) -> list[str]: ...
    def summary(self) -> dict[str, Any]: ...


@dataclasses.dataclass(frozen=True)
class Facts:
    """For a run whose report is not that of one result."""

    device: str
    warnings: list[str]
    rest: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        return self.rest


def write_facts(folder: Path, method: str, facts: dict[str, Any]) -> None:
    """Write it last, since it lists the other files in `folder`."""
    header = {"format_version": FORMAT_VERSION, "software": f"mskai {__version__}", "notice": NOTICE, "method": method}
    report = header | facts | {"files": sorted(file.name for file in folder.iterdir())}
    (folder / REPORT).write_text(json.dumps(report, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def write_report(folder: Path, method: str, settings: Settings, result: Reportable, timings: dict[str, float]) -> None:
    facts = {
        "settings": {name: value for name, value in dataclasses.asdict(settings).items() if name != "model"},
        "model": None,
        "device": result.device,
        "timings": timings,
        "warnings": result.warnings,
    }
    write_facts(folder, method, facts | result.summary())


def write_evaluation(
    output: OutputFolder | None, method: str, settings: Settings, evaluation: Reportable, timings: dict[str, float]
) -> None:
    if output:
        with output.staging() as folder:
            write_report(folder, method, settings, evaluation, timings)
