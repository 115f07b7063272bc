"""Adding a result to the scene beside the input that it came from."""

import json
from collections.abc import Callable
from typing import Any

import slicer

from mskai.errors import Cancelled

RECORD_VERSION = 1
SOURCE = "MSKAI.source"


def scene_of(source: slicer.vtkMRMLNode) -> slicer.vtkMRMLScene:
    """The input's scene. If the input was deleted or its scene closed in mid-run, the result has no place."""
    scene = source.GetScene()
    if scene is None or not scene.IsNodePresent(source):
        raise Cancelled
    return scene


def add_result(class_name: str, name: str, source: slicer.vtkMRMLNode, follows: bool = True) -> slicer.vtkMRMLNode:
    """A new node that is filed under `source`, and `follows` its transform."""
    scene = scene_of(source)
    node = scene.AddNewNodeByClass(class_name, scene.GenerateUniqueName(name))
    if follows and all(one.IsA("vtkMRMLTransformableNode") for one in (node, source)):
        node.SetAndObserveTransformNodeID(source.GetTransformNodeID())
    node.SetNodeReferenceID(SOURCE, source.GetID())
    if node.IsA("vtkMRMLDisplayableNode"):
        node.CreateDefaultDisplayNodes()
    hierarchy = scene.GetSubjectHierarchyNode()
    parent = hierarchy.GetItemByDataNode(source) or hierarchy.CreateItem(hierarchy.GetSceneItemID(), source)
    item = hierarchy.GetItemByDataNode(node) or hierarchy.CreateItem(parent, node)
    hierarchy.SetItemParent(item, parent)
    return node


def nodes_of(scene: slicer.vtkMRMLScene, class_name: str) -> list[slicer.vtkMRMLNode]:
    return [scene.GetNthNodeByClass(number, class_name) for number in range(scene.GetNumberOfNodesByClass(class_name))]


def latest_result(
    source: slicer.vtkMRMLNode | None, class_name: str, suits: Callable[[slicer.vtkMRMLNode], object] = bool
) -> slicer.vtkMRMLNode | None:
    nodes = nodes_of(source.GetScene(), class_name) if source else []
    return next((node for node in reversed(nodes) if node.GetNodeReference(SOURCE) is source and suits(node)), None)


def referenced(node: slicer.vtkMRMLNode, role: str) -> list[slicer.vtkMRMLNode]:
    nodes = (node.GetNthNodeReference(role, number) for number in range(node.GetNumberOfNodeReferences(role)))
    return list(filter(None, nodes))


def store_record(node: slicer.vtkMRMLNode, name: str, record: dict[str, Any]) -> None:
    """Keep facts about a node with it, so that they are saved with the scene."""
    node.SetAttribute(f"MSKAI.{name}", json.dumps({"format_version": RECORD_VERSION} | record))


def stored_record(node: slicer.vtkMRMLNode | None, name: str) -> dict[str, Any]:
    return json.loads((node and node.GetAttribute(f"MSKAI.{name}")) or "{}")
