"""DICOM, HEIC, deep colour and archives."""

import io
import struct
import zipfile
from datetime import UTC, date, datetime

import cv2
import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate, get_frame

from ocula_models.imaging.archives import members
from ocula_models.imaging.decode import decode
from ocula_models.imaging.described import NamedPatient, camera_time
from ocula_models.imaging.header import read_header
from ocula_models.imaging.limits import FileLimits, UnreadableError
from tests.support.files import dicom, dicom_dataset, dicom_of_jpeg, saved, taken_at, zipped
from tests.support.pictures import DATA, PATCHES, case_of, drawn, encode, needs_photographs, pixels_of, real

LIMITS = FileLimits()
DEEP = PATCHES.astype(np.uint16)
LOSSLESS = (
    uid.ImplicitVRLittleEndian,
    uid.DeflatedExplicitVRLittleEndian,
    uid.RLELossless,
    uid.JPEGLSLossless,
    uid.JPEG2000Lossless,
)


def read(content, frame=None, limits=LIMITS):
    return decode(io.BytesIO(content), limits, frame).pixels


def header(content, limits=LIMITS):
    return read_header(io.BytesIO(content), limits)


def in_formats(name):
    return (DATA / "formats" / name).read_bytes()


@pytest.mark.parametrize("syntax", LOSSLESS, ids=lambda each: each.keyword)
@pytest.mark.parametrize(("bits", "shift"), [(8, 0), (12, 4), (16, 4), (16, 8)])
def test_lossless_dicom_of_any_depth_changes_no_pixel(syntax, bits, shift):
    assert np.array_equal(read(dicom(DEEP << shift if shift else PATCHES, bits=bits, syntax=syntax)), PATCHES)


@pytest.mark.parametrize("extension", [".png", ".tiff"])
@pytest.mark.parametrize("shift", [2, 4, 6, 8])
def test_deep_colour_is_the_eight_bit_picture(extension, shift):
    assert np.array_equal(read(cv2.imencode(extension, DEEP[..., ::-1] << shift)[1].tobytes()), PATCHES)


def test_burnt_in_white_does_not_darken_twelve_bits():
    marked = DEEP << 4
    marked[0, 0] = 0xFFFF
    assert np.array_equal(read(cv2.imencode(".png", marked[..., ::-1])[1].tobytes())[1:], PATCHES[1:])


def test_a_tiff_that_would_be_misread_is_refused():
    with pytest.raises(UnreadableError, match="floating point"):
        read(encode(PATCHES[..., 0].astype(np.float32) / 255, "TIFF"))


def test_planar_dicom_is_no_mosaic():
    dataset = dicom_dataset(PATCHES, PlanarConfiguration=1, PixelData=PATCHES.transpose(2, 0, 1).tobytes())
    assert np.array_equal(read(saved(dataset)), PATCHES)


def test_grey_dicom_is_the_same_whichever_end_is_white():
    grey = PATCHES[..., 0]
    for content in (dicom(grey, "MONOCHROME2"), dicom(255 - grey, "MONOCHROME1")):
        assert np.array_equal(read(content)[..., 1], grey)


def test_a_palette_gives_its_colours():
    tags = {}
    for colour, values in zip(("Red", "Green", "Blue"), PATCHES[::32, ::32].reshape(12, 3).T, strict=True):
        tags[f"{colour}PaletteColorLookupTableDescriptor"] = [12, 0, 16]
        tags[f"{colour}PaletteColorLookupTableData"] = (values.astype("<u2") << 8).tobytes()
    indices = np.kron(np.arange(12, dtype=np.uint8).reshape(3, 4), np.ones((32, 32), np.uint8))
    assert np.array_equal(read(dicom(indices, "PALETTE COLOR", **tags)), PATCHES)


def test_a_jpeg_is_the_same_picture_inside_dicom_and_just_as_strictly_read():
    jpeg = drawn("healthy")[0]
    content = dicom_of_jpeg(jpeg)
    assert np.array_equal(read(content), read(jpeg))
    for tagged in (content, content.replace(b"YBR_FULL_422", b"RGB         ")):
        with pytest.raises(UnreadableError, match="damaged"):
            read(tagged[:20_000] + b"\xff\xd9" + tagged[20_002:])


def test_transparency_is_black_surround_and_an_opaque_alpha_changes_nothing():
    alpha = np.full(PATCHES.shape[:2], 255, np.uint8)
    alpha[:32] = 0
    assert np.array_equal(read(encode(np.dstack([PATCHES, alpha]))), PATCHES * (alpha[..., None] // 255))


@pytest.mark.parametrize("kind", ["DICOM", "TIFF"])
def test_each_frame_is_a_picture_of_its_own(kind):
    pages = {"save_all": True, "append_images": [Image.fromarray(255 - PATCHES)]}
    content = dicom(np.stack([PATCHES, 255 - PATCHES])) if kind == "DICOM" else encode(PATCHES, kind, **pages)
    assert [frame.index for frame in header(content).frames] == [0, 1]
    assert np.array_equal(read(content, 1), 255 - PATCHES)
    with pytest.raises(UnreadableError, match="limit of 1 pictures"):
        header(content, FileLimits(max_frames=1))


@needs_photographs
def test_a_red_patch_stays_red_in_every_colour_layout():
    bars = read(in_formats("dicom/SC_rgb.dcm"))[5::10, 50].astype(int)
    assert bars[0].tolist() == [255, 0, 0]
    for path in (DATA / "formats/dicom").glob("SC_[ry]*.dcm"):
        if "small_odd" not in path.name:
            assert np.abs(read(path.read_bytes())[5::10, 50] - bars).max() < 12, path.name
    assert np.array_equal(read(in_formats("dicom/color-pl.dcm")), read(in_formats("dicom/color-px.dcm")))
    assert read(in_formats("dicom/JLSL_RGB_ILV0.dcm")).shape == (256, 256, 3)
    assert read(in_formats("dicom/SC_rgb_small_odd.dcm"))[0, 0].tolist() == [166, 141, 52]
    assert read(in_formats("dicom/SC_jpeg_no_color_transform.dcm")).mean(axis=(0, 1)).min() > 235


@needs_photographs
def test_a_portrait_heic_is_upright_once():
    decoded = decode(io.BytesIO(content := in_formats("heic/iphone_13_pro_max.HEIC")), LIMITS)
    tablecloth = decoded.pixels[-150:, 300:600].mean(axis=(0, 1))  # it is blue, and at the bottom
    assert (decoded.original_size, tablecloth.argmax()) == ((3024, 4032), 2)
    assert header(content).captured_at == datetime(2022, 2, 16, 11, 55, 41, tzinfo=UTC)
    for name, size in (("HMD_Nokia_8.3_5G_hdr.heif", (4608, 3456)), ("samplefilehub.heif", (640, 426))):
        assert decode(io.BytesIO(in_formats(f"heic/{name}")), LIMITS).original_size == size


@needs_photographs
@pytest.mark.parametrize(
    "name", ["SC_rgb_jpeg_gdcm.dcm", "SC_rgb_gdcm_KY.dcm", "SC_rgb_rle.dcm", "SC_rgb_dcmtk_+eb+cr.dcm"]
)
def test_damaged_compressed_dicom_is_rejected_and_ends_no_process(name):
    dataset = pydicom.dcmread(DATA / "formats/dicom" / name)
    frame = get_frame(dataset.PixelData, 0, number_of_frames=1)
    for damaged in (frame[: len(frame) // 2], frame[:40] + bytes(60) + frame[100:][::-1]):
        dataset.PixelData = encapsulate([damaged])
        with pytest.raises(UnreadableError, match="damaged"):
            read(saved(dataset))


def test_sizes_that_a_dicom_file_declares_are_held_to_the_limits():
    with pytest.raises(UnreadableError, match="210 megapixels"):
        header(dicom(PATCHES, Rows=60_000, Columns=60_000))
    packed = dicom(np.zeros((2000, 2000, 3), np.uint8), syntax=uid.DeflatedExplicitVRLittleEndian)
    with pytest.raises(UnreadableError, match="limit of 1 MiB"):
        header(packed, FileLimits(max_bytes=1 << 20))


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.sampled_from(LOSSLESS), st.lists(st.tuples(st.integers(128, 600), st.integers(0, 255)), max_size=4))
def test_damaged_dicom_is_decoded_or_refused_and_never_crashes(syntax, damage):
    content = bytearray(dicom(PATCHES, syntax=syntax, PatientID="1", StudyDate="20260101", Laterality="R"))
    for place, value in damage:
        content[place % len(content)] = value
    try:
        header(bytes(content), small := FileLimits(max_megapixels=1))
        pixels = read(bytes(content), limits=small)
    except UnreadableError:
        return
    assert (pixels.dtype, pixels.shape[2]) == (np.uint8, 3)


def per_frame(*codes):
    groups = [Dataset() for _ in codes]
    for group, code in zip(groups, codes, strict=True):
        group.FrameAnatomySequence = [Dataset()]
        group.FrameAnatomySequence[0].FrameLaterality = code
    return groups


@pytest.mark.parametrize(
    ("tags", "sides"),
    [
        ({"Laterality": "R"}, [{"right"}] * 2),
        ({"ImageLaterality": "L"}, [{"left"}] * 2),
        ({"SharedFunctionalGroupsSequence": per_frame("L")}, [{"left"}] * 2),
        ({"PerFrameFunctionalGroupsSequence": per_frame("R", "L")}, [{"right"}, {"left"}]),
        ({"Laterality": "R", "ImageLaterality": "L"}, [{"right", "left"}] * 2),
        ({"ImageLaterality": "B"}, [{"right", "left"}] * 2),
        ({"ImageLaterality": "U"}, [set()] * 2),
    ],
)
def test_the_side_is_read_from_each_tag(tags, sides):
    assert [frame.sides for frame in header(dicom(np.stack([PATCHES] * 2), **tags)).frames] == sides


def test_dicom_names_its_patient_and_its_time():
    tags = {
        "PatientID": "007 ",
        "PatientName": "张^三",
        "PatientBirthDate": "20260105",
        "StudyDate": "20260228",
    }
    tags |= {"ContentDate": "20260301", "ContentTime": "0930", "TimezoneOffsetFromUTC": "+0530"}
    found = header(dicom(PATCHES, **tags))
    assert found.patient == NamedPatient("007", "张 三", date(2026, 1, 5))
    assert header(dicom(PATCHES, PatientBirthDate="19000101")).patient is None
    assert found.captured_at == datetime(2026, 3, 1, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026:03:01 09:30:05", "2026-03-01T09:30:05"),
        ("2026-03-01T09:30:05-05:00", "2026-03-01T09:30:05-05:00"),
        ("20260301093005.123456+0100", "2026-03-01T09:30:05+01:00"),
        ("1994.11.05", "1994-11-05T00:00:00"),
        ("0000:00:00 00:00:00", None),
        ("    :  :     :  :  ", None),
        ("2026:13:01 09:30:05", None),
    ],
)
def test_a_cameras_time_however_it_is_written(written, meant):
    for found in (camera_time(written), header(taken_at(written)).captured_at):
        assert (found and found.isoformat()) == meant


def test_a_turned_jpeg_with_faults_in_its_exif_comes_upright():
    def entry(tag, kind, value):
        return struct.pack("<HHII", tag, kind, 1, value)

    # The orientation, a resolution of 72/0, and a GPS block with no entries.
    directory = entry(0x0112, 3, 6) + entry(0x011A, 5, 50) + entry(0x8825, 4, 58)
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 3) + directory + struct.pack("<IIIHI", 0, 72, 0, 0, 0)
    pixels = read(encode(np.rot90(PATCHES), "JPEG", exif=exif))
    assert np.abs(pixels.astype(int) - PATCHES)[16::32, 16::32].max() < 12


@needs_photographs
@pytest.mark.parametrize(
    ("program", "source"), [("rop", "infant-fundus"), ("fundus-cataract", "adult-fundus")]
)
def test_the_same_picture_gives_the_same_result_in_any_container(shelf, program, source):
    jpeg = real(source)[1].read_bytes()
    pixels = pixels_of(jpeg)
    contents = [
        jpeg,
        dicom_of_jpeg(jpeg),
        encode(pixels),
        encode(pixels, "BMP"),
        dicom(pixels.astype(np.uint16) << 4, bits=12),
    ]
    first, *others = (case_of(shelf.get(program), content) for content in contents)
    assert first.status == "assessed"
    assert others == [first] * len(others)


def test_names_as_chinese_windows_writes_them():
    content = zipped({"abcd/1.jpg": b"a"}).replace(b"abcd", "左眼".encode("gbk"))
    assert members(io.BytesIO(content), "v.zip", LIMITS)[0].name == "v/左眼/1.jpg"


def test_an_archive_gives_its_files_without_litter_under_its_own_name():
    contents = {
        "右眼/1.jpg": b"a",
        "__MACOSX/._1.jpg": b"b",
        "x/Thumbs.db": b"c",
        "DICOMDIR": b"d",
        "empty/": b"",
    }
    (only,) = members(io.BytesIO(zipped(contents)), "OD.zip", LIMITS)
    with only.open() as file:
        file.seek(0)
        assert (only.name, file.read()) == ("OD/右眼/1.jpg", b"a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.jpg": bytes(2 << 20)}), "limit of 1 MiB"),
        (zipped({"a.jpg": b"a"}, zipfile.ZIP_BZIP2), "unusual"),
        (zipped({"a.jpg": b"abc"}, zipfile.ZIP_STORED).replace(b"abc", b"abd"), "damaged"),
        (zipped({"a.jpg": b"a"})[:-30], "cut short"),
        (zipped({"[Content_Types].xml": b"a", "word/media/1.jpg": b"a"}), "document"),
        (zipped({}), "no files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_or_member_names_its_cause(content, cause):
    with pytest.raises(UnreadableError, match=cause):
        members(io.BytesIO(content), "a.zip", FileLimits(max_bytes=1 << 20))[0].open()
