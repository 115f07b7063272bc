"""The Train section, which is the same in every panel."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import qt
from slicer.i18n import tr as _

from mskai.panels.controls import section, text_label
from mskai.panels.task_bar import Task
from mskai.training.settings import TrainingSettings

if TYPE_CHECKING:
    from mskai.panels.panel import Panel


class TrainingSection:
    def __init__(
        self,
        panel: "Panel",
        kind: type[TrainingSettings],
        add_case: Callable[[Path, int], Task],
        no_case: Callable[[], str],
        engine: str = "",
        note: str = "",
    ) -> None:
        """`add_case` saves the present case for a patient's number. `engine` is the one that uses trained models."""
        self._panel, self._kind, self._add_case, self._engine = panel, kind, add_case, engine
        self.form = form = section(panel.layout, _("Train"), folded=True)
        if note:
            form.addRow(text_label(note))
        self.folder, self.patient, self.name = panel.add_folder(form, _("Training set")), qt.QSpinBox(), qt.QLineEdit()
        self.patient.setRange(1, 99_999)
        self.patient.toolTip = _("Give all cases of one patient the same number, and each patient another.")
        form.addRow(_("Patient number"), self.patient)
        self.add = panel.add_action(form, _("Add to training set"), self._add, lambda: self._no_folder() or no_case())
        self.name.connect("textChanged(QString)", panel.refresh_soon)
        form.addRow(_("Name of the new model"), self.name)
        self.settings_form = panel.add_settings(form, kind)
        self.train = panel.add_action(
            form, _("Train"), self._train, lambda: self._no_folder() or ("" if self.name.text else _("Name the model."))
        )

    def _no_folder(self) -> str:
        return "" if self.folder.currentPath else _("Choose the training set's folder.")

    def _add(self) -> None:
        def done(name: str) -> None:
            self._panel.tasks.say(_("Added as {name}.").format(name=name))

        self._panel.tasks.run(lambda: self._add_case(Path(self.folder.currentPath), self.patient.value), done)

    def _train(self) -> None:
        panel, name = self._panel, self.name.text.strip()

        def done(card: dict[str, Any]) -> None:
            panel.choose("model", name)
            if self._engine:
                panel.choose("engine", self._engine)
            figures = {key: one["value"] for key, one in (card["results"] or {}).items() if isinstance(one, dict)}
            measured = ", ".join(f"{key} {value:.3f}" for key, value in figures.items() if value is not None)
            verdict = _("On held-out patients: {figures}.") if measured else _("No patient was held out to measure it.")
            panel.tasks.say(_("{name} is trained and chosen. ").format(name=name) + verdict.format(figures=measured))

        settings = panel.state.settings(self._kind)
        panel.tasks.run(lambda: panel.logic.start_training(Path(self.folder.currentPath), name, settings), done)
