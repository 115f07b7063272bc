"""The bases of each module's classes. Slicer imports this as it starts, so all else is imported on first use."""

import pkgutil
from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

from mskai import NOTICE


class Module(ScriptedLoadableModule):
    def describe(self, title: str, help_text: str, paper: str, sample: str, make_sample: str) -> None:
        """`make_sample` names a function in `mskai.scene.samples`."""
        self.parent.title = title
        self.parent.categories = [translate("qSlicerAbstractCoreModule", "MSK AI")]
        self.parent.contributors = ["The MSK AI contributors"]
        self.parent.helpText = f"{help_text}<p>{translate('mskai', NOTICE)}</p>"
        self.parent.acknowledgementText = _("The method follows: {paper}").format(paper=paper)
        self._sample, self._make_sample = sample, make_sample
        slicer.app.connect("startupCompleted()", self._offer_sample)

    def _offer_sample(self) -> None:
        import SampleData

        SampleData.SampleDataLogic.registerCustomSampleDataSource(
            category="MSK AI",
            sampleName=self._sample,
            uris=[],
            fileNames=[],
            customDownloader=self._load_sample,
            thumbnailFileName=self.resourcePath(f"Icons/{self.moduleName}.png"),
        )

    def _load_sample(self, source: Any) -> None:
        nodes = pkgutil.resolve_name(f"mskai.scene.samples:{self._make_sample}")(slicer.mrmlScene)
        slicer.util.setSliceViewerLayers(background=nodes[0], fit=True)


class PanelWidget(ScriptedLoadableModuleWidget):
    panel_class: str
    """As "module:name"."""

    def setup(self) -> None:
        super().setup()
        self.panel = pkgutil.resolve_name(self.panel_class)(self.moduleName, self.layout)
        self.logic = self.panel.logic

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.cleanup()


class SelfTest(ScriptedLoadableModuleTest):
    """It leaves the user's scene as it found it, where most self-tests close it."""

    def setUp(self) -> None:
        self._nodes_before = set(slicer.mrmlScene.GetNodes())

    def tearDown(self) -> None:
        for node in set(slicer.mrmlScene.GetNodes()) - self._nodes_before:
            if node.GetScene() and not node.GetSingletonTag():
                slicer.mrmlScene.RemoveNode(node)

    def runTest(self) -> None:  # noqa: N802
        for name in filter(lambda name: name.startswith("test_"), dir(self)):
            type(self)(name).debug()
