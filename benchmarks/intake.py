"""Time the containers that photographs come in, and the refusal of what is past a limit."""

from functools import partial

import httpx2
import numpy as np
from pydicom import uid

from benchmarks.measuring import median_seconds, peak_megabytes
from tests.support.clinic import multipart
from tests.support.files import dicom, dicom_of_jpeg, huge_png, zipped
from tests.support.pictures import PATCHES, encode, pixels_of
from tests.support.processes import Installation


def _send(api: httpx2.Client, files: list[bytes], status: int) -> None:
    response = api.post(
        "/api/v1/screenings", data={"program": "rop", "patient_id": "1"}, files=multipart(right=files)
    )
    assert response.status_code == status, response.text
    if response.is_success:
        (case,) = api.get(response.headers["Location"], params={"wait": 60}).json()["cases"]
        assert all(image["roi"] for image in case["images"])


def time_intake(installation: Installation, jpegs: list[bytes]) -> None:
    api, pictures = installation.api(), [pixels_of(each) for each in jpegs]
    refused = {
        "201 files": ([b"x"] * 201, 413),
        "A ZIP that unpacks to 1.2 GiB": ([zipped(dict.fromkeys("abcdefghijkl", bytes(100 << 20)))], 413),
        "A ZIP of 200,000 entries": ([zipped(dict.fromkeys(map(str, range(200_000)), b""), 0)], 413),
        "A PNG that declares 3,600 megapixels": ([huge_png()], 422),
        "A DICOM that declares 3,600 megapixels": ([dicom(PATCHES, Rows=60_000, Columns=60_000)], 422),
        "A DICOM that inflates to 300 MB": (
            [dicom(np.zeros((10_000, 10_000, 3), np.uint8), syntax=uid.DeflatedExplicitVRLittleEndian)],
            422,
        ),
        "A file of 101 MiB": ([bytes(101 << 20)], 422),
    }
    accepted = {
        "JPEG": jpegs,
        "a ZIP of JPEG": [zipped({f"{n}.jpg": each for n, each in enumerate(jpegs)})],
        "DICOM, JPEG": [dicom_of_jpeg(each) for each in jpegs],
        "DICOM, uncompressed": [dicom(each) for each in pictures],
        "DICOM, JPEG-LS": [dicom(each, syntax=uid.JPEGLSLossless) for each in pictures],
        "PNG": [encode(each) for each in pictures],
    }
    print("\n| Upload | s | Web peak, MB |\n| --- | --- | --- |")
    with installation.serve() as server:
        rows = {f"Refused: {name}": each for name, each in refused.items()}
        rows |= {f"{len(jpegs)} photographs as {name}": (files, 201) for name, files in accepted.items()}
        for name, (files, status) in rows.items():
            print(
                f"| {name} | {median_seconds(partial(_send, api, files, status), 3):.2f} | "
                f"{peak_megabytes(server.pid)} |"
            )
