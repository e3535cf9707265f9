"""Seeded pictures, and what Pillow makes of them."""

import io
import os

import numpy as np
from PIL import ExifTags, Image

IS_EMULATED = bool(os.environ.get("GPUJPEG_TEST_EMULATOR"))
IS_THOROUGH = "GPUJPEG_TEST_THOROUGH" in os.environ


def pixels(width, height, seed=0):
    """Slopes, with enough noise that every rounding shows."""
    y, x = np.mgrid[:height, :width]
    slopes = np.dstack([3 * x, 5 * y, 2 * (x + y)])
    return (slopes + np.random.default_rng(seed).integers(0, 90, slopes.shape)).astype(np.uint8)


def saved(array, kind="JPEG", mode=None, **options):
    file = io.BytesIO()
    Image.fromarray(array).convert(mode).save(file, kind, **options)
    return file.getvalue()


def photo(width, height, seed=0, orientation=None, endian=">", **options):
    if orientation is not None:
        exif = Image.Exif()
        exif.endian = endian
        exif[ExifTags.Base.Make] = "A camera"
        exif[ExifTags.Base.Orientation] = orientation
        options["exif"] = exif.tobytes()
    return saved(pixels(width, height, seed), **options)


def opened(jpeg):
    return Image.open(io.BytesIO(jpeg))


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), np.atleast_3d(expected), strict=True)
