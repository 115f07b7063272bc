"""The modules' self-tests on slicer-core."""

import runpy

import pytest

from Testing.support.desktop import MODULES, ROOT
from Testing.support.stand_in import stand_in_for_the_application


@pytest.mark.parametrize("module", MODULES, ids="{}Test".format)
def test_self_test(module, headless, monkeypatch):
    stand_in_for_the_application(monkeypatch, headless.scene)
    runpy.run_path(str(ROOT / module / f"{module}.py"))[f"{module}Test"]().runTest()
    assert not headless.scene.GetNumberOfNodesByClass("vtkMRMLVolumeNode")
