"""STL, OBJ and PLY files, in LPS millimetres. Each says so in its header, which is where Slicer looks."""

from pathlib import Path

import numpy as np
from vtkmodules.vtkIOGeometry import vtkSTLWriter
from vtkmodules.vtkIOPLY import vtkPLYWriter

from mskai.mesh import Mesh


def write_mesh(path: Path, mesh: Mesh, remark: str = "") -> None:
    """The extension chooses the format. `remark` is ASCII, and an STL header has room for 50 characters of it."""
    header = f"MSK AI SPACE=LPS units=mm {remark}".strip()
    if path.suffix == ".obj":
        with path.open("w", encoding="ascii") as file:
            np.savetxt(file, mesh.vertices, "v %.4f %.4f %.4f", header=header)
            np.savetxt(file, mesh.triangles + 1, "f %d %d %d")
        return
    if path.suffix == ".ply":
        writer = vtkPLYWriter()
        writer.AddComment(header)
    else:
        writer = vtkSTLWriter()
        writer.SetHeader(header)
    writer.SetFileTypeToBinary()
    writer.SetFileName(str(path))
    writer.SetInputData(mesh.to_polydata())
    if not writer.Write() or writer.GetErrorCode():
        raise OSError(f"{path.name} could not be written")
