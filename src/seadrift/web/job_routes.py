"""The addresses of the API for jobs and their downloads."""

import asyncio
import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from seadrift.errors import unknown_name
from seadrift.web.exchange import JSON, body_of, in_turn, number_in, site_of
from seadrift.web.forms import parsed
from seadrift.web.jobs import Job
from seadrift.web.limits import Refusal
from seadrift.web.orders import ORDERS

_LONGEST_WAIT = 60.0


class _Download(FileResponse):
    """Its folder goes when it has been sent, or the client has hung up."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent, ignore_errors=True)


async def _start(kind: str, request: Request) -> Response:
    site, wait, order = site_of(request), _wait(request), parsed(ORDERS[kind], await body_of(request))
    job = Job(kind, json.loads(order.model_dump_json()), site.is_synthetic(order.datasets))
    site.jobs.submit(job, partial(order.answer, site))
    return await _reply(job, wait)


async def _jobs(request: Request) -> Response:
    return JSONResponse(list(map(_state, site_of(request).jobs.all())))


async def _job(request: Request) -> Response:
    jobs = site_of(request).jobs
    job = jobs.get(request.path_params["id"])
    if request.method == "DELETE":
        jobs.remove(job)
        return Response(status_code=HTTPStatus.NO_CONTENT)
    return await _reply(job, _wait(request))


async def _download(request: Request) -> Response:
    site, name = site_of(request), request.path_params["name"]
    if not (job := site.jobs.get(request.path_params["id"])).answer:
        raise Refusal(HTTPStatus.CONFLICT, f"The job is {job.state}, so it has no files; only one that is done has.")
    if name not in job.answer.files:
        raise Refusal(HTTPStatus.NOT_FOUND, str(unknown_name("file", name[:40], job.answer.files)))
    path = await in_turn(site, partial(_written, site.folder, name, job.answer.files[name]))
    return _Download(path, filename=name)


def _written(within: Path, name: str, write: Callable[[Path], object]) -> Path:
    path = Path(tempfile.mkdtemp(dir=within), name)
    try:
        write(path)
    except BaseException:
        shutil.rmtree(path.parent)
        raise
    return path


def _wait(request: Request) -> float:
    return min(number_in(request, "wait", 0), _LONGEST_WAIT)


async def _reply(job: Job, wait: float) -> Response:
    if wait > 0:
        await asyncio.wait([asyncio.wrap_future(job.ended)], timeout=wait)
    state = _state(job)
    if job.failure:
        return JSONResponse(_state(job), job.failure[0])
    if state["state"] != "done" or not job.answer:
        return JSONResponse(state, HTTPStatus.OK if state["state"] == "cancelled" else HTTPStatus.ACCEPTED)
    files = {name: f"/api/jobs/{job.id}/{name}" for name in job.answer.files}
    # The scene is JSON already, and far the largest part.
    rest = json.dumps(state | {"files": files, "result": job.answer.summary}, separators=(",", ":"), allow_nan=False)
    return Response(f'{rest[:-1]},"scene":{job.answer.scene}}}', media_type=JSON)


def _state(job: Job) -> dict[str, Any]:
    state = {name: getattr(job, name) for name in ("id", "kind", "state", "synthetic", "request")}
    if state["state"] == "running" and (progress := job.progress):
        state["progress"] = {"doing": progress[0], "share": round(progress[1], 3)}
    return state | ({"error": job.failure[1]} if job.failure else {})


ROUTES = [
    *(Route(f"/api/{kind}", partial(_start, kind), methods=["POST"], name=kind) for kind in ORDERS),
    Route("/api/jobs", _jobs),
    Route("/api/jobs/{id}", _job, methods=["GET", "DELETE"]),
    Route("/api/jobs/{id}/{name}", _download),
]
