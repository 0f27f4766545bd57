import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ocula_models.imaging.decode import decode
from ocula_models.imaging.described import Header
from ocula_models.imaging.header import read_header
from ocula_models.imaging.limits import FileLimits, UnreadableError
from tests.support.files import huge_png
from tests.support.pictures import DATA, PATCHES, drawn, encode, needs_photographs, pixels_of


def read(content, limits=None):
    return decode(io.BytesIO(content), limits or FileLimits())


@pytest.mark.parametrize(
    ("kind", "options"), [("PNG", {}), ("BMP", {}), ("TIFF", {}), ("WEBP", {"lossless": True})]
)
def test_a_lossless_container_changes_no_pixel(kind, options):
    assert np.array_equal(read(encode(PATCHES, kind, **options)).pixels, PATCHES)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_large_picture_is_decoded_small_and_remembers_its_size(kind):
    decoded = read(encode(Image.fromarray(PATCHES).resize((1600, 1200)), kind))
    assert (decoded.pixels.shape, decoded.original_size, decoded.scale) == ((600, 800, 3), (1600, 1200), 2)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_a_turned_picture_comes_upright(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    decoded = read(encode(np.rot90(PATCHES), kind, exif=exif))
    assert decoded.original_size == (128, 96)
    assert np.abs(decoded.pixels.astype(int) - PATCHES)[16::32, 16::32].max() < 12


@needs_photographs
def test_every_exif_orientation_gives_the_same_picture():
    first, *others = (read(path.read_bytes()) for path in sorted((DATA / "formats/exif").glob("*.jpg")))
    for other in others:
        assert other.original_size == first.original_size
        assert np.abs(other.pixels.astype(int) - first.pixels).mean() < 5


@pytest.mark.parametrize("shift", [4, 8])
def test_deep_grey_is_not_clipped(shift):
    grey = PATCHES[..., 0]
    assert np.array_equal(read(encode(grey.astype(np.uint16) << shift)).pixels[..., 1], grey)


def test_a_cameras_embedded_preview_is_ignored():
    content = encode(PATCHES, "MPO", save_all=True, append_images=[Image.new("RGB", (16, 12))])
    assert read_header(io.BytesIO(content), FileLimits()) == Header("image/jpeg")
    assert read(content).original_size == (128, 96)


@pytest.mark.parametrize(("mode", "options"), [("L", {}), ("CMYK", {}), ("RGB", {"progressive": True})])
def test_every_kind_of_jpeg_decodes_even_with_stray_bytes(mode, options):
    content = encode(Image.fromarray(PATCHES).convert(mode), "JPEG", **options)
    padded = content[:-2] + bytes(20) + content[-2:]
    assert np.abs(read(padded).pixels.astype(int) - pixels_of(content))[16::32, 16::32].max() < 4


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"%PDF-1.7 a letter", "not a JPEG"),
        (lambda: drawn("healthy")[0][:20_000], "cut short"),
        (lambda: encode(pixels_of(drawn("healthy")[0]))[:50_000], "cut short"),
        (lambda: drawn("healthy")[0][:20_000] + b"\xff\xd9", "cut short"),
        (lambda: drawn("healthy")[0][:20_000] + drawn("healthy")[0][30_000:], "damaged"),
        (huge_png, "210 megapixels"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(make, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(make())


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    st.sampled_from(["JPEG", "PNG", "BMP", "TIFF", "WEBP"]),
    st.lists(st.tuples(st.integers(0, 199), st.integers(0, 255)), max_size=4),
)
def test_a_damaged_file_is_decoded_or_refused_and_never_crashes(kind, damage):
    content = bytearray(encode(PATCHES, kind))
    for place, value in damage:
        content[place] = value
    try:
        pixels = read(bytes(content), FileLimits(max_megapixels=1)).pixels
    except UnreadableError:
        return
    assert (pixels.dtype, pixels.shape[2]) == (np.uint8, 3)
