"""Who may ask: the checks before every request, and the headers on every answer."""

import ipaddress
import re
import secrets
from contextlib import suppress
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seadrift.errors import SeadriftError

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data", "text/plain")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def token_for(host: str, given: str | None) -> str | None:
    """Only loopback goes without one."""
    if given is None:
        return None if is_loopback(host) else secrets.token_urlsafe(24)
    if not re.fullmatch(r"[\w.~-]{16,200}", given, re.ASCII):
        raise SeadriftError("The token is unfit; give 16 to 200 letters, digits or - _ . ~, or leave it out.")
    return given


class Guard:
    """With a token, any host name will do: a page that rebinds its own name to this address still lacks the token."""

    def __init__(self, app: ASGIApp, token: str | None, port: int) -> None:
        self._app, self._token = app, token
        self._cookie = f"seadrift-{port}"  # browsers share cookies among a host's ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS | {"Cache-Control": "no-cache" if "etag" in headers else "no-store"})
            await send(message)

        await (self._instead(Request(scope)) or self._app)(scope, receive, with_headers)

    def _instead(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "").lower()
        opens_the_page = request.method == "GET" and request.scope["path"] == "/"
        if not (self._token or is_loopback(re.sub(r":\d+$", "", host).strip("[]"))):
            return _refused(HTTPStatus.FORBIDDEN, "This server has no such name; use localhost, or give it a --token.")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}") or (
            headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not opens_the_page
        ):
            return _refused(HTTPStatus.FORBIDDEN, "Pages of other sites may not use this server; open its own page.")
        if self._token and opens_the_page and self._is_token(request.query_params.get("token", "")):
            welcome = RedirectResponse("./", HTTPStatus.SEE_OTHER)  # which takes the token out of the address bar
            welcome.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
            return welcome
        offered = headers.get("authorization", "").partition(" ")[2], request.cookies.get(self._cookie, "")
        if self._token and not any(map(self._is_token, offered)):
            return _refused(
                HTTPStatus.UNAUTHORIZED,
                "This server needs its token; open /?token=TOKEN, or send the header 'Authorization: Bearer TOKEN'.",
                {"WWW-Authenticate": "Bearer"},
            )
        if request.method not in ("GET", "HEAD") and headers.get("content-type", "").lower().startswith(_FORMS):
            return _refused(
                HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
                "Forms are not accepted; send Content-Type application/json, or application/octet-stream for a file.",
            )
        return None

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), str(self._token).encode())


def _refused(status: HTTPStatus, sentence: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": sentence}, status, headers)
