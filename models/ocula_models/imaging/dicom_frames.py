"""Decode one frame of a DICOM file. Run as a program, it does so with GDCM: FRAME on the command line."""

import io
import struct
import subprocess
import sys
from typing import IO

import numpy as np
import openjpeg
import pydicom
from pydicom import Dataset
from pydicom.encaps import get_frame
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array

from ocula_models.imaging.arrays import Pixels
from ocula_models.imaging.depth import eight_bit
from ocula_models.imaging.dicom import PLUGINS
from ocula_models.imaging.limits import DAMAGED, UnreadableError

GDCM_SECONDS = 120
FRAME_MARKERS = (0xC0, 0xC1, 0xC2, 0xC3, 0xF7)  # of JPEG, and of JPEG-LS


def compressed_frame(dataset: Dataset, index: int) -> bytes:
    return get_frame(dataset.PixelData, index, number_of_frames=int(dataset.get("NumberOfFrames") or 1))


def is_jpeg(dataset: Dataset) -> bool:
    """Of the kind that a file of its own could be."""
    return PLUGINS[dataset.file_meta.TransferSyntaxUID] == "pillow" and dataset.BitsStored == 8


def frame_pixels(file: IO[bytes], dataset: Dataset, index: int) -> Pixels:
    """Eight-bit, grey or RGB."""
    plugin = PLUGINS[dataset.file_meta.TransferSyntaxUID]
    if plugin in ("pillow", "pyjpegls", "gdcm", "pylibjpeg"):
        _check_declared_size(dataset, compressed_frame(dataset, index), jpeg_2000=plugin == "pylibjpeg")
    if plugin == "pillow":
        dataset.PlanarConfiguration = 0  # a JPEG has its own layout, whatever the tag says
    if plugin == "pillow" and dataset.BitsStored > 8:
        raise UnreadableError(
            "The DICOM file is 12-bit lossy JPEG, which is not read. Export it uncompressed."
        )
    values = (
        _by_gdcm(file, index)
        if plugin == "gdcm"
        else pixel_array(dataset, index=index, decoding_plugin=plugin)
    )
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return eight_bit(apply_color_lut(values, dataset)[..., :3])
    bits = dataset.BitsStored
    if dataset.PixelRepresentation == 1:
        values = values.astype(np.int64) + (1 << (bits - 1)) * (values.min() < 0)
    # Exporters that hold 12 bits in 16 often say that all 16 are used.
    pixels = eight_bit(values, None if bits == 16 else bits)
    return 255 - pixels if dataset.PhotometricInterpretation == "MONOCHROME1" else pixels


def _check_declared_size(dataset: Dataset, frame: bytes, *, jpeg_2000: bool) -> None:
    """A decoder allocates by the frame's own header, and the limit was checked on the tags."""
    if jpeg_2000:
        declared = openjpeg.get_parameters(frame)
        size = declared["rows"], declared["columns"]
    else:
        place = 2
        while frame[place + 1] not in FRAME_MARKERS:
            place += 2 + int.from_bytes(frame[place + 2 : place + 4])
        size = struct.unpack_from(">HH", frame, place + 5)
    if size != (dataset.Rows, dataset.Columns):
        raise UnreadableError(DAMAGED)


def _by_gdcm(file: IO[bytes], index: int) -> Pixels:
    """In a process of its own, which a damaged file may end."""
    file.seek(0)
    command = [sys.executable, "-P", "-m", __name__, str(index)]
    done = subprocess.run(command, input=file.read(), capture_output=True, timeout=GDCM_SECONDS, check=True)
    if b"Corrupt JPEG data: premature end" in done.stderr:  # it paints over what is missing
        raise UnreadableError(DAMAGED)
    values: Pixels = np.load(io.BytesIO(done.stdout))
    return values


if __name__ == "__main__":
    whole, saved = pydicom.dcmread(io.BytesIO(sys.stdin.buffer.read()), force=True), io.BytesIO()
    np.save(saved, pixel_array(whole, index=int(sys.argv[1]), decoding_plugin="gdcm"))
    sys.stdout.buffer.write(saved.getvalue())
