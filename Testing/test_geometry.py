"""Properties that hold for any geometry, tried on seeded random ones."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mskai.geometry import Geometry, Volume, pasted, swap_lps_ras
from mskai.io.ct import read_ct
from mskai.io.itk_files import write_volume
from mskai.io.seg_nrrd import read_segmentation, write_segmentation
from mskai.segmentation import Segmentation, numbered_segments
from Testing.support.files import slices_of, write_dicom


@pytest.fixture(params=range(12))
def volume(request):
    random = np.random.default_rng(request.param)
    steps = Rotation.random(rng=random).as_matrix() * (random.uniform(0.3, 3, 3) * random.choice([-1, 1], 3))[:, None]
    return Volume(random.integers(0, 4, random.integers(8, 14, 3), np.int16), Geometry(steps, random.normal(0, 100, 3)))


def assert_same_in_space(found, volume):
    indices = volume.geometry.to_index(found.geometry.to_patient(np.argwhere(np.ones_like(found.voxels))))
    assert np.abs(indices - indices.round()).max() < 0.01
    assert np.array_equal(volume.voxels[*indices.round().astype(int).T], found.voxels.ravel())


def test_reordering_and_cropping_move_no_voxel(volume):
    ordered = volume.oriented_like(Geometry())
    assert_same_in_space(ordered, volume)
    assert_same_in_space(ordered.cropped((slice(1, None, 2), slice(2, 7), slice(None))), volume)
    assert np.array_equal(pasted(ordered, volume).voxels, volume.voxels)


def test_the_scene_and_the_files_agree(volume):
    geometry = volume.geometry
    assert (geometry.ijk_to_ras @ [3, 2, 1, 1])[:3] == pytest.approx(swap_lps_ras(geometry.to_patient([1, 2, 3])))
    assert Geometry.from_ras(geometry.ijk_to_ras).matches(geometry)


def test_every_reader_puts_every_voxel_back(volume, tmp_path):
    paths = [write_volume(tmp_path / f"scan{suffix}", volume) for suffix in (".nrrd", ".nii.gz", ".mha")]
    for path in [*paths, write_dicom(tmp_path / "disc", slices_of(volume))]:
        assert_same_in_space(read_ct(path).volume, volume)
    write_segmentation(
        tmp_path / "a.seg.nrrd", Segmentation(volume.voxels[None], numbered_segments([1, 2, 3]), volume.geometry)
    )
    read = read_segmentation(tmp_path / "a.seg.nrrd")
    assert_same_in_space(Volume(read.layers[0], read.geometry), volume)
