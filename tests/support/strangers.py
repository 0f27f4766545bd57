"""Pictures that show no eye. No bundle was trained on any of them."""

from importlib.resources import files

import cv2
import numpy as np
from PIL import Image, ImageDraw

from ocula_models.imaging.decode import decode
from ocula_models.imaging.limits import FileLimits
from tests.support.pictures import DATA

SIZE = (640, 480)
PHOTOGRAPHS = (
    "astronaut.png", "brick.png", "camera.png", "cell.png", "chelsea.png", "coffee.png", "coins.png",
    "color.png", "grass.png", "hubble_deep_field.jpg", "ihc.png", "logo.png", "moon.png",
    "motorcycle_left.png", "page.png", "phantom.png", "rocket.jpg", "text.png",
)  # fmt: skip
IN_FORMATS = (
    "exif/Landscape_1.jpg", "heic/samplefilehub.heif", "heic/HMD_Nokia_8.3_5G_hdr.heif", "dicom/color-px.dcm",
    "dicom/SC_rgb.dcm", "dicom/JLSL_RGB_ILV0.dcm",
)  # fmt: skip


def _opened(path):
    with path.open("rb") as file:
        return cv2.resize(decode(file, FileLimits()).pixels, SIZE, interpolation=cv2.INTER_AREA)


def _drawn():
    rng = np.random.default_rng(0)
    shape = (*SIZE[::-1], 3)
    letter = Image.new("RGB", SIZE, (245, 242, 235))
    for line in range(20):
        ImageDraw.Draw(letter).text(
            (40, 20 + 22 * line), "Dear colleague, thank you for seeing " * 2, "black"
        )
    target = np.full(shape, 235, np.uint8)
    for radius, colour in ((150, (110, 60, 30)), (70, (10, 10, 10))):
        cv2.circle(target, (320, 240), radius, colour, cv2.FILLED)
    return {
        "noise": rng.integers(0, 256, shape, np.uint8),
        "grainy orange": np.clip(rng.normal((190, 100, 50), 12, shape), 0, 255).astype(np.uint8),
        "orange": np.full(shape, (200, 110, 60), np.uint8),
        "grey": np.full(shape, 128, np.uint8),
        "clouds": cv2.resize(rng.integers(0, 256, (6, 8, 3), np.uint8), SIZE, interpolation=cv2.INTER_CUBIC),
        "gradient": np.broadcast_to(np.linspace((0, 0, 0), (255, 160, 90), SIZE[0]), shape).astype(np.uint8),
        "letter": np.asarray(letter),
        "target": target,
    }


def _with_outlines(things):
    field = cv2.circle(np.zeros((*SIZE[::-1], 1), np.uint8), (320, 240), 300, 1, cv2.FILLED)
    return things | {f"{name}, outlined": thing * field for name, thing in things.items()}


def strangers():
    """By name, each also in a fundus camera's outline. The fences' margins were chosen in sight of these."""
    things = {name: _opened(files("skimage") / "data" / name) for name in PHOTOGRAPHS} | _drawn()
    things |= {name: _opened(DATA / "formats" / name) for name in IN_FORMATS if DATA.is_dir()}
    white = np.full((*SIZE[::-1], 3), 255, np.uint8)
    return _with_outlines(things | {"white": white}) | {"black": white * 0}


def further_strangers():
    """These played no part in setting the fences."""
    paths = [files("sklearn.datasets.images") / name for name in ("china.jpg", "flower.jpg")]
    paths += [
        files("skimage") / "data" / name
        for name in ("chessboard_RGB.png", "clock_motion.png", "gravel.png", "horse.png")
    ]
    paths += [
        DATA / "formats" / name
        for name in ("heic/iphone_13_pro_max.HEIC", "dicom/SC_jpeg_no_color_transform.dcm")
    ]
    return _with_outlines({path.name: _opened(path) for path in paths})
