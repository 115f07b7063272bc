"""The base of every panel: controls that follow the scene, and write the user's choices back to it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import qt
import slicer
import vtk
from slicer.i18n import tr as _
from slicer.i18n import translate

from mskai import NOTICE
from mskai.io.output import OutputExistsError, OutputFolder
from mskai.panels.controls import Action, one_shot_timer, path_edit, section, text_label
from mskai.panels.environment import add_environment_controls
from mskai.panels.settings_form import SettingsForm
from mskai.panels.task_bar import Task, TaskBar
from mskai.scene.host import shared_worker
from mskai.scene.results import nodes_of
from mskai.scene.state import PanelState
from mskai.settings import Settings

PICTURE_KINDS = ("vtkMRMLScalarVolumeNode", "vtkMRMLVectorVolumeNode", "vtkMRMLStreamingVolumeNode")


class Panel:
    """A subclass adds its controls in `build`, and brings them up to date in `update`."""

    logic: Any
    settings_kind: type[Settings]
    main_settings: tuple[str, ...] = ()
    """Those that are not folded away."""

    def __init__(self, module: str, layout: qt.QLayout) -> None:
        self.layout, self.state = layout, PanelState(module, slicer.mrmlScene)
        self.pickers: dict[str, slicer.qMRMLNodeComboBox] = {}
        self._actions: list[Action] = []
        self._forms: list[SettingsForm] = []
        self._watched, self._scene_events = slicer.util.VTKObservationMixin(), slicer.util.VTKObservationMixin()
        self.is_shown = False
        self._soon = one_shot_timer(self.refresh)  # many events come at once, and one refresh answers them all

        self.main = qt.QFormLayout()
        layout.addLayout(self.main)
        self.tasks = TaskBar(layout, self.refresh_soon)
        self.build()
        advanced = section(layout, _("Advanced"), folded=True)
        self.settings_form = self.add_settings(
            advanced, self.settings_kind, lambda name: name not in self.main_settings
        )
        self.environment = add_environment_controls(advanced, self)
        layout.addWidget(text_label(translate("mskai", NOTICE)))
        layout.addStretch(1)

        scene = slicer.mrmlScene
        for event in (scene.NodeAddedEvent, scene.NodeRemovedEvent, scene.EndBatchProcessEvent):
            self._scene_events.addObserver(scene, event, self.refresh_soon)
        self._scene_events.addObserver(scene, scene.StartCloseEvent, lambda *_: self.tasks.cancel())
        slicer.app.connect("aboutToQuit()", shared_worker().stop)

    def build(self) -> None:
        raise NotImplementedError

    def update(self) -> None:
        raise NotImplementedError

    @property
    def settings(self) -> Any:
        return self.state.settings(self.settings_kind)

    def enter(self) -> None:
        self.is_shown = True
        self.refresh()

    def exit(self) -> None:
        self.is_shown = False
        self._watched.removeObservers()

    def cleanup(self) -> None:
        self.exit()
        self.tasks.cancel()
        self._scene_events.removeObservers()

    def refresh_soon(self, *_: object) -> None:
        self._soon.start(0)

    def refresh(self) -> None:
        if not self.is_shown or slicer.mrmlScene.IsBatchProcessing():
            return
        self._watched.removeObservers()
        self.watch(self.state.parameters)
        for role, picker in self.pickers.items():
            picker.blockSignals(True)
            picker.setCurrentNode(self.state.node(role))
            picker.blockSignals(False)
            picker.enabled = not self.tasks.busy
        for form in self._forms:
            form.refresh()
        self.update()
        for action in self._actions:
            action.refresh(_("Wait for the present task, or cancel it.") if self.tasks.busy else "")

    def watch(self, node: vtk.vtkObject | None, *events: int, then: Callable[..., None] | None = None) -> None:
        """Refresh when the node changes. It lasts until the next refresh."""
        for event in (events or [vtk.vtkCommand.ModifiedEvent]) if node else ():
            self._watched.addObserver(node, event, then or self.refresh_soon)

    def add_picker(self, role: str, title: str, kinds: Sequence[str], picked: Callable[[], None] | None = None) -> None:
        picker = self.pickers[role] = slicer.qMRMLNodeComboBox()
        picker.nodeTypes, picker.showChildNodeTypes = list(kinds), False
        picker.addEnabled = picker.removeEnabled = picker.selectNodeUponCreation = False
        picker.noneEnabled = True
        picker.setMRMLScene(slicer.mrmlScene)

        def pick(node: slicer.vtkMRMLNode | None) -> None:
            if node is not self.state.node(role) and not slicer.mrmlScene.IsBatchProcessing():
                self.state.set_node(role, node)
                if picked:
                    self.tasks.guarded(picked)

        picker.connect("currentNodeChanged(vtkMRMLNode*)", pick)
        self.main.addRow(title, picker)

    def add_action(
        self,
        form: qt.QFormLayout,
        text: str,
        action: Callable[[], object],
        missing: Callable[[], str],
        quiet: bool = False,
    ) -> Action:
        self._actions.append(Action(form, text, lambda: self.tasks.guarded(action), missing, quiet))
        return self._actions[-1]

    def add_settings(
        self, form: qt.QFormLayout, kind: type[Settings], shows: Callable[[str], bool] = bool
    ) -> SettingsForm:
        self._forms.append(SettingsForm(form, kind, shows, self.state, self.logic.method))
        return self._forms[-1]

    def add_main_settings(self) -> None:
        self.main_form = self.add_settings(self.main, self.settings_kind, lambda name: name in self.main_settings)

    def choose(self, setting: str, value: Any) -> None:
        self.state.choose(self.settings_kind, setting, value)

    def shown_results(
        self, class_name: str, summary: Callable[[slicer.vtkMRMLNode], object]
    ) -> list[slicer.vtkMRMLNode]:
        """This module's results, for every input."""
        return list(filter(summary, nodes_of(slicer.mrmlScene, class_name)))

    def add_folder(self, form: qt.QFormLayout, title: str, folders: bool = True) -> Any:
        """It is not kept in the scene, since a path can name a patient."""
        edit = path_edit(folders)
        edit.connect("currentPathChanged(QString)", self.refresh_soon)
        form.addRow(title, edit)
        return edit

    def export_to(self, folder: str, start: Callable[[OutputFolder], Task]) -> None:
        try:
            output = OutputFolder(Path(folder), overwrite=False)
        except OutputExistsError:
            if not slicer.util.confirmOkCancelDisplay(_("Replace the earlier results in that folder?")):
                return
            output = OutputFolder(Path(folder), overwrite=True)
        self.tasks.run(lambda: start(output), lambda path: self.tasks.say(_("Saved in {folder}").format(folder=path)))
