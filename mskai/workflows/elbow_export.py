"""The files of the bones' models, for the command line and for Slicer."""

from dataclasses import dataclass
from pathlib import Path

from mskai.elbow.result import Reconstruction
from mskai.io.markups import write_markup
from mskai.io.meshes import write_mesh

FORMATS = ("stl", "obj", "ply")


@dataclass(frozen=True, kw_only=True)
class Export:
    formats: tuple[str, ...] = ("stl",)
    fragments: bool = False
    """Also a file for each piece of a bone that has several, numbered from the largest."""
    confirmed_side: str = ""


def write_models(folder: Path, result: Reconstruction, export: Export) -> None:
    for model in result.models:
        meshes = {model.bone.key: model.mesh}
        if export.fragments and len(model.fragments) > 1:
            meshes |= {f"{model.bone.key}-{number}": mesh for number, mesh in enumerate(model.fragments, start=1)}
        for name, mesh in meshes.items():
            for suffix in export.formats:
                write_mesh(folder / f"{name}.{suffix}", mesh, f"bone={model.bone.key} side={result.side}")
    if result.flexion:
        write_markup(folder / "flexion.mrk.json", "Angle", result.flexion.points)
