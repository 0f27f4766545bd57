"""Read a DICOM file's tags: whose eye it shows, which one, and when."""

import logging
import math
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, cast

import pydicom
from pydicom import Dataset, uid
from pydicom.filereader import read_dataset, read_preamble

from ocula_models.imaging.described import Frame, Header, NamedPatient, camera_time
from ocula_models.imaging.limits import DAMAGED, MIB, FileLimits, Rationed, UnreadableError
from ocula_models.imaging.sides import EYES, Eye

# Naming one keeps pydicom from trying GDCM first, which ends the process on a damaged file.
PLUGINS = {
    **dict.fromkeys(uid.UncompressedTransferSyntaxes, ""),
    **dict.fromkeys((uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit), "pillow"),
    **dict.fromkeys((uid.JPEGLossless, uid.JPEGLosslessSV1), "gdcm"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, "pylibjpeg"),
    uid.RLELossless: "pydicom",
}
SIDES: dict[str, tuple[Eye, ...]] = {"R": ("right",), "L": ("left",), "B": EYES}
PLACEHOLDER_YEAR = 1901  # a camera that was given no date of birth writes one up to this
MOST_READS = 200_000  # a header of a few thousand tags needs far fewer

# pydicom's warnings quote the values that it dislikes, which are patient data.
pydicom.config.settings.reading_validation_mode = pydicom.config.IGNORE
logging.getLogger("pydicom").setLevel(logging.CRITICAL + 1)
warnings.filterwarnings("ignore", module=r"pydicom\.")


@contextmanager
def open_dicom(file: IO[bytes], limits: FileLimits, *, with_pixels: bool) -> Iterator[Dataset]:
    """Whatever goes wrong, here or in the block, is an `UnreadableError`."""
    rationed = cast(IO[bytes], Rationed(file, UnreadableError(DAMAGED), reads=MOST_READS, size=math.inf))
    try:
        _check_inflated_size(rationed, limits)
        file.seek(0)
        dataset = pydicom.dcmread(rationed, stop_before_pixels=not with_pixels, force=True)
        if "Rows" not in dataset:
            raise UnreadableError("The DICOM file holds no picture.")
        limits.check_picture(dataset.Columns, dataset.Rows)
        syntax = dataset.file_meta.setdefault("TransferSyntaxUID", _syntax_as_read(dataset)).value
        if syntax not in PLUGINS:
            raise UnreadableError(f"The DICOM file is encoded as {syntax.name[:80]}, which is not read.")
        yield dataset
    except UnreadableError:
        raise
    except Exception as error:  # pydicom and its plugins raise nearly every kind
        raise UnreadableError(DAMAGED) from error


def read_dicom_header(file: IO[bytes], limits: FileLimits) -> Header:
    with open_dicom(file, limits, with_pixels=False) as dataset:
        limits.check_frames(count := max(1, int(dataset.get("NumberOfFrames") or 1)))
        frames = tuple(Frame(index, _sides(dataset, index)) for index in range(count))
        return Header("application/dicom", frames, _captured_at(dataset), _patient(dataset))


def _syntax_as_read(dataset: Dataset) -> str:
    """For a file without its meta group."""
    return uid.ImplicitVRLittleEndian if dataset.original_encoding[0] else uid.ExplicitVRLittleEndian


def _check_inflated_size(file: IO[bytes], limits: FileLimits) -> None:
    """pydicom inflates a deflated file in one piece, to whatever size."""
    file.seek(0)
    read_preamble(file, force=True)  # type: ignore[arg-type]
    meta = read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)  # type: ignore[arg-type]
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 1
        while not inflater.eof and (chunk := inflater.unconsumed_tail or file.read(MIB)):
            limits.check_size(size := size + len(inflater.decompress(chunk, MIB)))


def _sides(dataset: Dataset, index: int) -> frozenset[Eye]:
    groups = [
        *dataset.get("SharedFunctionalGroupsSequence", ()),
        *dataset.get("PerFrameFunctionalGroupsSequence", ())[index : index + 1],
    ]
    codes = [dataset.get(keyword) for keyword in ("Laterality", "ImageLaterality", "FrameLaterality")]
    codes += [
        each.get("FrameLaterality") for group in groups for each in group.get("FrameAnatomySequence", ())
    ]
    return frozenset(eye for code in codes for eye in SIDES.get(str(code).strip().upper(), ()))


def _text(dataset: Dataset, keyword: str) -> str:
    return str(dataset.get(keyword) or "").strip(" \0")


def _captured_at(dataset: Dataset) -> datetime | None:
    written = [_text(dataset, "AcquisitionDateTime")] + [
        _text(dataset, f"{event}Date") + _text(dataset, f"{event}Time")
        for event in ("Acquisition", "Content", "Series", "Study")
        if dataset.get(f"{event}Date")
    ]
    offset = _text(dataset, "TimezoneOffsetFromUTC")
    return next(filter(None, (camera_time(each, offset) for each in written)), None)


def _patient(dataset: Dataset) -> NamedPatient | None:
    # Of a name's spellings (alphabetic, ideographic, phonetic), the first that is there.
    spelling = next(filter(None, _text(dataset, "PatientName").split("=")), "")
    family, *others = spelling.split("^")
    name = " ".join(" ".join([*others[:2], family] if spelling.isascii() else [family, *others[:2]]).split())
    born = camera_time(_text(dataset, "PatientBirthDate"))
    birth_date = born.date() if born and born.year > PLACEHOLDER_YEAR else None
    number, issuer = (_text(dataset, keyword) or None for keyword in ("PatientID", "IssuerOfPatientID"))
    patient = NamedPatient(number, name or None, birth_date, number and issuer)
    return None if patient == NamedPatient() else patient
