"""The least of the desktop application that lets the modules' self-tests run on slicer-core.

There is no `qt` and no `ctk` here, so any use of Qt outside a panel fails.
"""

import sys
import types
import unittest

import slicer


def stand_in_for_the_application(monkeypatch, scene):
    bases = {
        "ScriptedLoadableModule": type("ScriptedLoadableModule", (), {}),
        "ScriptedLoadableModuleWidget": type("ScriptedLoadableModuleWidget", (), {}),
        "ScriptedLoadableModuleTest": unittest.TestCase,
    }
    translation = {"tr": str, "translate": lambda context, text: text}
    monkeypatch.setitem(sys.modules, "slicer.ScriptedLoadableModule", types.SimpleNamespace(**bases))
    monkeypatch.setitem(sys.modules, "slicer.i18n", types.SimpleNamespace(**translation))
    monkeypatch.setattr(slicer, "qSlicerScriptedLoadableModule", object, raising=False)
    monkeypatch.setattr(slicer, "mrmlScene", scene, raising=False)
