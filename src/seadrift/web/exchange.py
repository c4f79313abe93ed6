"""What the routes share: reading a request, and doing work off the event loop."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from seadrift.errors import SeadriftError
from seadrift.progress import listening
from seadrift.web.limits import within
from seadrift.web.site import Site

JSON = "application/json"

_Result = TypeVar("_Result")


def site_of(request: Request) -> Site:
    return request.app.state.site


async def in_turn(site: Site, work: Callable[[], _Result]) -> _Result:
    """Unlike a job, it keeps its turn to the end, so it may draw."""

    def alone() -> _Result:
        with site.turns, listening(lambda *_: None):
            return work()

    return await run_in_threadpool(alone)


async def body_of(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        within(len(body), site_of(request).limits.request_bytes, "bytes of JSON", "send less")
    return bytes(body)


def number_in(request: Request, name: str, default: float | None = None) -> float:
    given = request.query_params.get(name, default)
    with suppress(TypeError, ValueError):
        if math.isfinite(number := float(given)):  # type: ignore[arg-type]
            return number
    raise SeadriftError(f"The address has no number for {name}; add one, like {name}=10.")
