"""A panel's choices, kept in the scene so that they are saved and closed with it."""

import json
from typing import Any, TypeVar

import slicer

from mskai.settings import Settings

MethodSettings = TypeVar("MethodSettings", bound=Settings)


class PanelState:
    def __init__(self, module: str, scene: slicer.vtkMRMLScene) -> None:
        self._module, self._scene = module, scene

    def node(self, role: str) -> slicer.vtkMRMLNode | None:
        return self.parameters.GetNodeReference(role)

    def set_node(self, role: str, node: slicer.vtkMRMLNode | None) -> None:
        self.parameters.SetNodeReferenceID(role, node.GetID() if node else None)

    def value(self, name: str, default: Any = "") -> Any:
        return json.loads(text) if (text := self.parameters.GetParameter(name)) else default

    def set_value(self, name: str, value: Any) -> None:
        self.parameters.SetParameter(name, json.dumps(value))

    def settings(self, kind: type[MethodSettings]) -> MethodSettings:
        return kind(**{name: self.setting(kind, name) for name, _ in kind.declarations()})

    def setting(self, kind: type[Settings], name: str) -> Any:
        return self.value(f"{kind.__name__}.{name}", getattr(kind, name))

    def choose(self, kind: type[Settings], name: str, value: Any) -> None:
        self.set_value(f"{kind.__name__}.{name}", value)

    @property
    def parameters(self) -> slicer.vtkMRMLScriptedModuleNode:
        node = singleton(self._scene, "vtkMRMLScriptedModuleNode", self._module)
        node.SetAttribute("ModuleName", self._module)
        return node


def singleton(scene: slicer.vtkMRMLScene, class_name: str, tag: str) -> slicer.vtkMRMLNode:
    """The scene's one node of this class and tag, which is added if need be."""
    if (node := scene.GetSingletonNode(tag, class_name)) is None:
        node = getattr(slicer, class_name)()
        node.SetSingletonTag(tag)
        scene.AddNode(node)
    return node
