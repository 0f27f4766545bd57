"""Wire the web application to its workers, and serve it."""

import ipaddress
import signal
import socket
import ssl
import sys
from contextlib import ExitStack
from functools import partial

import uvicorn

from ocula.failing import fail
from ocula_backend.core.logs import configure_logging
from ocula_backend.core.settings import Settings
from ocula_backend.core.site import Site
from ocula_worker.embedded import EmbeddedWorker
from ocula_worker.nudger import Nudger

NEEDS_TLS = """\
{host} can be reached from other machines, so patient data would cross the network unencrypted.
Do one of these:
  - Set OCULA_TLS_CERTIFICATE and OCULA_TLS_KEY to PEM files. Your IT department can issue them; for a public
    name so can certbot, and for a trial, mkcert.
  - Put a TLS proxy such as Caddy or nginx in front, and set
    OCULA_TLS_PROXY=true and OCULA_PUBLIC_URL=https://NAME."""


def listen(settings: Settings, host: str, port: int) -> tuple[socket.socket, str]:
    """The bound socket, and the address that people should open."""
    if settings.tls_proxy and not (settings.public_url or "").startswith("https://"):
        fail("OCULA_TLS_PROXY needs OCULA_PUBLIC_URL, the proxy's https:// address.")
    if settings.tls_certificate or settings.tls_key:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
                settings.tls_certificate or "", settings.tls_key
            )
        except OSError as error:
            fail(f"OCULA_TLS_CERTIFICATE and OCULA_TLS_KEY must name a PEM certificate and its key: {error}")
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, proto=socket.IPPROTO_TCP)[0]
        if not (ipaddress.ip_address(address[0]).is_loopback or settings.https):
            fail(NEEDS_TLS.format(host=host))
        # With the protocol named, asyncio turns off Nagle's delay, which is 40 ms on a reply.
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        fail(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port.")
    scheme, name = "https" if settings.tls_certificate else "http", f"[{host}]" if ":" in host else host
    return listener, (settings.public_url or f"{scheme}://{name}:{listener.getsockname()[1]}").rstrip("/")


def run(site: Site, listener: socket.socket) -> None:
    configure_logging()
    signal.signal(
        signal.SIGTERM, lambda *_: sys.exit(0)
    )  # uvicorn passes it on; exiting lets the worker be stopped
    with ExitStack() as stack:
        if site.settings.broker_url:
            from ocula_worker.celery_app import make_app, send_nudge

            site.db.nudge = Nudger(partial(send_nudge, make_app(site.settings)))
        else:
            worker = EmbeddedWorker(site)
            stack.callback(worker.stop)
            site.db.nudge = Nudger(worker.wake)
        from ocula_web.app import create_app  # while the worker loads its models

        config = uvicorn.Config(
            create_app(site),
            ssl_certfile=site.settings.tls_certificate,
            ssl_keyfile=site.settings.tls_key,
            log_config=None,
            access_log=False,  # addresses hold record numbers, names and one-time links
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run(sockets=[listener])
