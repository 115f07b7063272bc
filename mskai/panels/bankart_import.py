"""Importing checkpoints that the paper's authors' code saved."""

from pathlib import Path

import qt
from slicer.i18n import tr as _
from slicer.i18n import translate

from mskai.mri import CONTRASTS, VIEWS
from mskai.panels.controls import section, text_label
from mskai.panels.panel import Panel


class ImportSection:
    def __init__(self, panel: Panel) -> None:
        self._panel, form = panel, section(panel.layout, _("Import"), folded=True)
        form.addRow(
            text_label(
                _("Checkpoints from the authors' code, scope-mri. For a model folder, type its path as the model.")
            )
        )
        self.files = {
            view: panel.add_folder(form, translate("mskai", view.capitalize()), folders=False) for view in VIEWS
        }
        self.contrast, self.name = qt.QComboBox(), qt.QLineEdit()
        self.contrast.addItems([_("Standard MRI"), _("Arthrograms")])
        self.name.connect("textChanged(QString)", panel.refresh_soon)
        form.addRow(_("Trained on"), self.contrast)
        form.addRow(_("Name of the new model"), self.name)
        self.action = panel.add_action(form, _("Import"), self._import, self._missing)

    def _checkpoints(self) -> dict[str, Path]:
        return {view: Path(edit.currentPath) for view, edit in self.files.items() if edit.currentPath}

    def _missing(self) -> str:
        return "" if self._checkpoints() and self.name.text else _("Choose a checkpoint, and name the model.")

    def _import(self) -> None:
        panel, name = self._panel, self.name.text.strip()
        panel.tasks.run(
            lambda: panel.logic.start_importing(self._checkpoints(), CONTRASTS[self.contrast.currentIndex], name),
            lambda _: panel.choose("model", name),
        )
