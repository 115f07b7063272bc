"""A study's sorting, with a control for every answer and its reason as the tooltip."""

from collections.abc import Callable, Sequence
from typing import Any

import qt
from slicer.i18n import tr as _
from slicer.i18n import translate

from mskai.laterality import SIDES, UNKNOWN
from mskai.mri import EXCLUDED, SEQUENCES, VIEWS, Series
from mskai.panels.controls import fill_table, side_by_side, table

OF_A_SERIES = {"view": (*VIEWS, EXCLUDED), "sequence": SEQUENCES, "fat_suppressed": (False, True)}
OF_THE_STUDY = {
    "body_part": ("shoulder", "knee", "spine", "other", UNKNOWN),
    "side": (*SIDES, UNKNOWN),
    "arthrogram": (False, True),
}


class SeriesTable:
    def __init__(self, form: qt.QFormLayout, correct: Callable[..., None]) -> None:
        """`correct` takes a row, and the new value by its field's name."""
        self._correct, self._shown = correct, list[Series]()
        self.table = table([_("Series"), _("View"), _("Sequence"), _("Fat")])
        self.choices = {name: self._choice(0, name, values) for name, values in OF_THE_STUDY.items()}
        form.addRow(self.table)
        form.addRow(side_by_side(*self.choices.values()))

    def show(self, rows: list[Series]) -> None:
        if [one.number for one in rows] != [one.number for one in self._shown]:
            self.table.setRowCount(0)
        fill_table(self.table, [[f"{one.number}: {one.description}"] for one in rows])
        self._shown = rows
        for row, series in enumerate(rows):
            for column, (name, values) in enumerate(OF_A_SERIES.items(), start=1):
                if not self.table.cellWidget(row, column):
                    self.table.setCellWidget(row, column, self._choice(row, name, values))
                _show(self.table.cellWidget(row, column), series, name, values)
        self.table.resizeColumnsToContents()
        for name, combo in self.choices.items():
            combo.visible = bool(rows)
            if rows:
                _show(combo, rows[0], name, OF_THE_STUDY[name])

    def _choice(self, row: int, name: str, values: Sequence[Any]) -> qt.QComboBox:
        words = {"fat_suppressed": [_("bright"), _("suppressed")], "arthrogram": [_("standard"), _("arthrogram")]}
        combo = qt.QComboBox()
        combo.addItems(words.get(name) or [translate("mskai", value) for value in values])
        combo.connect("currentIndexChanged(int)", lambda index: self._correct(row, **{name: values[index]}))
        return combo


def _show(combo: qt.QComboBox, series: Series, name: str, values: Sequence[Any]) -> None:
    combo.blockSignals(True)
    combo.currentIndex, combo.toolTip = values.index(getattr(series, name)), series.reasons.get(name, "")
    combo.blockSignals(False)
