"""Time a screening by REST and by the command line, beside the paper's pipeline in the same run.

make bench ARGS=FOLDER      JPEG fundus photographs; without a folder, drawn pictures are used
"""

import io
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import httpx2
import psutil
from PIL import Image

from benchmarks.baseline import PaperBaseline
from benchmarks.intake import time_intake
from benchmarks.measuring import peak_megabytes, seconds
from benchmarks.programs import time_lens_locators, time_programs
from ocula.demo.drawing import draw_eye
from tests.support.clinic import multipart
from tests.support.pictures import DATA
from tests.support.processes import Installation

USUAL = (1600, 1200)
# Photographs, their size and the number of rounds. The usual visit is first, so its peak memory is its own.
VISITS = [
    (12, USUAL, 15),
    (1, USUAL, 9),
    (12, (640, 480), 9),
    (12, (4480, 3360), 5),
    (40, USUAL, 5),
    (200, USUAL, 3),
]


def at_size(jpeg: bytes, size: tuple[int, int]) -> bytes:
    image, resized = Image.open(io.BytesIO(jpeg)), io.BytesIO()
    if image.size == size:
        return jpeg
    image.resize(size).save(resized, "JPEG", quality=92)
    return resized.getvalue()


def upload_to_report(api: httpx2.Client, right: list[bytes], left: list[bytes]) -> None:
    files = multipart(right=right, left=left)
    created = api.post("/api/v1/screenings", data={"program": "rop", "patient_id": "1"}, files=files)
    screening = api.get(created.raise_for_status().headers["Location"], params={"wait": 60}).json()
    # A picture that the locator refuses skips the network, and would flatter the time.
    if sum(bool(image["roi"]) for case in screening["cases"] for image in case["images"]) != len(files):
        sys.exit("Not every photograph reached the network, so the time would mean nothing.")


def time_server(installation: Installation, sources: list[bytes]) -> None:
    api, baseline = installation.api(), PaperBaseline()
    print("| Photographs | Ocula, s | Paper baseline, s | Ratio | Web peak, MB | Worker peak, MB |")
    print("| --- " * 6 + "|")
    with installation.serve() as server:
        (worker,) = psutil.Process(server.pid).children()
        for count, size, rounds in VISITS:
            photographs = list(islice(cycle([at_size(each, size) for each in sources]), count))
            eyes = (photographs[::2], photographs[1::2])
            actions = (partial(upload_to_report, api, *eyes), partial(baseline, eyes))
            times = [[seconds(action) for action in actions] for _ in range(rounds + 1)][
                1:
            ]  # the first warms up
            ours, paper = map(statistics.median, zip(*times, strict=True))
            memory = " | ".join(peak_megabytes(process.pid) for process in (server, worker))
            visit = f"{count} at {size[0]}x{size[1]}"
            print(f"| {visit} | {ours:.2f} | {paper:.2f} | {paper / ours:.1f}x | {memory} |")


def time_commands(installation: Installation, sources: list[bytes]) -> None:
    paths = [installation.folder / f"OD{number}.jpg" for number in range(12)]
    for path, jpeg in zip(paths, cycle(sources), strict=False):
        path.write_bytes(at_size(jpeg, USUAL))

    def until_ready() -> float:
        started = time.perf_counter()
        with installation.serve():
            return time.perf_counter() - started

    screen = partial(installation.run, "screen", "--program", "rop")
    timers = {
        "`ocula --help`": partial(seconds, partial(installation.run, "--help")),
        "`ocula screen`, 1 photograph": partial(seconds, partial(screen, paths[0])),
        "`ocula screen`, 12 photographs": partial(seconds, partial(screen, *paths)),
        "`ocula serve`, until ready": until_ready,
    }
    print("\n| Command | s |\n| --- | --- |")
    for title, timer in timers.items():
        print(f"| {title} | {statistics.median(timer() for _ in range(5)):.2f} |")


def main() -> None:
    if len(sys.argv) > 1:
        sources = [path.read_bytes() for path in sorted(Path(sys.argv[1]).glob("*.jp*g"))[:12]]
    else:
        sources = [jpeg for seed in range(2) for jpeg in draw_eye("right", seed=seed, ridge=seed).values()]
    if not sources:
        sys.exit(f"{sys.argv[1]} holds no JPEG files.")
    parts = [partial(time_server, sources=sources), partial(time_commands, sources=sources)]
    parts += [partial(time_intake, jpegs=[at_size(each, USUAL) for each in islice(cycle(sources), 12)])]
    for part in parts + [time_programs] * DATA.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            part(Installation(Path(folder)))
    if DATA.is_dir():
        time_lens_locators()


if __name__ == "__main__":
    main()
