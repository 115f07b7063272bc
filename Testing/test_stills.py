import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from mskai.errors import InputError
from mskai.io.sweeps import read_sweep
from mskai.phantoms.bone import bone_still
from mskai.stills import Still
from Testing.support.files import on_screen

ECHO = bone_still(fragment=False)[0]


@pytest.mark.parametrize("quality", [None, 90])
def test_the_banner_text_borders_and_calipers_go(quality):
    screen = on_screen(ECHO)
    if quality:
        Image.fromarray(screen).save(saved := io.BytesIO(), "JPEG", quality=quality)
        screen = np.asarray(Image.open(saved))
    still = Still.of(screen)
    assert still.corner[:2] == pytest.approx((120, 70), abs=9 if quality else 1)
    assert still.echo.shape == pytest.approx(ECHO.shape, abs=17 if quality else 2)
    assert np.abs(still.on_saved(still.echo)[70:470, 120:600] - ECHO.astype(int))[55:66, 95:106].max() < 70
    assert not still.has_doppler


def test_doppler_is_noticed_and_a_tint_is_not():
    tinted = Image.fromarray((ECHO[..., None] * np.array([1, 0.8, 0.55])).astype(np.uint8))
    assert not Still.of(np.asarray(tinted)).has_doppler
    coloured = Image.fromarray(ECHO).convert("RGB")
    ImageDraw.Draw(coloured).ellipse((200, 60, 230, 80), fill=(220, 30, 20))
    assert Still.of(np.asarray(coloured)).has_doppler


@pytest.mark.parametrize("picture", [np.zeros_like(ECHO), np.full_like(ECHO, 128), on_screen(np.zeros_like(ECHO))])
def test_a_blank_picture_is_refused(picture):
    with pytest.raises(InputError, match="blank"):
        Still.of(picture)


@pytest.mark.parametrize("mode", ["P", "RGBA", "I;16", "LA"])
def test_other_ways_of_saving_give_the_same_echo(tmp_path, mode):
    picture = Image.fromarray(ECHO.astype(np.uint16) * 257) if mode == "I;16" else Image.fromarray(ECHO).convert(mode)
    picture.save(tmp_path / "Écho.PNG")
    echo = Still.of(read_sweep(tmp_path / "Écho.PNG", keep_colour=True).frames[0]).echo
    assert np.abs(echo - Still.of(ECHO).echo.astype(int)).max() <= (6 if mode == "I;16" else 0)


def test_a_real_scanners_banner_is_left_out(data):
    sweep = read_sweep(data / "ultrasound" / "formats" / "OBXXXX1A_rle_2frame.dcm", keep_colour=True)
    assert Still.of(sweep.frames[0]).box[0].start >= 60
    assert sweep.mm_per_pixel == pytest.approx(0.262, abs=0.001)
