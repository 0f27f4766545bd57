"""Hold a request until a screening's analysis ends."""

import asyncio
import time

from starlette.concurrency import run_in_threadpool

from ocula_backend.accounts.access import Principal
from ocula_backend.core.site import Site
from ocula_backend.screenings.lists import is_pending

LONGEST_WAIT = 60


async def wait_for_analysis(site: Site, principal: Principal, screening_id: str, seconds: float) -> bool:
    """Whether it is still pending. The database is asked, since the worker may be on another machine."""

    def pending() -> bool:
        with site.db.read() as session:
            return is_pending(session, principal=principal, screening_id=screening_id)

    started = time.monotonic()
    while await run_in_threadpool(pending):
        if (waited := time.monotonic() - started) >= min(seconds, LONGEST_WAIT):
            return True
        await asyncio.sleep(
            min(0.25, max(0.02, waited / 25))
        )  # often at first, when the answer is likely near
    return False
