"""The addresses of the API for what the server holds: itself, its datasets, its watch and the coast."""

from dataclasses import asdict
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from seadrift._version import __version__
from seadrift.geo import Box
from seadrift.plot.interactive.land import coast_json
from seadrift.web.dataset import Reading
from seadrift.web.exchange import JSON, body_of, in_turn, number_in, site_of
from seadrift.web.forms import parsed
from seadrift.web.limits import Refusal


async def _about(request: Request) -> Response:
    site = site_of(request)
    about = {"version": __version__, "watch": bool(site.watch), "limits": asdict(site.limits)}
    return JSONResponse(about | await in_turn(site, site.choices.to_dict))


async def _datasets(request: Request) -> Response:
    site = site_of(request)
    await in_turn(site, site.refresh)
    return JSONResponse(await in_turn(site, lambda: [each.to_dict() for each in site.datasets.all()]))


async def _upload(request: Request) -> Response:
    site, name = site_of(request), request.query_params.get("name", "")
    path = await site.datasets.receive(name, int(request.headers.get("content-length", 0)), request.stream())
    return _understood(await in_turn(site, lambda: site.datasets.admit(path).to_dict()), HTTPStatus.CREATED)


async def _dataset(request: Request) -> Response:
    site, id = site_of(request), request.path_params["id"]
    if request.method == "DELETE":
        await in_turn(site, lambda: site.datasets.remove(id))
        return Response(status_code=HTTPStatus.NO_CONTENT)
    if request.method == "PUT":
        reading = parsed(Reading, await body_of(request))
        return _understood(await in_turn(site, lambda: site.datasets.reread(id, reading).to_dict()), HTTPStatus.OK)
    await in_turn(site, lambda: site.refresh([id]))
    return JSONResponse(await in_turn(site, lambda: site.datasets.get(id).to_dict()))


def _understood(dataset: dict[str, object], status: HTTPStatus) -> Response:
    return JSONResponse(dataset, HTTPStatus.UNPROCESSABLE_ENTITY if dataset["error"] else status)


async def _scene(request: Request) -> Response:
    site, query = site_of(request), request.query_params
    return Response(
        await in_turn(site, lambda: site.overview(query.get("tracks"), query.getlist("forcing"))), media_type=JSON
    )


async def _coast(request: Request) -> Response:
    box = Box(*(number_in(request, side) for side in ("west", "east", "south", "north")))
    pixels = int(number_in(request, "pixels", 1500))
    return Response(await in_turn(site_of(request), lambda: coast_json(box, pixels)), media_type=JSON)


async def _watch(request: Request) -> Response:
    site = site_of(request)
    if not site.watch:
        raise Refusal(HTTPStatus.NOT_FOUND, "The server shows no watch; start it with --watch, or run the job fleet.")
    return JSONResponse(await in_turn(site, site.watch.status))


ROUTES = [
    Route("/api", _about),
    Route("/api/datasets", _datasets),
    Route("/api/datasets", _upload, methods=["POST"]),
    Route("/api/datasets/{id}", _dataset, methods=["GET", "PUT", "DELETE"]),
    Route("/api/scene", _scene),
    Route("/api/coast", _coast),
    Route("/api/watch", _watch),
]
