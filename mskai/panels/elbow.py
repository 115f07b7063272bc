"""Reconstruct, correct, export."""

from functools import partial
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate

from mskai.elbow.bones import LONG_BONES, Bone
from mskai.elbow.settings import ElbowSettings, ElbowTraining
from mskai.elbow.side import conflict
from mskai.laterality import SIDES
from mskai.panels import views
from mskai.panels.controls import button, section, show_text, side_by_side, text_label
from mskai.panels.editor import Editor
from mskai.panels.panel import Panel
from mskai.panels.training import TrainingSection
from mskai.scene.elbow_logic import ElbowCTReconstructionLogic
from mskai.scene.results import latest_result
from mskai.workflows.elbow_export import FORMATS, Export


class ElbowPanel(Panel):
    settings_kind = ElbowSettings

    def build(self) -> None:
        self.logic = ElbowCTReconstructionLogic()
        self.add_picker("ct", _("CT"), ["vtkMRMLScalarVolumeNode"], self._ct_picked)
        self.reconstruct = self.add_action(self.main, _("Reconstruct"), self._reconstruct, self._no_ct)
        self.status = text_label()
        self.main.addRow(self.status)

        form = section(self.layout, _("Point at the bones"), folded=True)
        form.addRow(text_label(_("If recognition fails or errs, place one point in each bone and reconstruct again.")))
        self.point_buttons = {bone: button("", partial(self._place, bone)) for bone in LONG_BONES}
        form.addRow(side_by_side(*self.point_buttons.values()))
        self.clear_points = self.add_action(
            form,
            _("Remove the points"),
            lambda: slicer.mrmlScene.RemoveNode(self._points),
            lambda: "" if self._points else _("There are no points."),
        )

        self._editing = form = section(self.layout, _("Edit"), folded=True)
        form.parentWidget().connect("contentsCollapsed(bool)", self.refresh_soon)
        self.editor = Editor(form, "Elbow")
        self.rebuild = self.add_action(form, _("Rebuild the models"), self._rebuild, self._no_bones)

        form = section(self.layout, _("Export"))
        self.folder, self.format, self.side = self.add_folder(form, _("Folder")), qt.QComboBox(), qt.QComboBox()
        self.fragments = qt.QCheckBox(_("Also each fragment on its own"))
        self.format.addItems([suffix.upper() for suffix in FORMATS])
        self.side.addItems([_("As read from the anatomy"), _("I confirm: left"), _("I confirm: right")])
        for combo in (self.format, self.side):
            combo.connect("currentIndexChanged(int)", self.refresh_soon)
        form.addRow(_("Format"), self.format)
        form.addRow(_("Side"), self.side)
        form.addRow(self.fragments)
        self.export = self.add_action(form, "", self._export, self._cannot_export)
        self._confirmed_for: slicer.vtkMRMLNode | None = None
        self.training = TrainingSection(
            self,
            ElbowTraining,
            lambda folder, patient: self.logic.start_adding(self._ct, self._bones, folder, patient),
            self._no_bones,
            engine="sam",
        )

    def update(self) -> None:
        is_editing = not self._editing.parentWidget().collapsed
        self.editor.edit(self._bones if is_editing else None, self._ct, allowed=not self.tasks.busy)
        if self._confirmed_for is not self._bones:  # a confirmation holds for one result
            self._confirmed_for, self.side.currentIndex = self._bones, 0
        self.export.button.text = _("Export {format}").format(format=self.format.currentText)
        self.watch(points := self._points, slicer.vtkMRMLMarkupsNode.PointPositionDefinedEvent)
        for bone, placer in self.point_buttons.items():
            placed = points and points.GetNthControlPointPositionStatus(bone - 1) == points.PositionDefined
            placer.text = translate("mskai", bone.key.title()) + (" ✓" if placed else "")
            placer.enabled, placer.toolTip = bool(self._ct), self._no_ct()
        show_text(self.status, *_findings(self.logic.summary(self._bones)))

    def exit(self) -> None:
        self.editor.put_down()
        super().exit()

    @property
    def _ct(self) -> slicer.vtkMRMLNode | None:
        return self.state.node("ct")

    @property
    def _bones(self) -> slicer.vtkMRMLNode | None:
        return latest_result(self._ct, "vtkMRMLSegmentationNode")

    @property
    def _points(self) -> slicer.vtkMRMLNode | None:
        return latest_result(self._ct, "vtkMRMLMarkupsFiducialNode")

    def _no_ct(self) -> str:
        return "" if self._ct else _("Choose a CT.")

    def _no_bones(self) -> str:
        return "" if self._bones else _("Reconstruct first.")

    def _cannot_export(self) -> str:
        summary = self.logic.summary(self._bones)
        if summary and not self.side.currentIndex and conflict(summary["side"], summary["side_from_dicom"]):
            return _("The anatomy and the DICOM tag disagree. Confirm the side.")
        return self._no_bones() or ("" if self.folder.currentPath else _("Choose a folder."))

    def _ct_picked(self) -> None:
        if self._ct:
            slicer.util.setSliceViewerLayers(background=self._ct, fit=True)

    def _place(self, bone: Bone) -> None:
        points, application = self._points or self.logic.new_points(self._ct), slicer.app.applicationLogic()
        points.UnsetNthControlPointPosition(bone - 1)
        points.SetControlPointPlacementStartIndex(bone - 1)
        slicer.modules.markups.logic().SetActiveList(points)
        application.GetInteractionNode().SwitchToSinglePlaceMode()
        self.refresh_soon()

    def _reconstruct(self) -> None:
        earlier = self._bones

        def done(bones: slicer.vtkMRMLSegmentationNode) -> None:
            for node in [earlier, *self.logic.derived_nodes(earlier)] if earlier else []:
                node.SetDisplayVisibility(False)
            views.set_layout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
            views.frame_3d_view()
            for angle in (node for node in self.logic.derived_nodes(bones) if node.IsA("vtkMRMLMarkupsNode")):
                slicer.modules.markups.logic().JumpSlicesToNthPointInMarkup(angle.GetID(), 1, False)

        self.tasks.run(lambda: self.logic.start(self._ct, self._points, self.settings), done)

    def _rebuild(self) -> None:
        self.tasks.run(lambda: self.logic.start_rebuild(self._bones, self.settings), self.refresh_soon)

    def _export(self) -> None:
        export = Export(
            formats=(FORMATS[self.format.currentIndex],),
            fragments=self.fragments.checked,
            confirmed_side=("", *SIDES)[self.side.currentIndex],
        )
        self.export_to(
            self.folder.currentPath, lambda output: self.logic.start_export(self._bones, output, export, self.settings)
        )


def _findings(summary: dict[str, Any]) -> list[str]:
    if not summary:
        return []
    volumes = (
        f"{translate('mskai', name.title())} {bone['volume_ml']:.1f} ml" for name, bone in summary["bones"].items()
    )
    angle = summary["flexion_degrees"]
    return [
        _("Side: {side}").format(side=translate("mskai", summary["side"])),
        _("Angle: {degrees:.0f}° (180° is straight)").format(degrees=angle) if angle else "",
        ", ".join(volumes),
        *summary["warnings"],
        _("Ran on: {device}").format(**summary),
    ]
