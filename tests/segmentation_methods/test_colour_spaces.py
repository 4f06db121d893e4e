import numpy as np
import pytest
from skimage import color

from roomtrack.segmentation.colour_space import ColourSpace

RGB = np.random.default_rng(0).integers(0, 256, (60, 70, 3), np.uint8)
RGB[0, :64] = np.arange(0, 256, 4)[:, None]
ROUNDING = 0.52


def convert(name, rgb=RGB, **options):
    return np.moveaxis(ColourSpace(name, **options).planes(rgb[..., ::-1]), 0, 2).astype(float)


def as_levels(lab):
    return (lab * (2.55, 1, 1) + (0, 128, 128)).clip(0, 255)


def test_lab_matches_scikit_image():
    assert convert("lab") == pytest.approx(as_levels(color.rgb2lab(RGB)), abs=ROUNDING)


def test_lab_takes_a_white_point():
    warm = np.array([[[240, 210, 160]]], np.uint8)
    white, daylight = color.rgb2xyz(warm), color.rgb2xyz(np.ones((1, 1, 3)))
    expected = color.xyz2lab(color.rgb2xyz(RGB) * daylight * white[..., 1] / white)
    assert convert("lab", white_rgb=(240, 210, 160)) == pytest.approx(as_levels(expected), abs=ROUNDING)
    assert convert("lab", warm, white_rgb=(240, 210, 160))[0, 0, 1:].tolist() == [128, 128]


def test_ycbcr_matches_scikit_image():
    assert convert("ycbcr") == pytest.approx(color.rgb2ycbcr(RGB), abs=ROUNDING)


def test_hsv_matches_scikit_image():
    error = convert("hsv") - color.rgb2hsv(RGB)[..., [2, 0, 1]] * (255, 256, 255)
    assert np.abs((error + 128) % 256 - 128).max() < ROUNDING


def test_rg_is_each_share_of_the_sum_and_black_is_neutral():
    assert convert("rg")[1:, :, 1:] == pytest.approx(
        255.0 * RGB[1:, :, :2] / RGB[1:].sum(2, keepdims=True), abs=ROUNDING
    )
    assert convert("rg")[0, 0].tolist() == [0, 85, 85]


def test_sample_pixels_lose_their_lightness():
    assert np.array_equal(ColourSpace("lab").points(RGB[3, :, ::-1]), convert("lab")[3, :, 1:])
