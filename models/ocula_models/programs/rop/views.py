"""The six views of an eye that telemedicine asks for, told by where the disc lies in the field."""

from collections.abc import Sequence

from ocula_models.imaging.sides import Eye
from ocula_models.runtime.results import ImageResult

VIEWS = ("iris", "disc-centred", "temporal", "nasal", "superior", "inferior")
CENTRED = 0.18  # of the field's diameter


def view_of(image: ImageResult, eye: Eye) -> str | None:
    """None for a retina without the disc in view, whose direction nothing shows."""
    if image.shown_only:
        return "iris"
    if not (image.used and image.disc):
        return None
    across, down = (share - 0.5 for share in image.disc)
    if abs(complex(across, down)) < CENTRED:
        return "disc-centred"
    if abs(down) > abs(across):
        return "superior" if down > 0 else "inferior"
    return "temporal" if (across > 0) == (eye == "right") else "nasal"


def checklist(images: Sequence[ImageResult], eye: Eye) -> dict[str, bool]:
    seen = {view_of(image, eye) for image in images}
    return {view: view in seen for view in VIEWS}
