"""Finding one's way between sequences, their browsers and the proxy nodes that show them."""

from collections.abc import Iterable

import slicer

from mskai.scene.results import add_result, nodes_of, scene_of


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


def shown_item(sequence: slicer.vtkMRMLSequenceNode) -> int:
    browser = ensure_browser(sequence)
    shown = browser.GetMasterSequenceNode().GetNthIndexValue(max(browser.GetSelectedItemNumber(), 0))
    return max(sequence.GetItemNumberFromIndexValue(shown, False), 0)


def items_of(node: slicer.vtkMRMLNode) -> list[slicer.vtkMRMLNode]:
    """A sequence's items, or else the node alone."""
    if not node.IsA("vtkMRMLSequenceNode"):
        return [node]
    return [node.GetNthDataNode(number) for number in range(node.GetNumberOfDataNodes())]


def add_in_step(
    items: Iterable[slicer.vtkMRMLNode], name: str, images: slicer.vtkMRMLSequenceNode
) -> tuple[slicer.vtkMRMLSequenceNode, slicer.vtkMRMLNode]:
    """Add a sequence with an item for each of the images, and its proxy node. It joins the scene only when whole."""
    sequence = slicer.vtkMRMLSequenceNode()
    sequence.CopySequenceIndex(images)
    for number, item in enumerate(items):
        sequence.SetDataNodeAtValue(item, images.GetNthIndexValue(number))
    scene, browser = scene_of(images), ensure_browser(images)
    proxy = add_result(sequence.GetDataNodeClassName(), name, browser.GetProxyNode(images))
    sequence.SetName(proxy.GetName())
    scene.AddNode(sequence)
    proxy.CopyContent(sequence.GetNthDataNode(shown_item(images)))
    browser.AddProxyNode(proxy, sequence, False)
    browser.SetSaveChanges(sequence, True)
    return sequence, proxy


def _browsers(node: slicer.vtkMRMLNode) -> list[slicer.vtkMRMLSequenceBrowserNode]:
    return nodes_of(node.GetScene(), "vtkMRMLSequenceBrowserNode")
