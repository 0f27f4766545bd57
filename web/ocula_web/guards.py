"""Middleware that holds for every request."""

import re
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ocula_models.imaging.limits import MIB

UPLOADS = re.compile(r"/files|/api/v1/screenings(/\w+/photographs)?")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


@dataclass
class BodyLimit:
    """Refuses by the declared length before reading, and by the count while a body streams in."""

    app: ASGIApp
    screening_mib: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        what, mib = ("screening", self.screening_mib) if UPLOADS.fullmatch(scope["path"]) else ("request", 1)
        declared, received = int(Headers(scope=scope).get("Content-Length", 0)), 0

        async def limited() -> Message:
            nonlocal received
            if declared <= mib * MIB:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= mib * MIB:
                    return message
            raise HTTPException(413, f"The {what} is larger than the limit of {mib} MiB")

        return await self.app(scope, limited, send)


@dataclass
class SafeHeaders:
    app: ASGIApp
    https: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                # Ward computers are shared, so no patient data may stay in a browser's cache.
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                if self.https:
                    headers["Strict-Transport-Security"] = "max-age=31536000"
            await send(message)

        await self.app(scope, receive, with_headers)
