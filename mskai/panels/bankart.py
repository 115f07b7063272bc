"""Load and sort a study, hang it, classify it, and look at the evidence."""

from functools import partial
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate

from mskai.bankart.settings import BankartSettings, BankartTraining
from mskai.mri import EXCLUDED, VIEWS
from mskai.panels import views
from mskai.panels.bankart_import import ImportSection
from mskai.panels.controls import fill_table, section, show_text, table, text_label
from mskai.panels.panel import Panel
from mskai.panels.series_table import SeriesTable
from mskai.panels.training import TrainingSection
from mskai.scene.bankart_logic import STUDY_ATTRIBUTE, BankartClassifierLogic
from mskai.scene.dicom import database_studies, study_files
from mskai.scene.results import latest_result

SLICE_VIEWS = {"axial": "Red", "coronal": "Green", "sagittal": "Yellow"}
PEAKS = 3


class BankartPanel(Panel):
    settings_kind, main_settings = BankartSettings, ("model",)

    def build(self) -> None:
        self.logic = BankartClassifierLogic()
        self.database = qt.QComboBox()
        self.database.connect("currentIndexChanged(int)", self.refresh_soon)
        self.main.addRow(_("From the DICOM database"), self.database)
        self.folder = self.add_folder(self.main, _("Or from a folder"))
        self.load = self.add_action(self.main, _("Load and sort"), self._load, self._no_source)
        self.add_picker("study", _("Study"), ["vtkMRMLTextNode"], self._hang)
        self.pickers["study"].addAttribute("vtkMRMLTextNode", STUDY_ATTRIBUTE)
        self.series = SeriesTable(self.main, lambda row, **changes: self.logic.correct(self._study, row, **changes))
        self.hang = self.add_action(self.main, _("Hang the three views"), self._hang, self._no_study, quiet=True)
        self.add_main_settings()
        self.classify = self.add_action(self.main, _("Classify"), self._classify, self._cannot_classify)
        self.status = text_label()
        self.main.addRow(self.status)

        self.evidence = table(
            [_("Series"), _("Probability"), *(_("Slice {rank}").format(rank=rank + 1) for rank in range(PEAKS))]
        )
        self.evidence.connect("cellClicked(int,int)", lambda row, column: self._jump(row, max(column - 2, 0)))
        section(self.layout, _("Evidence")).addRow(self.evidence)
        self.label = qt.QComboBox()
        self.label.addItems(["", _("No lesion"), _("Bankart lesion")])
        self.label.connect("currentIndexChanged(int)", self.refresh_soon)
        self.training = TrainingSection(
            self,
            BankartTraining,
            lambda folder, patient: self.logic.start_adding(self._study, self.label.currentIndex == 2, folder, patient),
            lambda: self._no_study() or ("" if self.label.currentIndex else _("Say what this study is known to show.")),
        )
        self.training.form.insertRow(2, _("Known to show"), self.label)
        self.importing = ImportSection(self)
        self._labelled: slicer.vtkMRMLNode | None = None

    def enter(self) -> None:
        self.database.clear()
        for uid, title in {"": "", **database_studies()}.items():
            self.database.addItem(title, uid)
        if not self.settings.model:
            self.training.form.parentWidget().collapsed = False
        super().enter()

    def update(self) -> None:
        self.watch(self._study)
        if self._labelled is not self._study:  # a label holds for one study
            self._labelled, self.label.currentIndex = self._study, 0
        self.series.show(self.logic.series(self._study))
        summary = self.logic.summary(self._result)
        rows = [
            [
                f"{one['number']}: {translate('mskai', one['view'])} {one['sequence']}",
                f"{one['probability']:.2f}",
                *[_("show")] * len(one["peaks_lps"]),
            ]
            for one in summary.get("series", [])
        ]
        fill_table(self.evidence, rows)
        show_text(self.status, *_findings(summary))

    @property
    def _study(self) -> slicer.vtkMRMLNode | None:
        return self.state.node("study")

    @property
    def _result(self) -> slicer.vtkMRMLNode | None:
        return latest_result(self._study, "vtkMRMLTextNode", partial(self.logic.is_current, study=self._study))

    def _no_source(self) -> str:
        return "" if self.folder.currentPath or self.database.currentIndex > 0 else _("Choose a study or a folder.")

    def _no_study(self) -> str:
        return "" if self._study else _("Load a study.")

    def _cannot_classify(self) -> str:
        no_model = _("No model is bundled, so there is no probability until you train or import one, below.")
        return self._no_study() if self.settings.model else no_model

    def _load(self) -> None:
        def done(study: slicer.vtkMRMLNode) -> None:
            self.state.set_node("study", study)
            self.database.currentIndex, self.folder.currentPath = 0, ""
            self._hang()

        source = (
            study_files(self.database.currentData) if self.database.currentIndex > 0 else Path(self.folder.currentPath)
        )
        self.tasks.run(lambda: self.logic.start_loading(source, slicer.mrmlScene), done)

    def _hang(self) -> None:
        """Fat-suppressed series show the labrum best."""
        rows = sorted(enumerate(self.logic.series(self._study)), key=lambda row: row[1].fat_suppressed)
        best = {
            series.view: row for row, series in rows if series.view != EXCLUDED and self.logic.volume(self._study, row)
        }
        views.set_layout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
        for view in VIEWS:
            views.hang(SLICE_VIEWS[view], self.logic.volume(self._study, best[view]) if view in best else None, view)

    def _classify(self) -> None:
        def done(result: slicer.vtkMRMLNode) -> None:
            series = self.logic.summary(result)["series"]
            for number in sorted(range(len(series)), key=lambda number: series[number]["probability"]):
                self._jump(number, 0)

        self.tasks.run(lambda: self.logic.start(self._study, self.settings), done)

    def _jump(self, number: int, rank: int) -> None:
        summary = self.logic.summary(self._result)
        series, volume = summary["series"][number], self.logic.volume(self._study, summary["rows"][number])
        views.hang(view := SLICE_VIEWS[series["view"]], volume, series["view"])
        views.overlay(view, self.logic.saliency(self._result, number))
        if volume:
            views.go_to_point(volume, series["peaks_lps"][rank], view)


def _findings(summary: dict[str, Any]) -> list[str]:
    if not summary:
        return []
    above = (
        _("at or above the threshold of {threshold:.2f}")
        if summary["above_threshold"]
        else _("below the threshold of {threshold:.2f}")
    )
    validation = summary["validation"] or {}
    figures = [
        f"{name.partition(' ')[2]} {one['value']:.2f}"
        + (f" ({one['low']:.2f} to {one['high']:.2f})" if one["low"] is not None else "")
        for name, one in validation.items()
        if name.startswith(summary["contrast"]) and "," not in name and one["value"] is not None
    ]
    return [
        _("Probability {probability:.2f}").format(**summary)
        + ("" if summary["threshold"] is None else ", " + above.format(**summary)),
        ", ".join(f"{translate('mskai', view)} {value:.2f}" for view, value in summary["views"].items()),
        _("The model on its {patients} validation patients: ").format(**validation) + ", ".join(figures)
        if figures
        else _("The model has no validation figures."),
        *summary["warnings"],
        _("Ran on: {device}").format(**summary),
    ]
