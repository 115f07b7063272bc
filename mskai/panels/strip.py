"""A bar for each frame or slice, which the user clicks to go there."""

from collections.abc import Callable, Collection, Sequence

import qt

MARKED, HIGH, LOW, SUGGESTED = "#0072b2", "#b0b0b0", "#d55e00", "#009e73"


class Strip(qt.QWidget):
    def __init__(self, jump: Callable[[int], None]) -> None:
        super().__init__()
        self._jump = jump
        self.show_frames([], (), None, 0)
        self.setFixedHeight(44)
        self.setCursor(qt.QCursor(qt.Qt.PointingHandCursor))

    def show_frames(
        self, values: Sequence[float], marked: Collection[int], suggested: int | None, current: int, low: float = 0.5
    ) -> None:
        """`values` run from 0 to 1. Marked frames get a full bar in a colour of their own."""
        self._values, self._marked, self._suggested, self._current, self._low = values, marked, suggested, current, low
        self.update()

    def paintEvent(self, event: qt.QPaintEvent) -> None:  # noqa: N802
        painter, step, full = qt.QPainter(self), self.width / max(len(self._values), 1), self.height - 6

        def bar(frame: int, top: float, height: float, colour: qt.QColor, least: float = 0) -> None:
            painter.fillRect(qt.QRectF(frame * step, top, max(step, least), height), colour)

        painter.fillRect(self.rect, self.palette.color(qt.QPalette.Base))
        for frame, value in enumerate(self._values):
            bar(frame, full * (1 - value), full * value, qt.QColor(LOW if value < self._low else HIGH))
        for frame in self._marked:
            bar(frame, 0, full, qt.QColor(MARKED), least=2)
        if self._suggested is not None:
            bar(self._suggested, 0, full / 4, qt.QColor(SUGGESTED), least=3)
        bar(self._current, full + 1, 5, self.palette.color(qt.QPalette.Text), least=3)
        painter.end()

    def mousePressEvent(self, event: qt.QMouseEvent) -> None:  # noqa: N802
        if count := len(self._values):
            self._jump(min(max(event.x() * count // self.width, 0), count - 1))

    def mouseMoveEvent(self, event: qt.QMouseEvent) -> None:  # noqa: N802
        self.mousePressEvent(event)
