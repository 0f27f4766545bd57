"""One picture in the containers that cameras and people put it in."""

import io
import struct
import zipfile
import zlib

import numpy as np
from PIL import ExifTags, Image
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from tests.support.pictures import PATCHES, encode, pixels_of


def dicom_dataset(pixels, colours="RGB", bits=8, **tags):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.set_pixel_data(np.ascontiguousarray(pixels), colours, bits, generate_instance_uid=False)
    dataset.SOPInstanceUID = "1.2.3"
    dataset.update(tags)
    return dataset


def saved(dataset):
    buffer = io.BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def dicom(pixels, colours="RGB", bits=8, *, syntax=None, **tags):
    dataset = dicom_dataset(pixels, colours, bits, **tags)
    if syntax and syntax.is_compressed:
        dataset.compress(syntax, generate_instance_uid=False)
    elif syntax:
        dataset.file_meta.TransferSyntaxUID = syntax
    return saved(dataset)


def dicom_of_jpeg(jpeg, **tags):
    dataset = dicom_dataset(pixels_of(jpeg), **tags)
    dataset.file_meta.TransferSyntaxUID, dataset.PhotometricInterpretation = (
        uid.JPEGBaseline8Bit,
        "YBR_FULL_422",
    )
    dataset.PixelData = encapsulate([jpeg])
    return saved(dataset)


def taken_at(written, offset=None, level=0):
    exif = Image.Exif()
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    tags[ExifTags.Base.DateTimeOriginal] = written
    tags |= {ExifTags.Base.OffsetTimeOriginal: offset} if offset else {}
    return encode(np.full((48, 64, 3), level, np.uint8), "JPEG", exif=exif)


def zipped(contents, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0)
    content = encode(PATCHES)
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
