import sys
from pathlib import Path

import slicer
from slicer.i18n import tr as _

if (checkout := Path(__file__).parents[1]).joinpath("mskai").is_dir() and str(checkout) not in sys.path:
    sys.path.append(str(checkout))

from mskai.panels.module import Module, PanelWidget, SelfTest
from mskai.scene.bankart_logic import BankartClassifierLogic


class BankartClassifier(Module):
    def __init__(self, parent: slicer.qSlicerScriptedLoadableModule) -> None:
        super().__init__(parent)
        self.describe(
            title=_("Bankart Classifier"),
            help_text=_(
                "Sorts a shoulder MRI study and hangs its three views. With a model that you have trained or "
                "imported, it gives the probability of a Bankart lesion, and shows the slices that drove it."
            ),
            paper="Toward Non-Invasive Diagnosis of Bankart Lesions with Deep Learning",
            sample=_("Simulated shoulder"),
            make_sample="shoulder",
        )


class BankartClassifierWidget(PanelWidget):
    panel_class = "mskai.panels.bankart:BankartPanel"


class BankartClassifierTest(SelfTest):
    def test_a_toy_model_finds_the_lesion_in_a_phantom(self) -> None:
        import tempfile

        import numpy as np

        from mskai.bankart.settings import BankartSettings
        from mskai.phantoms.shoulder import shoulder_study
        from mskai.scene.bankart_logic import add_study

        logic, phantoms = (
            BankartClassifierLogic(),
            [shoulder_study(lesion, 1000, easy=True) for lesion in (True, False)],
        )
        with tempfile.TemporaryDirectory() as model:
            logic.submit("bankart", "mskai.workflows.bankart:train_on_phantoms", {"model": Path(model)}, bool).wait()
            studies = (add_study(series, slicer.mrmlScene) for series, _ in phantoms)
            torn, whole = (logic.summary(logic.classify(study, BankartSettings(model=model))) for study in studies)

        self.assertEqual((torn["above_threshold"], whole["above_threshold"]), (True, False))
        self.assertLess(np.linalg.norm(torn["series"][0]["peaks_lps"][0] - phantoms[0][1]), 10)
