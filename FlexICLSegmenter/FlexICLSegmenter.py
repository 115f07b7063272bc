import sys
from pathlib import Path

import slicer
from slicer.i18n import tr as _

if (checkout := Path(__file__).parents[1]).joinpath("mskai").is_dir() and str(checkout) not in sys.path:
    sys.path.append(str(checkout))

from mskai.panels.module import Module, PanelWidget, SelfTest
from mskai.scene.flexicl_logic import FlexICLSegmenterLogic


class FlexICLSegmenter(Module):
    def __init__(self, parent: slicer.qSlicerScriptedLoadableModule) -> None:
        super().__init__(parent)
        self.describe(
            title=_("FlexICL Segmenter"),
            help_text=_(
                "Masks for a whole ultrasound sweep from a few frames. Choose the sweep, start new masks, draw the "
                "structure on about every twentieth frame, and press Propagate. Your frames are filled and predicted "
                "ones outlined. Correct any frame, and propagate again."
            ),
            paper="FlexICL: A Flexible Visual In-context Learning Framework for Elbow and Wrist Ultrasound "
            "Segmentation",
            sample=_("Simulated sweep"),
            make_sample="sweep",
        )


class FlexICLSegmenterWidget(PanelWidget):
    panel_class = "mskai.panels.flexicl:FlexICLPanel"


class FlexICLSegmenterTest(SelfTest):
    def test_three_annotated_frames_give_masks_on_all(self) -> None:
        from mskai.flexicl.settings import FlexICLSettings
        from mskai.metrics import dice
        from mskai.phantoms.sweep import bone_sweep
        from mskai.scene import samples
        from mskai.scene.frames import frames_of

        sweep, annotations = samples.sweep(slicer.mrmlScene)
        logic = FlexICLSegmenterLogic()
        result = logic.propagate(sweep, annotations, FlexICLSettings(learning_steps=200))

        self.assertEqual(logic.annotated_frames(sweep, result), [10, 30, 50])
        masks, truth = frames_of(sweep).read_masks(result), bone_sweep().labels
        for label, segment in enumerate(masks.segments, start=1):
            self.assertGreater(dice(masks.mask(segment), truth == label), 0.85)
