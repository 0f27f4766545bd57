"""The enhanced view of a fundus photograph."""

import cv2
import numpy as np

from ocula_backend.core.errors import NotFoundError
from ocula_backend.core.site import Site
from ocula_backend.screenings.tables import Photograph, Screening
from ocula_models.imaging.enhance import enhance
from ocula_models.programs import get_program


def enhanced_view(site: Site, screening: Screening, photograph: Photograph) -> bytes:
    """Made when asked for, from the preview: that is small, and a worker wrote it."""
    field = screening.region_of(photograph)
    if not (field and photograph.width and get_program(screening.program).is_fundus):
        raise NotFoundError("This photograph has no enhanced view: no fundus was located in it.")
    with site.storage.open(photograph.preview_key) as file:
        pixels = np.asarray(cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_COLOR_RGB))
    enhanced = enhance(pixels, field.scaled(pixels.shape[1] / photograph.width))
    return cv2.imencode(".jpg", enhanced, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
