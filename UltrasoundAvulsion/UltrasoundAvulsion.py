import sys
from pathlib import Path

import slicer
from slicer.i18n import tr as _

if (checkout := Path(__file__).parents[1]).joinpath("mskai").is_dir() and str(checkout) not in sys.path:
    sys.path.append(str(checkout))

from mskai.panels.module import Module, PanelWidget, SelfTest
from mskai.scene.avulsion_logic import UltrasoundAvulsionLogic


class UltrasoundAvulsion(Module):
    def __init__(self, parent: slicer.qSlicerScriptedLoadableModule) -> None:
        super().__init__(parent)
        self.describe(
            title=_("Ultrasound Avulsion"),
            help_text=_(
                "Marks breaks in the bone contour in an ultrasound still or sweep. The bundled model knows only "
                "leg bones, so it marks regions to review. For a verdict, train and calibrate a model on your own"
                " normal scans."
            ),
            paper="Detection of Medial Epicondyle Avulsion in Elbow Ultrasound Images via Bone Structure "
            "Reconstruction",
            sample=_("Simulated bone"),
            make_sample="bone",
        )


class UltrasoundAvulsionWidget(PanelWidget):
    panel_class = "mskai.panels.avulsion:AvulsionPanel"


class UltrasoundAvulsionTest(SelfTest):
    def test_the_fragment_is_marked_without_a_verdict(self) -> None:
        from mskai.phantoms.bone import bone_still
        from mskai.scene import samples
        from mskai.scene.frames import frames_of

        logic, (sweep,) = UltrasoundAvulsionLogic(), samples.bone(slicer.mrmlScene)
        regions = logic.examine(sweep)

        summary, marked = logic.summary(regions), frames_of(sweep).read_masks(regions).layers[0]
        self.assertEqual((summary["worst_frame"], summary["verdict"]), (7, None))
        self.assertGreater(marked[7][bone_still(fragment=True, seed=7)[1]].mean(), 0.5)
        self.assertLess(marked.mean(), 0.01)
