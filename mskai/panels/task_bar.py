"""Following one job at a time: its stage, the time left, Cancel, and what went wrong."""

import logging
import time
from collections.abc import Callable
from typing import Any, Protocol

import qt
import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate

from mskai.errors import Cancelled, InputError
from mskai.panels.controls import button, one_shot_timer, show_text, side_by_side, text_label
from mskai.progress import Progress, TimeLeft
from mskai.scene.host import outside_environment, shared_worker
from mskai.worker.environment import NotInstalledError, Sources, private_folder, requirements
from mskai.worker.installer import Installation, download_megabytes
from mskai.worker.messages import WorkerError

REPAINT_SECONDS = 0.04
AGPL = "\n\n" + _("This includes ultralytics, which is under the AGPL-3.0 licence.")


class Task(Protocol):
    result: Any

    def poll(self, progress: Progress, /) -> bool: ...
    def cancel(self) -> None: ...


class TaskBar:
    def __init__(self, layout: qt.QLayout, changed: Callable[[], None]) -> None:
        self.busy = False
        self.bar, self.cancel_button, self.message = qt.QProgressBar(), button(_("Cancel"), self.cancel), text_label()
        layout.addLayout(side_by_side(self.bar, self.cancel_button))
        layout.addWidget(self.message)
        self._changed, self._time_left, self._painted = changed, TimeLeft(), 0.0
        self._task: Task | None = None
        self._done: Callable[[Any], object] = print
        # Python's threads run only while Slicer's own is in Python, so the job is polled without a pause.
        self._timer = one_shot_timer(lambda: self.guarded(self._poll))
        self._set_busy(False)

    def run(self, start: Callable[[], Task], done: Callable[[Any], object]) -> None:
        """If the task needs packages, offer to install them first."""

        def begin() -> None:
            self._set_busy(True)
            try:
                self._task, self._done = start(), done
            except NotInstalledError as missing:
                self._set_busy(False)
                self.install(missing.extra, then=lambda: self.run(start, done))
            else:
                self._timer.start(0)

        self.guarded(begin)

    def install(self, extra: str, then: Callable[[], object], repair: bool = False) -> None:
        wanted, wheels = requirements(extra), Sources.saved().wheels
        if wheels:
            source = _("They come from {folder}.").format(folder=wheels)
        else:
            source = _("About {size} MB will be downloaded.").format(size=download_megabytes(wanted, repair))
        question = _("Install Python packages for MSK AI in {folder}? {source} Slicer's own are not changed.")
        if slicer.util.confirmOkCancelDisplay(
            question.format(folder=private_folder(), source=source) + AGPL * (extra == "yolo")
        ):
            shared_worker().stop()
            self.run(lambda: Installation(wanted, outside_environment(), repair), lambda _: then())

    def progress(self, stage: str, fraction: float) -> None:
        """Work on nodes calls this too. It keeps the window painting, and holds clicks back until it is safe."""
        if time.monotonic() - self._painted < REPAINT_SECONDS:
            return
        seconds = self._time_left(stage, fraction)
        left = "" if seconds is None else _("{time} left").format(time=f"{int(seconds // 60)}:{int(seconds % 60):02}")
        self.bar.value, self.bar.format = (
            int(100 * fraction),
            ", ".join(filter(None, [translate("mskai", stage), left])),
        )
        slicer.app.processEvents(qt.QEventLoop.ExcludeUserInputEvents)
        self._painted = time.monotonic()

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
            self._set_busy(False)
            self.say(_("Cancelled."))

    def say(self, text: str) -> None:
        show_text(self.message, text)

    def guarded(self, action: Callable[[], object]) -> None:
        """Show a failure in the panel. A refusal is not logged, since it may name a patient's file."""
        try:
            action()
        except Cancelled:
            self._set_busy(False)
        except Exception as error:
            if not isinstance(error, InputError):
                logging.exception("MSK AI failed")
            self.cancel()
            self._set_busy(False)
            bug = _("Something failed ({error}). Please report this bug with the log.").format(error=repr(error))
            self.say(str(error) if isinstance(error, InputError | WorkerError) else bug)

    def _poll(self) -> None:
        if (task := self._task) and task.poll(self.progress):
            self._set_busy(False)
            with slicer.util.RenderBlocker():  # once at the end, and not after each change of a view
                self._done(task.result)
        elif task:
            self._timer.start(0)

    def _set_busy(self, busy: bool) -> None:
        self.busy, self._task = busy, None
        self.bar.visible = self.cancel_button.visible = busy
        self.bar.value, self.bar.format = 0, _("Starting")
        show_text(self.message)
        self._changed()
