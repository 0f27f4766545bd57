"""Serve a photograph or what was made from it, to the browser and to scripts alike."""

from typing import Literal

from fastapi.responses import Response, StreamingResponse

from ocula_backend.accounts.access import Principal, fetch
from ocula_backend.core.errors import NotFoundError
from ocula_backend.core.site import Site
from ocula_backend.screenings.enhanced import enhanced_view
from ocula_backend.screenings.tables import Photograph, Screening

View = Literal["original", "preview", "heat-map", "enhanced"]


def image_response(site: Site, principal: Principal, photograph_id: str, view: View) -> Response:
    with site.db.read() as session:
        photograph = fetch(session, principal, Photograph, photograph_id)
        if view == "original":
            key, media_type = photograph.media_type and photograph.original_key, photograph.media_type
        elif view == "preview":
            key, media_type = photograph.preview_key if photograph.width else None, "image/jpeg"
        else:
            screening = fetch(session, principal, Screening, photograph.screening_id)
            key, media_type = screening.analysed(photograph).get("heat_map"), "image/png"
    if view == "enhanced":
        return Response(enhanced_view(site, screening, photograph), media_type="image/jpeg")
    if not key:
        raise NotFoundError(f"This photograph has no {view}.")
    if view == "original":  # previews and maps are covered by the entry for viewing their screening
        with site.db.write() as session:
            principal.record(session, "photograph.opened", photograph)
    return StreamingResponse(site.storage.stream(key), media_type=media_type)
