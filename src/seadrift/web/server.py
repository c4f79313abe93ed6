"""`serve`: listening, and stopping cleanly."""

import errno
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import uvicorn

from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.output import PathLike
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource
from seadrift.registry import ModelSource
from seadrift.web.app import application
from seadrift.web.guard import token_for
from seadrift.web.limits import Limits
from seadrift.web.site import Site
from seadrift.web.warming import warm

HOST, PORT = "127.0.0.1", 8642

_MOST_CONNECTIONS = 500
_GRACE = 2  # seconds for answers that are under way


@dataclass(frozen=True)
class Server:
    url: str
    token: str | None
    site: Site


def serve(
    tracks: "TrackSource | None" = None,
    forcing: Forcing | Callable[[], Forcing] | None = None,
    *,
    watch: PathLike | None = None,
    models: Iterable[ModelSource] = (),
    host: str = HOST,
    port: int = PORT,
    token: str | None = None,
    upload_mb: float = Limits.upload_bytes / 1e6,
    report: Callable[[str], object] = print,
    **options: Unpack[TableOptions],
) -> None:
    """Serve the web map and its JSON API until interrupted.

    It opens on the `tracks` and `forcing`, on a `watch` (its config or its folder), or else on a synthetic sea.
    Files that change are read afresh. For that, `forcing` must be a function that reads it; otherwise it is refused.
    `models` are trained ones to offer. Any `host` but loopback needs a `token`, and one is made if none is given.
    A `port` of 0 is any that is free. `report` gets the lines to show. The `options` are those of `read_tracks`.
    """
    if not 0 <= upload_mb <= Limits.unpacked_bytes / 1e6:
        raise SeadriftError(
            f"Cannot take uploads of {upload_mb:g} MB; give from 0 to {Limits.unpacked_bytes // 10**6}."
        )
    limits = Limits(upload_bytes=int(upload_mb * 1e6))
    report("Warming up. The first time, compiling takes up to a minute.")
    with (
        suppress(KeyboardInterrupt),
        serving(
            tracks, forcing, watch=watch, models=models, host=host, port=port, token=token, limits=limits, **options
        ) as server,
    ):
        warm(server.site)
        shown = ", ".join(each.name for each in server.site.datasets.all())
        suffix = "" if not server.token else f"?token={'TOKEN' if token else server.token}"
        report(f"Showing {shown}.\nOpen {server.url}/{suffix}\nPress Ctrl-C to stop.")
        while True:
            time.sleep(3600)


@contextmanager
def serving(
    tracks: "TrackSource | None" = None,
    forcing: Forcing | Callable[[], Forcing] | None = None,
    *,
    watch: PathLike | None = None,
    models: Iterable[ModelSource] = (),
    host: str = HOST,
    port: int = 0,
    token: str | None = None,
    limits: Limits = Limits(),  # noqa: B008
    **options: Unpack[TableOptions],
) -> Iterator[Server]:
    """As `serve`, in a thread of its own for the length of the block, and not warmed up."""
    token = token_for(host, token)
    with (
        _listener(host, port) as listener,
        tempfile.TemporaryDirectory(prefix="seadrift-serve-", ignore_cleanup_errors=True) as folder,
    ):
        site, port = Site(Path(folder), models, limits), listener.getsockname()[1]
        with closing(site.jobs):
            with site.turns:
                site.open(tracks, forcing, watch, options)
            # There is no access log, as an address may hold the token.
            quiet = {"log_config": None, "log_level": "critical", "access_log": False, "server_header": False}
            config = uvicorn.Config(
                application(site, token, port),
                lifespan="off",
                ws="none",
                limit_concurrency=_MOST_CONNECTIONS,
                timeout_graceful_shutdown=_GRACE,
                **quiet,  # type: ignore[arg-type]
            )
            server = uvicorn.Server(config)
            (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
            try:
                yield Server(f"http://{_reachable(host)}:{port}", token, site)
            finally:
                server.should_exit = True
                site.jobs.close()  # which answers those who wait for one
                thread.join(2 * _GRACE)


def _listener(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise SeadriftError(f"There is no port {port}; give from 1 to 65535, or 0 for any that is free.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SeadriftError(f"Port {port} is in use; stop what uses it, or choose another with --port.") from None
        cause = str(error.strerror).partition(" (")[0].lower()
        raise SeadriftError(f"Cannot listen on {host!r}, port {port} ({cause}); check --host and --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for its last packet
    return listener


def _reachable(host: str) -> str:
    return socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
