"""The Bankart method on nodes. A study is a text node that holds the sorting and refers to the series' volumes."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import slicer

from mskai.bankart.result import Classification
from mskai.bankart.settings import BankartSettings
from mskai.errors import InputError
from mskai.geometry import Volume
from mskai.mri import EXCLUDED, Series, Study
from mskai.progress import Progress, silent
from mskai.scene.logic import Logic
from mskai.scene.overlays import add_image, show_as_heat
from mskai.scene.results import add_result, scene_of, store_record, stored_record
from mskai.scene.volumes import geometry_of, voxels_of
from mskai.store.listing import new_model_folder
from mskai.worker.client import Job

STUDY_ATTRIBUTE = "MSKAI.Study"
OF_THE_WHOLE_STUDY = ("side", "arthrogram", "body_part")

StudyNode: TypeAlias = slicer.vtkMRMLTextNode


class BankartClassifierLogic(Logic):
    method = "bankart"

    def load(self, files: Path | Sequence[Path], scene: slicer.vtkMRMLScene, progress: Progress = silent) -> StudyNode:
        """Sort a DICOM folder, or the files of a study, and add its series to the scene."""
        return self.start_loading(files, scene).wait(progress)

    def classify(
        self, study: StudyNode, settings: BankartSettings, progress: Progress = silent
    ) -> slicer.vtkMRMLTextNode:
        """Return a new result, filed under the study. See `summary` and `saliency`."""
        return self.start(study, settings).wait(progress)

    def start_loading(self, files: Path | Sequence[Path], scene: slicer.vtkMRMLScene) -> Job[StudyNode]:
        function = "mskai.workflows.bankart_study:read_every_series"
        return self.submit("", function, {"study": files}, lambda series: add_study(series, scene))

    def start(self, study: StudyNode, settings: BankartSettings) -> Job[slicer.vtkMRMLTextNode]:
        rows = self._used_rows(study)

        def finish(result: Classification) -> slicer.vtkMRMLTextNode:
            node = add_result("vtkMRMLTextNode", f"{study.GetName()} result", study)
            node.SetText(f"Probability {result.probability:.3f}")
            for number, reading in enumerate(result.readings):
                series = self.volume(study, rows[reading.index]) or study
                saliency = add_image(reading.saliency, f"{series.GetName()} saliency", series)
                show_as_heat(saliency, 1)
                node.SetNodeReferenceID(f"MSKAI.saliency{number}", saliency.GetID())
            facts = {"warnings": result.warnings, "device": result.device, "sorting": stored_record(study, "Study")}
            store_record(
                node, "Bankart", result.summary() | facts | {"rows": [rows[one.index] for one in result.readings]}
            )
            return node

        return self.submit(
            "bankart", "mskai.bankart.method:classify", {"study": self._study(study), "settings": settings}, finish
        )

    def start_adding(self, study: StudyNode, has_lesion: bool, training_set: Path, patient: int) -> Job[str]:
        return self.start_saving(
            "bankart", training_set, study=self._study(study), label=int(has_lesion), patient=patient
        )

    def start_importing(self, checkpoints: Mapping[str, Path], contrast: str, name: str) -> Job[None]:
        """Put the paper's authors' checkpoints, by view, into the store as one model."""
        arguments = {
            "checkpoints": checkpoints,
            "contrast": contrast,
            "model": new_model_folder(name),
            "overwrite": False,
        }
        return self.submit("bankart", "mskai.workflows.bankart_data:import_checkpoints", arguments, lambda _: None)

    def series(self, study: StudyNode | None) -> list[Series]:
        return [Series(**row) for row in stored_record(study, "Study").get("series", [])]

    def volume(self, study: StudyNode, row: int) -> slicer.vtkMRMLScalarVolumeNode | None:
        return study.GetNodeReference(f"MSKAI.series{row}")

    def correct(self, study: StudyNode, row: int, **changes: Any) -> None:
        """Overrule the sorting. The side, the contrast and the body part change for every series."""
        rows = self.series(study)
        for number, series in enumerate(rows):
            own = {name: value for name, value in changes.items() if number == row or name in OF_THE_WHOLE_STUDY}
            rows[number] = dataclasses.replace(
                series, **own, reasons=series.reasons | dict.fromkeys(own, "set by the user")
            )
        _store_rows(study, rows)

    def summary(self, result: slicer.vtkMRMLTextNode | None) -> dict[str, Any]:
        """The probabilities, the threshold and the peaks, as in report.json."""
        return stored_record(result, "Bankart")

    def is_current(self, result: slicer.vtkMRMLTextNode, study: StudyNode) -> bool:
        """False once the sorting has been corrected."""
        return bool(self.summary(result)["sorting"] == stored_record(study, "Study"))

    def saliency(self, result: slicer.vtkMRMLTextNode, number: int) -> slicer.vtkMRMLScalarVolumeNode | None:
        return result.GetNodeReference(f"MSKAI.saliency{number}")

    def _used_rows(self, study: StudyNode) -> list[int]:
        return [row for row, series in enumerate(self.series(study)) if series.view != EXCLUDED]

    def _study(self, study: StudyNode) -> Study:
        scene_of(study)
        rows, used = self.series(study), []
        for row in self._used_rows(study):
            if not (node := self.volume(study, row)):
                raise InputError(
                    f"Series {rows[row].number} is not a volume in the scene. Exclude it, or load the study again."
                )
            used.append((rows[row], Volume(voxels_of(node), geometry_of(node))))
        return used


def add_study(series: Sequence[tuple[Series, Volume | None]], scene: slicer.vtkMRMLScene) -> StudyNode:
    study = scene.AddNewNodeByClass("vtkMRMLTextNode", scene.GenerateUniqueName("MRI study"))
    for row, (one, volume) in enumerate(series):
        if volume:
            study.SetNodeReferenceID(
                f"MSKAI.series{row}", add_image(volume, f"{one.number}: {one.description}", study).GetID()
            )
    _store_rows(study, [one for one, _ in series])
    return study


def _store_rows(study: StudyNode, rows: list[Series]) -> None:
    store_record(study, "Study", {"series": list(map(dataclasses.asdict, rows))})
    study.SetText("\n".join(f"{one.number}: {one.view}, {one.weighting}" for one in rows))
