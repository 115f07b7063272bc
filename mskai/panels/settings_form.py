"""A control for each declared setting."""

from collections.abc import Callable
from functools import partial
from typing import Any

import qt
from slicer.i18n import translate

from mskai.scene.state import PanelState
from mskai.settings import Declaration, Settings
from mskai.store.listing import model_names


class SettingsForm:
    def __init__(
        self, form: qt.QFormLayout, kind: type[Settings], shows: Callable[[str], bool], state: PanelState, method: str
    ) -> None:
        self._kind, self._state, self._method = kind, state, method
        self.controls: dict[str, qt.QWidget] = {}
        for name, declared in ((name, one) for name, one in kind.declarations() if shows(name)):
            control = self.controls[name] = _control(declared, partial(state.choose, kind, name))
            control.toolTip = translate("mskai", declared.help)
            form.addRow(translate("mskai", name.replace("_", " ").capitalize()), control)

    def refresh(self) -> None:
        for name, control in self.controls.items():
            value = self._state.setting(self._kind, name)
            control.blockSignals(True)
            if name == "model":
                _offer(control, ["", *model_names(self._method)])
            field = {bool: "checked", str: "currentText"}.get(type(value), "value")
            if getattr(control, field) != value:  # setting it anew would disturb a user who is typing
                setattr(control, field, value)
            control.blockSignals(False)


def _offer(control: qt.QComboBox, names: list[str]) -> None:
    if names != list(map(control.itemText, range(control.count))):
        control.clear()
        control.addItems(names)


def _control(declared: Declaration, changed: Callable[[Any], None]) -> qt.QWidget:
    if isinstance(declared.default, bool):
        control, signal = qt.QCheckBox(), "toggled(bool)"
    elif isinstance(declared.default, str):
        control, signal = qt.QComboBox(), "currentTextChanged(QString)"
        control.addItems(list(declared.choices))
        control.editable = not declared.choices
    else:
        is_whole = isinstance(declared.default, int)
        control, signal = (
            (qt.QSpinBox(), "valueChanged(int)") if is_whole else (qt.QDoubleSpinBox(), "valueChanged(double)")
        )
        if not is_whole:
            control.decimals, control.singleStep = 3, 0.05
        control.setRange(*declared.limits or (0, 1e6))
        control.suffix = f" {translate('mskai', declared.unit)}".rstrip()
    control.connect(signal, lambda value: changed(value))
    return control
