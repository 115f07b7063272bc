import numpy as np
import pytest
import trimesh

from mskai.geometry import Geometry
from mskai.io.meshes import write_mesh
from mskai.surfaces import surface_of

GRID = Geometry.axial((0.8, 0.5, 0.5), origin=(10, 20, 30))


def ball(centre=(20, 30, 30), radius_mm=10):
    offsets = (np.moveaxis(np.indices((40, 60, 60)), 0, -1) - centre) * GRID.spacing
    return np.linalg.norm(offsets, axis=-1) < radius_mm


@pytest.mark.parametrize("suffix", [".stl", ".obj", ".ply"])
def test_files_are_watertight_in_place_and_not_shrunk(tmp_path, suffix):
    path = tmp_path / f"ball{suffix}"
    write_mesh(path, surface_of(ball(), GRID))
    mesh = trimesh.load_mesh(path)
    assert mesh.is_volume
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * 1000, rel=0.01)
    assert mesh.center_mass == pytest.approx((25, 35, 46), abs=0.05)
    assert b"SPACE=LPS" in path.read_bytes()[:200]


def test_the_cap_where_the_scan_ends_is_flat():
    mesh = surface_of(ball(centre=(0, 30, 30)), GRID)
    assert trimesh.Trimesh(mesh.vertices, mesh.triangles).is_volume
    assert mesh.vertices[:, 2].min() == pytest.approx(30 - 0.4)
    assert np.isclose(mesh.vertices[:, 2], 30 - 0.4).sum() > 1000


def test_a_mirrored_grid_still_gives_outward_faces():
    assert surface_of(ball(), Geometry(GRID.steps * [[-1], [1], [1]])).volume_mm3 > 0


def test_a_ragged_mask_is_still_watertight(tmp_path):
    mask = ball() & (np.random.default_rng(0).random((40, 60, 60)) < 0.7)
    write_mesh(tmp_path / "ragged.stl", surface_of(mask, GRID))
    assert trimesh.load_mesh(tmp_path / "ragged.stl").is_watertight
