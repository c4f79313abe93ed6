"""The application: the API, the page and the viewer's assets, behind the guard."""

import mimetypes
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from seadrift.errors import SeadriftError
from seadrift.plot.interactive import assets
from seadrift.web import job_routes, routes
from seadrift.web.exchange import site_of
from seadrift.web.guard import Guard
from seadrift.web.site import Site

_PAGE = Path(__file__).with_name("page")

mimetypes.add_type("text/javascript", ".js")  # Windows may say plain text, which no browser runs as a module


def application(site: Site, token: str | None, port: int) -> ASGIApp:
    app = Starlette(
        routes=[
            *routes.ROUTES,
            *job_routes.ROUTES,
            Route("/", lambda _: FileResponse(_PAGE / "index.html")),
            Route("/viewer.js", _asset(assets.script, "text/javascript")),
            Route("/viewer.css", _asset(assets.style, "text/css")),
            Mount("/page", StaticFiles(directory=_PAGE)),
        ],
        exception_handlers=dict.fromkeys([HTTPException, SeadriftError, ClientDisconnect, Exception], _failed),
    )
    app.state.site, app.router.redirect_slashes = site, False
    return Guard(app, token, port)


def _asset(text: Callable[[], str], media_type: str) -> Callable[[Request], Response]:
    return lambda _: Response(text(), media_type=media_type)


async def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=HTTPStatus.BAD_REQUEST)
    if isinstance(error, HTTPException):
        sentence = (
            f"The server has no {request.method} {request.scope['path'][:80]}; see docs/web-api.md for what it has."
        )
        return JSONResponse({"error": sentence}, error.status_code, error.headers)
    status, sentence = site_of(request).wording.failure(error)
    return JSONResponse({"error": sentence}, status)
