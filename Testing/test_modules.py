"""The modules' self-tests on slicer-core, and with SLICER_EXECUTABLE set, in the desktop application too."""

import runpy

import pytest

from Testing.support.desktop import EXECUTABLE, MODULES, ROOT, in_slicer, scenario
from Testing.support.stand_in import stand_in_for_the_application

each_module = pytest.mark.parametrize("module", MODULES, ids="{}Test".format)
needs_slicer = pytest.mark.skipif(not EXECUTABLE, reason="set SLICER_EXECUTABLE to test in the desktop application")


@each_module
def test_self_test(module, headless, monkeypatch):
    stand_in_for_the_application(monkeypatch, headless.scene)
    runpy.run_path(str(ROOT / module / f"{module}.py"))[f"{module}Test"]().runTest()
    assert not headless.scene.GetNumberOfNodesByClass("vtkMRMLVolumeNode")


@needs_slicer
@each_module
def test_self_test_in_slicer(module):
    printed = in_slicer(f"import slicer.testing; slicer.testing.runUnitTest([{str(ROOT / module)!r}], {module!r})")
    assert "\nOK" in printed


@needs_slicer
@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "Testing" / "desktop").glob("*_scenario.py")))
def test_panels(name, tmp_path):
    assert "The scenario passed" in scenario(name, MSKAI_HOME=tmp_path / "Données", MSKAI_SCRATCH=tmp_path)
