"""The controls for the worker's Python, which all modules share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import ctk
import qt
import slicer
from slicer.i18n import tr as _

from mskai.panels.controls import Action
from mskai.scene.host import shared_worker
from mskai.worker.environment import Sources, private_folder
from mskai.worker.installer import remove_environment

if TYPE_CHECKING:
    from mskai.panels.panel import Panel


@dataclass(frozen=True)
class EnvironmentControls:
    python: ctk.ctkPathLineEdit
    wheels: ctk.ctkPathLineEdit
    repair: Action
    remove: Action


def add_environment_controls(form: qt.QFormLayout, panel: "Panel") -> EnvironmentControls:
    python, wheels = panel.add_folder(form, _("Existing environment")), panel.add_folder(form, _("Folder of wheels"))
    python.toolTip = _("A Python environment that has the packages. Leave it empty to use a private one.")
    wheels.toolTip = _("Install from this folder, without a network.")
    python.currentPath, wheels.currentPath = Sources.saved().python, Sources.saved().wheels
    for edit in (python, wheels):
        edit.connect("currentPathChanged(QString)", lambda _: Sources(python.currentPath, wheels.currentPath).save())

    def repair() -> None:
        panel.tasks.install(panel.logic.method, lambda: panel.tasks.say(_("The packages are installed.")), repair=True)

    def remove() -> None:
        if slicer.util.confirmOkCancelDisplay(_("Delete {folder}? Your models stay.").format(folder=private_folder())):
            shared_worker().stop()
            remove_environment()
            panel.refresh_soon()

    def absent() -> str:
        return "" if private_folder().exists() else _("There is no private environment.")

    return EnvironmentControls(
        python,
        wheels,
        panel.add_action(form, _("Install or repair the packages"), repair, str),
        panel.add_action(form, _("Remove the packages"), remove, absent),
    )
