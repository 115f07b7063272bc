import sys
from pathlib import Path

import slicer
from slicer.i18n import tr as _

if (checkout := Path(__file__).parents[1]).joinpath("mskai").is_dir() and str(checkout) not in sys.path:
    sys.path.append(str(checkout))

from mskai.panels.module import Module, PanelWidget, SelfTest
from mskai.scene.strain_logic import MuscleStrainDetectorLogic


class MuscleStrainDetector(Module):
    def __init__(self, parent: slicer.qSlicerScriptedLoadableModule) -> None:
        super().__init__(parent)
        self.describe(
            title=_("Muscle Strain Detector"),
            help_text=_(
                "Compares an ultrasound picture of a muscle with the same view of the other side, and marks what "
                "only one side has. Choose both pictures, or one split screen, and press Compare. The bundled "
                "model has seen only simulated tears, so it marks asymmetries for you to review. "
                "Finding nothing with it does not rule out a strain."
            ),
            paper="MS-Detector: A Hierarchical Deep Learning Method to Detect Muscle Strain Using Bilateral "
            "Symmetric Ultrasound Images of the Body",
            sample=_("Simulated muscle"),
            make_sample="muscle",
        )


class MuscleStrainDetectorWidget(PanelWidget):
    panel_class = "mskai.panels.strain:StrainPanel"


class MuscleStrainDetectorTest(SelfTest):
    def test_the_tear_is_marked_on_its_side(self) -> None:
        from mskai.boxes import overlaps
        from mskai.phantoms.muscle import muscle_pair
        from mskai.scene import samples
        from mskai.scene.pictures import Pictures

        logic, (left, right) = MuscleStrainDetectorLogic(), samples.muscle(slicer.mrmlScene)
        findings = logic.compare(left, right)

        self.assertEqual([finding["side"] for finding in logic.summary(findings)["findings"]], ["right"])
        self.assertGreater(overlaps(Pictures(right).box_of(logic.rois(findings, 0)[0]), muscle_pair()[2]).item(), 0.5)
        self.assertTrue(findings.GetCellText(0, 1).endswith(" mm"))
