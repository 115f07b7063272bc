import sys
from pathlib import Path

import slicer
from slicer.i18n import tr as _

if (checkout := Path(__file__).parents[1]).joinpath("mskai").is_dir() and str(checkout) not in sys.path:
    sys.path.append(str(checkout))

from mskai.panels.module import Module, PanelWidget, SelfTest
from mskai.scene.elbow_logic import ElbowCTReconstructionLogic


class ElbowCTReconstruction(Module):
    def __init__(self, parent: slicer.qSlicerScriptedLoadableModule) -> None:
        super().__init__(parent)
        self.describe(
            title=_("Elbow CT Reconstruction"),
            help_text=_(
                "The humerus, the ulna and the radius from an elbow CT, as a segmentation and as models to print. "
                "Choose the CT, press Reconstruct, check the outlines on the slices, and export."
            ),
            paper="An Automatic Method for Elbow Joint Recognition, Segmentation and Reconstruction",
            sample=_("Simulated elbow"),
            make_sample="elbow",
        )


class ElbowCTReconstructionWidget(PanelWidget):
    panel_class = "mskai.panels.elbow:ElbowPanel"


class ElbowCTReconstructionTest(SelfTest):
    def test_a_ct_gives_three_bones_and_their_side(self) -> None:
        from mskai.elbow.bones import LONG_BONES
        from mskai.geometry import pasted
        from mskai.metrics import iou
        from mskai.phantoms.elbow import ElbowPhantom
        from mskai.scene.samples import add_volume

        ct, truth = ElbowPhantom(side="left", spacing=(0.9, 0.7, 0.7)).scan()
        logic = ElbowCTReconstructionLogic()
        bones = logic.reconstruct(add_volume(slicer.mrmlScene, ct, "Simulated elbow"))

        self.assertEqual(logic.summary(bones)["side"], "left")
        self.assertEqual(len(logic.derived_nodes(bones)), 4)
        labels = pasted(logic.labels(bones), ct)
        for bone in LONG_BONES:
            self.assertGreater(iou(labels.voxels == bone, truth == bone) if labels else 0, 0.95)
