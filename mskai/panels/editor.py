"""Slicer's Segment Editor, embedded, on nodes that the panel chooses."""

import qt
import slicer

from mskai.scene.state import singleton

EFFECTS = ("Paint", "Draw", "Erase", "Scissors", "Level tracing", "Smoothing", "Islands")


class Editor:
    def __init__(self, form: qt.QFormLayout, name: str) -> None:
        self._name = name
        self.widget = widget = slicer.qMRMLSegmentEditorWidget()
        widget.segmentationNodeSelectorVisible = widget.sourceVolumeNodeSelectorVisible = False
        widget.switchToSegmentationsButtonVisible = widget.unorderedEffectsVisible = False
        widget.autoShowSourceVolumeNode = False
        widget.setEffectNameOrder(list(EFFECTS))
        widget.setMaximumNumberOfUndoStates(10)
        widget.setMRMLScene(slicer.mrmlScene)
        # Frames have no surface, and the elbow has its models.
        slicer.util.findChild(widget, "Show3DButton").hide()
        form.addRow(widget)

    def edit(self, segmentation: slicer.vtkMRMLNode | None, images: slicer.vtkMRMLNode | None, allowed: bool) -> None:
        settings = singleton(slicer.mrmlScene, "vtkMRMLSegmentEditorNode", self._name)
        if self.widget.mrmlSegmentEditorNode() is not settings:
            self.widget.setMRMLSegmentEditorNode(settings)
        if self.widget.segmentationNode() is not segmentation:
            self.widget.setSegmentationNode(segmentation)
        if segmentation and self.widget.sourceVolumeNode() is not images:
            self.widget.setSourceVolumeNode(images)
        self.widget.visible, self.widget.enabled = bool(segmentation), allowed
        if not allowed:
            self.put_down()

    def forget_history(self) -> None:
        self.widget.setUndoEnabled(True)  # which clears it

    def put_down(self) -> None:
        """A brush would go on painting in the views after the panel is left."""
        self.widget.setActiveEffect(None)
