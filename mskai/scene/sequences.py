"""Finding one's way between sequences, their browsers and the proxy nodes that show them."""

import slicer

from mskai.scene.results import nodes_of


def holder_of(node: slicer.vtkMRMLNode) -> slicer.vtkMRMLNode:
    """The sequence that a proxy node shows, or else the node itself."""
    return next(filter(None, (browser.GetSequenceNode(node) for browser in _browsers(node))), node)


def proxy_of(node: slicer.vtkMRMLNode) -> slicer.vtkMRMLNode | None:
    """The node that shows a sequence, if it has one, or else the node itself."""
    if not node.IsA("vtkMRMLSequenceNode"):
        return node
    browser = browser_of(node)
    return browser and browser.GetProxyNode(node)


def browser_of(sequence: slicer.vtkMRMLSequenceNode) -> slicer.vtkMRMLSequenceBrowserNode | None:
    return next((one for one in _browsers(sequence) if one.IsSynchronizedSequenceNode(sequence, True)), None)


def ensure_browser(sequence: slicer.vtkMRMLSequenceNode) -> slicer.vtkMRMLSequenceBrowserNode:
    """The sequence's browser, with a proxy node. What is lacking is added."""
    browser = browser_of(sequence)
    if browser is None:
        browser = sequence.GetScene().AddNewNodeByClass("vtkMRMLSequenceBrowserNode", f"{sequence.GetName()} browser")
        browser.SetAndObserveMasterSequenceNodeID(sequence.GetID())
        browser.SetSelectedItemNumber(0)
    if browser.GetProxyNode(sequence) is None:
        browser.AddProxyNode(sequence.GetNthDataNode(0), sequence, True)
    return browser


def _browsers(node: slicer.vtkMRMLNode) -> list[slicer.vtkMRMLSequenceBrowserNode]:
    return nodes_of(node.GetScene(), "vtkMRMLSequenceBrowserNode")
