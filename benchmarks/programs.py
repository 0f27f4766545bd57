"""Time each program on real photographs, one for each eye, and time the lens's locators."""

import io
import statistics
from functools import partial

from benchmarks.measuring import median_seconds
from ocula_models.imaging.decode import decode
from ocula_models.imaging.lens import find_lens
from ocula_models.imaging.limits import FileLimits
from ocula_models.programs import PROGRAMS
from ocula_models.runtime.cascade import load_cascade
from tests.support.clinic import multipart
from tests.support.pictures import real
from tests.support.processes import Installation

SOURCES = {
    "rop": "infant-stages",
    "plus": "infant-stages",
    "pediatric-cataract": "lens-photos",
    "fundus-cataract": "cataract-severity",
    "cornea": "cornea",
}


def time_programs(installation: Installation) -> None:
    api = installation.api()

    def by_rest(program: str, right: bytes, left: bytes) -> dict:
        fields = {"program": program, "patient_id": "1"}
        created = api.post("/api/v1/screenings", data=fields, files=multipart(right=[right], left=[left]))
        screening = api.get(created.raise_for_status().headers["Location"], params={"wait": 60}).json()
        assert [case["status"] for case in screening["cases"]] == ["assessed"] * 2, program
        return screening

    print("\n| Program, one photograph of each eye | REST, s | `ocula screen`, s |\n| --- | --- | --- |")
    with installation.serve():
        for program, source in SOURCES.items():
            paths = real(source)[2:4]
            rest = median_seconds(partial(by_rest, program, *(path.read_bytes() for path in paths)), 7)
            command = median_seconds(
                partial(installation.run, "screen", "--program", program, "--each", *paths), 3
            )
            print(f"| `{program}` | {rest:.2f} | {command:.2f} |")
        fundus = by_rest("rop", *(path.read_bytes() for path in real("infant-stages")[2:4]))["photographs"][0]
        enhanced = median_seconds(
            lambda: api.get(f"/api/v1/photographs/{fundus['id']}/enhanced").raise_for_status(), 9
        )
        print(f"\nThe enhanced view takes {1000 * enhanced:.0f} ms.")


def time_lens_locators() -> None:
    pictures = [decode(io.BytesIO(path.read_bytes()), FileLimits()).pixels for path in real("lens-photos")]
    network = load_cascade(PROGRAMS["pediatric-cataract"]).reader.locate
    for name, locate in (("The network", network), ("Canny and Hough", find_lens)):
        times = [1000 * median_seconds(partial(locate, each), 3, rest=0) for each in pictures]
        print(
            f"{name} locates a lens in {statistics.median(times):.0f} ms after decoding, at most "
            f"{max(times):.0f}."
        )
