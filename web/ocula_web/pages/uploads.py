"""What the upload form's script calls."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from ocula_backend.api.context import ThisSite
from ocula_backend.api.multipart import receive_form
from ocula_models.imaging.sides import Eye, side_of
from ocula_web.sessions import Person

router = APIRouter()


class Dropped(BaseModel):
    names: list[str]
    stated: Eye | None


@router.post("/sides")
def sides(dropped: Dropped, person: Person) -> list[Eye | None]:
    """The browser asks, so that the rule for sides is written once."""
    return [side_of(name, dropped.stated) for name in dropped.names]


@router.post("/screenings", status_code=201)
async def upload(request: Request, site: ThisSite, person: Person) -> dict[str, str]:
    """The person has seen each photograph under its eye, so the field outweighs the file's name."""
    return {"location": f"/screenings/{await receive_form(request, site, person, confirmed=True)}"}
