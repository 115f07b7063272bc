"""Annotate a few frames, propagate, correct, export."""

import qt
import slicer
from slicer.i18n import tr as _

from mskai.flexicl.settings import FlexICLSettings, FlexICLTraining
from mskai.panels import views
from mskai.panels.controls import one_shot_timer, section, show_text, text_label
from mskai.panels.editor import Editor
from mskai.panels.panel import PICTURE_KINDS, Panel
from mskai.panels.strip import Strip
from mskai.panels.training import TrainingSection
from mskai.scene.flexicl_logic import FlexICLSegmenterLogic
from mskai.scene.results import latest_result
from mskai.scene.sequences import holder_of, proxy_of

SEGMENTATION = "vtkMRMLSegmentationNode"
RECOUNT_MS = 150


class FlexICLPanel(Panel):
    settings_kind = FlexICLSettings

    def build(self) -> None:
        self.logic = FlexICLSegmenterLogic()
        self.annotated: set[int] = set()
        self._counted: tuple[object, ...] = ()
        self._frame, self._edited = 0, set[int]()
        self._recount = one_shot_timer(lambda: self.tasks.guarded(self._count_annotations))

        self.add_picker("sweep", _("Sweep"), PICTURE_KINDS, self._sweep_picked)
        self.add_picker("masks", _("Masks"), [SEGMENTATION])
        self.begin = self.add_action(self.main, _("Start new masks"), self._begin, self._no_sweep)
        self.strip, self.status = Strip(self._go_to), text_label()
        self.strip.toolTip = _("Blue: your frames. Grey and red: confidence. Green: annotate next. Click to go there.")
        self.main.addRow(self.strip)
        self.main.addRow(self.status)
        self.propagate = self.add_action(self.main, _("Propagate"), self._propagate, self._no_annotation)
        self.suggested = self.add_action(
            self.main,
            _("Go to the suggested frame"),
            lambda: self._go_to(self._summary["suggested_frame"]),
            self._no_suggestion,
        )

        form = section(self.layout, _("Annotate"))
        self.editor = Editor(form, "FlexICL")
        self.empty = self.add_action(form, _("Mark this frame as empty"), self._mark_empty, self._no_masks)

        form = section(self.layout, _("Export"), folded=True)
        self.folder, self.format = self.add_folder(form, _("Folder")), qt.QComboBox()
        self.format.addItems([_("One .seg.nrrd file"), _("One PNG for each frame")])
        form.addRow(_("Format"), self.format)
        self.export = self.add_action(
            form,
            _("Export"),
            self._export,
            lambda: self._no_masks() or ("" if self.folder.currentPath else _("Choose a folder.")),
        )
        self.training = TrainingSection(
            self,
            FlexICLTraining,
            lambda folder, patient: self.logic.start_adding(
                self._sweep, self._masks, folder, patient, self.tasks.progress
            ),
            self._no_annotation,
            engine="vit",
        )

    def update(self) -> None:
        sweep, masks, summary = self._sweep, self._masks, self._summary
        self.editor.edit(masks, sweep, allowed=not self.tasks.busy)
        if not sweep:
            self.strip.show_frames([], (), None, 0)
            show_text(self.status)
            return
        if self._frame != (frame := views.current_frame(sweep)):
            self._frame = frame
            if holder_of(sweep) is not sweep:
                self.editor.forget_history()  # or Undo would paste the last frame's mask on this one
        if self._counted != (sweep, masks):
            self.annotated = set()
            self._recount.start(0)
        self.watch(views.frame_driver(sweep))
        events = slicer.vtkSegmentation
        self.watch(
            masks,
            events.SourceRepresentationModified,
            events.SegmentModified,
            events.SegmentAdded,
            then=self._masks_edited,
        )

        count = views.frame_count(sweep)
        confidence = summary["confidence"] if len(summary.get("confidence", [])) == count else []
        self.strip.show_frames(confidence or [0] * count, self.annotated, summary.get("suggested_frame"), frame)
        if frame in self.annotated:
            state = _("Frame {frame} is yours.")
        else:
            state = _("Frame {frame} is predicted, with confidence {value:.2f}.") if confidence else _("Frame {frame}")
        show_text(
            self.status,
            state.format(frame=frame, value=confidence[frame] if confidence else 0),
            *summary.get("warnings", []),
            _("Ran on: {device}").format(**summary) if summary else "",
        )
        if masks and masks.GetDisplayNode():  # the user's frames are filled, and predicted ones only outlined
            masks.GetDisplayNode().SetVisibility2DFill(frame in self.annotated or not confidence)

    def exit(self) -> None:
        self.editor.put_down()
        super().exit()

    @property
    def _sweep(self) -> slicer.vtkMRMLNode | None:
        return self.state.node("sweep")

    @property
    def _masks(self) -> slicer.vtkMRMLNode | None:
        return self.state.node("masks") if self._sweep else None

    @property
    def _summary(self) -> dict:
        return self.logic.summary(self._masks) if self._masks else {}

    def _no_sweep(self) -> str:
        return "" if self._sweep else _("Choose a sweep.")

    def _no_masks(self) -> str:
        return self._no_sweep() or ("" if self._masks else _("Start new masks, or choose some."))

    def _no_annotation(self) -> str:
        return self._no_masks() or ("" if self.annotated else _("Draw the structure on at least one frame."))

    def _no_suggestion(self) -> str:
        if not self._summary:
            return _("Propagate first.")
        return _("Every frame is annotated.") if self._summary["suggested_frame"] is None else ""

    def _sweep_picked(self) -> None:
        self.state.set_node("masks", latest_result(self._sweep, SEGMENTATION, self.logic.is_masks))
        if self._sweep:
            views.set_layout(slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpRedSliceView)
            views.show_frames(self._sweep)

    def _go_to(self, frame: int) -> None:
        views.go_to_frame(self._sweep, frame)

    def _begin(self) -> None:
        self._use(self.logic.new_masks(self._sweep, _("structure"), self.tasks.progress))

    def _use(self, masks: slicer.vtkMRMLNode) -> None:
        if self._masks:
            self._masks.SetDisplayVisibility(False)
        self.state.set_node("masks", proxy_of(masks))

    def _propagate(self) -> None:
        def done(result: slicer.vtkMRMLNode) -> None:
            self._use(result)
            self.annotated, self._counted = set(self._summary["annotated_frames"]), (self._sweep, self._masks)

        self.tasks.run(lambda: self.logic.start(self._sweep, self._masks, self.settings, self.tasks.progress), done)

    def _mark_empty(self) -> None:
        self.logic.mark_empty(self._sweep, self._masks, self._frame)
        self._masks_edited()

    def _export(self) -> None:
        sweep, masks, as_pictures = self._sweep, self._masks, self.format.currentIndex == 1
        self.export_to(
            self.folder.currentPath,
            lambda output: self.logic.start_export(sweep, masks, output, as_pictures, self.tasks.progress),
        )

    def _masks_edited(self, *_: object) -> None:
        self._edited.add(self._frame)
        self._recount.start(RECOUNT_MS)

    def _count_annotations(self) -> None:
        nodes, edited, self._edited = (self._sweep, self._masks), self._edited, set()
        is_new, self._counted = self._counted != nodes, nodes
        if all(nodes):
            self.logic.share_segments(nodes[1])
            if is_new or holder_of(nodes[0]) is nodes[0]:
                self.annotated = set(self.logic.annotated_frames(*nodes, progress=self.tasks.progress))
            else:  # in a sequence, an edit reaches only the frame on show
                self.annotated = self.annotated - edited | {*self.logic.annotated_frames(*nodes, among=edited)}
        self.refresh_soon()
