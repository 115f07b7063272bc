"""The self-tests and the panels in the desktop application, which SLICER_EXECUTABLE names."""

import pytest

from Testing.support.desktop import EXECUTABLE, MODULES, ROOT, in_slicer, scenario

pytestmark = pytest.mark.skipif(not EXECUTABLE, reason="set SLICER_EXECUTABLE to test in the desktop application")


@pytest.mark.parametrize("module", MODULES, ids="{}Test".format)
def test_self_test_in_slicer(module):
    printed = in_slicer(f"import slicer.testing; slicer.testing.runUnitTest([{str(ROOT / module)!r}], {module!r})")
    assert "\nOK" in printed


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "Testing" / "desktop").glob("*_scenario.py")))
def test_panels(name, tmp_path):
    assert "The scenario passed" in scenario(name, MSKAI_HOME=tmp_path / "Données", MSKAI_SCRATCH=tmp_path)
