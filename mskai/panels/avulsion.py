"""Examine a still or a sweep; train and calibrate on normal scans."""

from pathlib import Path
from typing import Any

import slicer
import vtk
from slicer.i18n import tr as _
from slicer.i18n import translate

from mskai.avulsion.settings import AvulsionSettings, AvulsionTraining, Calibration
from mskai.panels import views
from mskai.panels.controls import section, show_text, text_label
from mskai.panels.panel import PICTURE_KINDS, Panel
from mskai.panels.training import TrainingSection
from mskai.scene.avulsion_logic import UltrasoundAvulsionLogic
from mskai.scene.results import latest_result
from mskai.scene.state import singleton


class AvulsionPanel(Panel):
    settings_kind, main_settings = AvulsionSettings, ("age",)

    def build(self) -> None:
        self.logic = UltrasoundAvulsionLogic()
        self.add_picker("images", _("Still or sweep"), PICTURE_KINDS, self._show)
        self.add_main_settings()
        self.examine = self.add_action(self.main, _("Examine"), self._examine, self._no_images)
        self.status, self.plot = text_label(), slicer.qMRMLPlotWidget()
        self.plot.setMRMLScene(slicer.mrmlScene)
        self.plot.plotController().hide()
        self.plot.setFixedHeight(200)
        self.plot.plotView().connect("dataSelected(vtkStringArray*, vtkCollection*)", self._point_clicked)
        self.main.addRow(self.status)
        self.main.addRow(self.plot)
        self.worst = self.add_action(
            self.main,
            _("Go to the worst frame"),
            self._go_to_worst,
            lambda: "" if "worst_frame" in self._summary else _("Examine a sweep first."),
        )

        self.training = TrainingSection(
            self,
            AvulsionTraining,
            lambda folder, patient: self.logic.start_adding(
                self._images, self.logic.part(self._regions, "bone"), folder, patient
            ),
            self._no_images,
            note=_("Add only scans that you know to be normal. The bone's box is saved with each."),
        )
        form = section(self.layout, _("Calibrate"), folded=True)
        self.normals = self.add_folder(form, _("Other normal scans"))
        self.calibration = self.add_settings(form, Calibration)
        self.calibrate = self.add_action(form, _("Calibrate"), self._calibrate, self._cannot_calibrate)

    def update(self) -> None:
        summary, chart = self._summary, self.logic.part(self._regions, "chart")
        self.plot.visible = bool(chart)
        if chart:
            view = singleton(slicer.mrmlScene, "vtkMRMLPlotViewNode", "Avulsion")
            view.SetPlotChartNodeID(chart.GetID())
            view.SetInteractionMode(view.InteractionModeSelectPoints)
            self.plot.setMRMLPlotViewNode(view)
        show_text(self.status, *_findings(summary))

    @property
    def _images(self) -> slicer.vtkMRMLNode | None:
        return self.state.node("images")

    @property
    def _regions(self) -> slicer.vtkMRMLNode | None:
        return latest_result(self._images, "vtkMRMLSegmentationNode", self.logic.summary)

    @property
    def _summary(self) -> dict[str, Any]:
        return self.logic.summary(self._regions)

    def _no_images(self) -> str:
        return "" if self._images else _("Choose a still or a sweep.")

    def _cannot_calibrate(self) -> str:
        if not self.settings.model:
            return _("Train a model first, or choose one under Advanced.")
        return "" if self.normals.currentPath else _("Choose the folder of normal scans.")

    def _examine(self) -> None:
        self.tasks.run(
            lambda: self.logic.start(self._images, self.settings, self.tasks.progress), lambda _: self._show()
        )

    def _show(self) -> None:
        if not self._images:
            return
        errors, reconstruction, bone = (
            self.logic.part(self._regions, name) for name in ("errors", "reconstruction", "bone")
        )
        views.side_by_side(self._images, reconstruction or self._images)
        views.overlay("Red", errors)
        for node in self.shown_results("vtkMRMLSegmentationNode", self.logic.summary):
            for part in filter(None, (node, self.logic.part(node, "bone"))):
                part.SetDisplayVisibility(part in (self._regions, bone))
        self._go_to_worst()

    def _go_to_worst(self) -> None:
        self._go_to(self._summary.get("worst_frame", 0))

    def _go_to(self, frame: int) -> None:
        for view in views.PAIR:
            views.go_to_frame(self._images, frame, view)

    def _point_clicked(self, series: vtk.vtkStringArray, selections: vtk.vtkCollection) -> None:
        if (points := selections.GetItemAsObject(0)) and points.GetNumberOfValues():
            self._go_to(points.GetValue(0))

    def _calibrate(self) -> None:
        def done(card: dict[str, Any]) -> None:
            self.tasks.say(
                _("Calibrated on {cases} normal cases of {patients} patients.").format(**card["calibration"])
            )

        folder, settings = Path(self.normals.currentPath), self.state.settings(Calibration)
        self.tasks.run(lambda: self.logic.start_calibrating(folder, self.settings.model, settings), done)


def _findings(summary: dict[str, Any]) -> list[str]:
    if not summary:
        return []
    return [
        _("Score: {score:.3f}").format(**summary)
        + (f", {translate('mskai', summary['verdict'])}" if summary["verdict"] else ""),
        _("There are regions to review.") if summary["has_regions_to_review"] else _("No region is marked."),
        _("No verdict. {reason}").format(reason=summary["no_verdict_because"]) if not summary["verdict"] else "",
        *(warning for warning in summary["warnings"] if warning != summary["no_verdict_because"]),
        _("Ran on: {device}").format(**summary),
    ]
