"""The strain method on nodes."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import slicer
import vtk

from mskai.laterality import SIDES
from mskai.progress import Progress, silent
from mskai.scene.logic import Logic
from mskai.scene.pictures import Pictures
from mskai.scene.results import add_result, scene_of, store_record, stored_record
from mskai.segmentation import PALETTE
from mskai.strain.result import Comparison
from mskai.strain.settings import StrainSettings
from mskai.worker.client import Job

REVIEWS = ("open", "accepted", "rejected")
COLUMNS = ("side", "size", "confidence", "decided by", "review")

VolumeNode: TypeAlias = slicer.vtkMRMLVolumeNode
Table: TypeAlias = slicer.vtkMRMLTableNode


class MuscleStrainDetectorLogic(Logic):
    method = "strain"

    def compare(
        self,
        left: VolumeNode,
        right: VolumeNode | None = None,
        settings: StrainSettings | None = None,
        progress: Progress = silent,
    ) -> Table:
        """Return a new table with a row for each finding. Without `right`, `left` is a split screen."""
        return self.start(left, right, settings).wait(progress)

    def start(
        self, left: VolumeNode, right: VolumeNode | None = None, settings: StrainSettings | None = None
    ) -> Job[Table]:
        sides, used = (Pictures(left), Pictures(right or left)), settings or StrainSettings()
        arguments = {
            "left": sides[0].still(),
            "right": right and sides[1].still(),
            "settings": used,
            "mm_per_pixel": [side.mm_per_pixel for side in sides],
        }
        return self.submit(
            self.extra_for(used.model),
            "mskai.strain.method:compare",
            arguments,
            lambda result: _add(result, sides, used),
        )

    def summary(self, findings: Table | None) -> dict[str, Any]:
        """The findings, the orientation and the warnings, as in report.json."""
        return stored_record(findings, "Strain")

    def rois(self, findings: Table, row: int) -> list[slicer.vtkMRMLMarkupsROINode | None]:
        """A finding's box, and the matching region of the other side. The user may have deleted them."""
        return [findings.GetNodeReference(f"MSKAI.{role}{row}") for role in ("finding", "reference")]

    def review(self, findings: Table, row: int, review: str) -> None:
        """Mark a finding as one of `REVIEWS`. A rejected one is hidden."""
        findings.SetCellText(row, COLUMNS.index("review"), review)
        for roi in filter(None, self.rois(findings, row)):
            roi.SetDisplayVisibility(review != "rejected")

    def reviews(self, findings: Table) -> list[str]:
        return [findings.GetCellText(row, COLUMNS.index("review")) for row in range(findings.GetNumberOfRows())]

    def add_missed(self, findings: Table, side: str) -> slicer.vtkMRMLMarkupsROINode:
        """Add an accepted finding in the middle of a side, for the user to move onto a lesion that was missed."""
        pictures = Pictures(findings.GetNodeReference(f"MSKAI.{side}"))
        box = np.tile(self.summary(findings)["centres"][side], 2) + np.array([-40, -20, 40, 20])
        return _add_row(findings, (side, "", "", "user", "accepted"), pictures, box)

    def start_adding(self, findings: Table, training_set: Path, patient: int) -> Job[str]:
        """Add the pair to a training set, with the accepted findings as they now lie."""
        left, right = sides = [Pictures(findings.GetNodeReference(f"MSKAI.{side}")) for side in SIDES]
        accepted = [row for row, review in enumerate(self.reviews(findings)) if review == "accepted"]
        rois = [(findings.GetCellText(row, 0), roi) for row in accepted if (roi := self.rois(findings, row)[0])]
        case = {
            "pictures": (left.still(), None if right == left else right.still()),
            "first_half": self.summary(findings)["first_half"],
            "boxes": [
                np.reshape([own.box_of(roi) for at, roi in rois if at == side], (-1, 4))
                for side, own in zip(SIDES, sides, strict=True)
            ],
        }
        return self.start_saving("strain", training_set, patient=patient, **case)

    def training_extra(self, settings: Any) -> str:
        return "strain" if settings.preset == "healthy" else "yolo"


def _add(result: Comparison, sides: tuple[Pictures, Pictures], settings: StrainSettings) -> Table:
    scene_of(sides[1].node)
    table = add_result("vtkMRMLTableNode", f"{sides[0].node.GetName()} findings", sides[0].node)
    for title in COLUMNS:
        table.AddColumn(vtk.vtkStringArray()).SetName(title)
    for side, pictures in zip(SIDES, sides, strict=True):
        table.SetNodeReferenceID(f"MSKAI.{side}", pictures.node.GetID())
    for row, finding in enumerate(result.findings):
        facts, (own, other) = finding.summary(), sides if finding.side == "left" else sides[::-1]
        size = (
            "{:.1f} x {:.1f} mm".format(*facts["size_mm"])
            if facts["size_mm"]
            else "{:.0f} x {:.0f} px".format(*facts["size_pixels"])
        )
        _add_row(table, (finding.side, size, f"{finding.confidence:.2f}", finding.stage, "open"), own, finding.box)
        reference = other.add_roi(finding.reference_box, f"match {row + 1}", PALETTE[1])
        reference.SetLocked(True)
        table.SetNodeReferenceID(f"MSKAI.reference{row}", reference.GetID())
    centres = {side: [(part.start + part.stop) / 2 for part in box[::-1]] for side, box in result.echo_boxes.items()}
    facts = {
        "label": result.label,
        "warnings": result.warnings,
        "device": result.device,
        "first_half": settings.first_half,
    }
    store_record(table, "Strain", result.summary() | facts | {"centres": centres})
    return table


def _add_row(table: Table, cells: tuple[str, ...], pictures: Pictures, box: np.ndarray) -> slicer.vtkMRMLMarkupsROINode:
    row = table.AddEmptyRow()
    for column, text in enumerate(cells):
        table.SetCellText(row, column, text)
    roi = pictures.add_roi(box, f"finding {row + 1}", PALETTE[0])
    table.SetNodeReferenceID(f"MSKAI.finding{row}", roi.GetID())
    return roi
