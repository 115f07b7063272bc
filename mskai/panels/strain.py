"""Compare the two sides, and accept or reject each finding."""

from functools import partial
from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate

from mskai.laterality import SIDES
from mskai.panels import views
from mskai.panels.controls import fill_table, show_text, table, text_label
from mskai.panels.panel import PICTURE_KINDS, Panel
from mskai.panels.training import TrainingSection
from mskai.scene.results import latest_result
from mskai.scene.strain_logic import COLUMNS, MuscleStrainDetectorLogic
from mskai.strain.settings import StrainSettings, StrainTraining

TABLE = "vtkMRMLTableNode"


class StrainPanel(Panel):
    settings_kind, main_settings = StrainSettings, ("painful_side", "orientation")

    def build(self) -> None:
        self.logic = MuscleStrainDetectorLogic()
        self.add_picker("left", _("Left side"), PICTURE_KINDS, self._show)
        self.add_picker("right", _("Right side"), PICTURE_KINDS, self._show)
        self.pickers["right"].noneDisplay = _("None: the first is a split screen")
        self.add_main_settings()
        self.compare = self.add_action(
            self.main, _("Compare"), self._compare, lambda: "" if self._sides[0] else _("Choose the pictures.")
        )
        self.status, self.table = text_label(), table([translate("mskai", title.capitalize()) for title in COLUMNS])
        self.table.connect("itemSelectionChanged()", self.refresh_soon)
        self.main.addRow(self.status)
        self.main.addRow(self.table)
        self.accept, self.reject = (
            self.add_action(self.main, text, partial(self._review, review), self._no_row, quiet=review == "accepted")
            for text, review in ((_("Accept"), "accepted"), (_("Reject"), "rejected"))
        )
        self.training = TrainingSection(
            self,
            StrainTraining,
            lambda folder, patient: self.logic.start_adding(self._findings, folder, patient),
            self._not_reviewed,
        )
        self.missed = {
            side: self.add_action(
                self.training.form, text, partial(self._add_missed, side), self._no_result, quiet=True
            )
            for side, text in zip(
                SIDES, (_("Mark a missed lesion on the left"), _("Mark a missed lesion on the right")), strict=True
            )
        }

    def update(self) -> None:
        findings, summary = self._findings, self.logic.summary(self._findings)
        self.watch(findings)
        rows = range(findings.GetNumberOfRows()) if findings else ()
        fill_table(
            self.table,
            [[findings.GetCellText(row, column) for column in range(len(COLUMNS))] for row in rows] if findings else [],
        )
        for row in rows:  # only the chosen finding has handles, so that the others do not hide the picture
            if roi := self.logic.rois(findings, row)[0]:
                roi.GetDisplayNode().SetHandlesInteractive(row == self.table.currentRow())
        show_text(self.status, *_findings(summary))

    @property
    def _sides(self) -> list[slicer.vtkMRMLNode | None]:
        return [self.state.node(side) for side in SIDES]

    @property
    def _findings(self) -> slicer.vtkMRMLNode | None:
        left, right = self._sides
        return latest_result(left, TABLE, lambda node: node.GetNodeReference("MSKAI.right") is (right or left))

    def _no_result(self) -> str:
        return "" if self._findings else _("Compare first.")

    def _no_row(self) -> str:
        return self._no_result() or ("" if self.table.currentRow() >= 0 else _("Choose a finding in the table."))

    def _not_reviewed(self) -> str:
        return self._no_result() or (
            _("Accept or reject every finding.") if "open" in self.logic.reviews(self._findings) else ""
        )

    def _compare(self) -> None:
        self.tasks.run(lambda: self.logic.start(*self._sides, self.settings), lambda _: self._show())

    def _review(self, review: str) -> None:
        self.logic.review(self._findings, self.table.currentRow(), review)

    def _add_missed(self, side: str) -> None:
        self.logic.add_missed(self._findings, side)
        self._place_rois()
        self.refresh()
        self.table.selectRow(self.table.rowCount - 1)

    def _show(self) -> None:
        left, right = self._sides
        if left and right:
            views.side_by_side(left, right)
        elif left:
            views.set_layout(slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpRedSliceView)
            views.show_frames(left)
        self._place_rois()

    def _place_rois(self) -> None:
        """Both pictures lie in the same place in space, so each box is shown only in its own side's view."""
        for findings in self.shown_results(TABLE, self.logic.summary):
            for row, review in enumerate(self.logic.reviews(findings)):
                own_first = views.PAIR[:: 1 if findings.GetCellText(row, 0) == "left" else -1]
                for roi, view in zip(self.logic.rois(findings, row), own_first, strict=True):
                    if roi:
                        roi.SetDisplayVisibility(findings is self._findings and review != "rejected")
                        roi.GetDisplayNode().SetViewNodeIDs([f"vtkMRMLSliceNode{view if self._sides[1] else 'Red'}"])


def _findings(summary: dict[str, Any]) -> list[str]:
    if not summary:
        return []
    return [
        f"{len(summary['findings'])} x {translate('mskai', summary['label'])}",
        _("The sides are mirror images.") if summary["orientation"] == "mirrored" else _("The sides are not mirrored."),
        *summary["warnings"],
        _("Ran on: {device}").format(**summary),
    ]
