import numpy as np
import pytest
from PIL import Image, ImageFilter

from mskai.errors import InputError
from mskai.io.mask_pictures import read_mask_pictures
from mskai.metrics import dice


@pytest.fixture
def read(sweep_phantom, tmp_path):
    """Save a picture as the mask of frame 4, and return the labels that are read back."""

    def save_and_read(picture, suffix=".png"):
        picture.save(tmp_path / f"mask_004{suffix}")
        masks, frames = read_mask_pictures(tmp_path, sweep_phantom.sweep)
        assert frames == [4]
        return masks.layers[0, 4]

    return save_and_read


@pytest.fixture
def labels(sweep_phantom):
    return sweep_phantom.labels[4]


@pytest.mark.parametrize("values", [(0, 1, 2), (0, 128, 255), (0, 255, 255)])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P"])
def test_grey_values_are_the_labels(read, labels, values, mode):
    painted = np.array(values, np.uint8)[labels]
    assert np.array_equal(read(Image.fromarray(painted).convert(mode)), painted)


@pytest.mark.parametrize(
    "colours",
    [[(0, 0, 0), (0, 255, 0), (255, 0, 0)], [(255, 255, 255, 0), (0, 255, 0, 255), (255, 0, 0, 255)]],
    ids=["on black", "on transparent"],
)
def test_each_colour_is_a_label(read, labels, colours):
    assert np.array_equal(read(Image.fromarray(np.array(colours, np.uint8)[labels])), labels)


def test_jpeg_noise_makes_no_labels(read, labels):
    found = read(Image.fromarray((labels > 0) * np.uint8(255)), ".jpg")
    assert np.array_equal(found, (labels > 0) * 255)


def test_a_soft_brush_makes_one_label(read, labels):
    found = read(Image.fromarray((labels > 0) * np.uint8(255)).filter(ImageFilter.GaussianBlur(0.8)))
    assert np.unique(found).tolist() == [0, 255]
    assert dice(found > 0, labels > 0) > 0.99


def test_a_frame_given_as_its_own_mask_is_refused(read, sweep_phantom):
    with pytest.raises(InputError, match="different values"):
        read(Image.fromarray(sweep_phantom.sweep.frames[4]))


def test_an_empty_picture_is_an_annotation(read, labels):
    assert not read(Image.fromarray(labels * 0)).any()
