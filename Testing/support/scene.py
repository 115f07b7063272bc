"""A scene on slicer-core, which is Slicer's real MRML library without the application."""

import slicer


class HeadlessScene:
    """The scene, with the module logics that register node types and keep proxy nodes up to date."""

    def __init__(self, home):
        self.scene = slicer.vtkMRMLScene()
        self.downloads = slicer.vtkMRMLRemoteIOLogic()  # bundles are unpacked in its cache
        self.downloads.GetCacheManager().SetRemoteCacheDirectory(str(home))
        self.downloads.SetMRMLScene(self.scene)
        self.downloads.AddDataIOToScene()
        self.application = slicer.vtkSlicerApplicationLogic()
        self.application.SetHomeDirectory(str(home))
        self.application.SetMRMLScene(self.scene)
        self.logics = {
            "Colors": slicer.vtkSlicerColorLogic(),
            "Volumes": slicer.vtkSlicerVolumesLogic(),
            "Markups": slicer.vtkSlicerMarkupsLogic(),
            "Segmentations": slicer.vtkSlicerSegmentationsModuleLogic(),
            "Sequences": slicer.vtkSlicerSequencesLogic(),
        }
        for name, logic in self.logics.items():
            logic.SetMRMLApplicationLogic(self.application)
            self.application.SetModuleLogic(name, logic)
            logic.SetMRMLScene(self.scene)

    def reopen(self, bundle):
        """Save the scene, close it and load it again."""
        assert self.scene.WriteToMRB(str(bundle))
        self.scene.Clear(0)
        assert self.scene.ReadFromMRB(str(bundle))
