"""Probes for load balancers and scripts. They need no token and reveal no data."""

from fastapi import APIRouter

from ocula_backend.api.context import ThisSite
from ocula_backend.core.errors import UnavailableError
from ocula_backend.core.heartbeats import any_worker_alive

router = APIRouter()


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def readyz(site: ThisSite) -> dict[str, str]:
    with site.db.read() as session:
        if not any_worker_alive(session):
            raise UnavailableError(
                "No worker has its models loaded. Uploads are kept, and analysed when one has."
            )
    return {"status": "ready"}
