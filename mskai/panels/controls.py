"""The small controls that all panels are made of."""

from collections.abc import Callable

import ctk
import qt


def section(layout: qt.QLayout, title: str, folded: bool = False) -> qt.QFormLayout:
    box = ctk.ctkCollapsibleButton()
    box.text, box.collapsed = title, folded
    layout.addWidget(box)
    return qt.QFormLayout(box)


def text_label(text: str = "") -> qt.QLabel:
    """Names of nodes and files reach it, so it never takes them for markup."""
    label = qt.QLabel(text)
    label.textFormat, label.wordWrap = qt.Qt.PlainText, True
    label.textInteractionFlags = qt.Qt.TextSelectableByMouse
    return label


def show_text(label: qt.QLabel, *lines: str) -> None:
    label.text = "\n".join(filter(None, lines))
    label.visible = bool(label.text)


def button(text: str, action: Callable[[], object]) -> qt.QPushButton:
    pushed = qt.QPushButton(text)
    pushed.connect("clicked()", lambda: action())
    return pushed


def one_shot_timer(action: Callable[[], object]) -> qt.QTimer:
    timer = qt.QTimer()
    timer.setSingleShot(True)
    timer.connect("timeout()", action)
    return timer


def side_by_side(*widgets: qt.QWidget) -> qt.QHBoxLayout:
    layout = qt.QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def path_edit(folders: bool = True) -> ctk.ctkPathLineEdit:
    edit = ctk.ctkPathLineEdit()
    edit.filters = ctk.ctkPathLineEdit.Dirs if folders else ctk.ctkPathLineEdit.Files
    edit.showHistoryButton, edit.sizeAdjustPolicy = False, ctk.ctkPathLineEdit.AdjustToMinimumContentsLength
    return edit


def table(titles: list[str]) -> qt.QTableWidget:
    widget = qt.QTableWidget(0, len(titles))
    widget.setHorizontalHeaderLabels(titles)
    widget.editTriggers, widget.selectionBehavior = qt.QTableWidget.NoEditTriggers, qt.QTableWidget.SelectRows
    widget.selectionMode = qt.QTableWidget.SingleSelection
    return widget


def fill_table(widget: qt.QTableWidget, rows: list[list[str]]) -> None:
    """The selection stays, and the table is as tall as its rows."""
    widget.rowCount, widget.visible = len(rows), bool(rows)
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            widget.setItem(row, column, qt.QTableWidgetItem(text))
    widget.resizeColumnsToContents()
    widget.setFixedHeight(widget.verticalHeader().defaultSectionSize * min(len(rows), 8) + 45)


class Action:
    """A button that says what is missing while it is disabled."""

    def __init__(
        self, form: qt.QFormLayout, text: str, action: Callable[[], object], missing: Callable[[], str], quiet: bool
    ) -> None:
        """A `quiet` one says it only in its tooltip, because its neighbour says the same."""
        self.button, self.hint, self._missing = button(text, action), text_label(), missing
        self.hint.styleSheet = "font-style: italic"
        form.addRow(self.button)
        self._quiet = quiet
        form.addRow(self.hint)

    def refresh(self, busy: str) -> None:
        missing = self._missing()
        self.button.enabled, self.button.toolTip = not (busy or missing), busy or missing
        show_text(self.hint, "" if self._quiet else missing)
