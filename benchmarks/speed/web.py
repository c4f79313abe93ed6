"""The web API at three sizes, a click until it is drawn, and many requests at once. Each answer is checked."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import seadrift as sd

from .features import FEATURES, PLAN, SPILL
from .inputs import fields, tracks
from .measure import JobFailed, scratch
from .report import cells
from .scaling import growth
from .server import serving

CLICK_SECONDS, CLICK_PARTICLES, AT_ONCE = 1.2, 10_000, 20

METHOD = """\
One warm `seadrift serve`, with the files already uploaded. A request lasts until its whole answer, with the map's
scene, has arrived; CPU time and memory are the server's. The click is on the real page, in headless Chromium with no
GPU, until it is painted. For each request, a downloaded table must equal the Python call's."""


@dataclass(frozen=True)
class Request:
    kind: str
    like: str
    """The feature whose sizes it has."""
    order: Callable
    """Of a size, the body. `tracks` and `forcing` are paths, which become the ids of their uploads."""
    download: str
    python: Callable
    """Of the tracks, the forcing and the rest of that body: what saves the same file."""


def _sea():
    return [fields.currents(), fields.wind()]


def _spill(_, sea, lon, lat, particles, **options):
    return lambda path: sd.simulate(sea, sd.Release(lon, lat, particles), **options).save(cloud=path)


FORECAST = Request(
    "forecast",
    "forecast with grids",
    lambda size: {"tracks": tracks.fleet(size), "forcing": _sea()},
    "forecast.csv",
    lambda fleet, sea, **options: sd.forecast(fleet, sea, **options).save,
)
SIMULATE = Request(
    "simulate", "simulate to .html", lambda size: SPILL | {"particles": size, "forcing": _sea()}, "cloud.csv", _spill
)
REQUESTS = (
    FORECAST,
    SIMULATE,
    Request(
        "plan",
        "plan",
        lambda size: PLAN | {"candidates": size, "forcing": _sea()},
        "plan.csv",
        lambda _, sea, **options: sd.plan(sea, **options).save,
    ),
    Request(
        "currents",
        "currents",
        lambda size: {"forcing": [fields.radar(size)]},
        "currents.csv",
        lambda _, radar: sd.forecast_currents(radar).save,
    ),
    Request(
        "screen",
        "screen",
        lambda size: {"tracks": tracks.fixes(size)},
        "events.csv",
        lambda fixes, _: lambda path: sd.screen(fixes).save(events=path),
    ),
)
NAMES_TO_PICK = {"web", "click", "crowd", *(request.kind for request in REQUESTS)}


def run(report):
    report.table("The web API", METHOD, "Request", "Size", "Wall s", "CPU s", "Peak MB")
    if not report.wants(*NAMES_TO_PICK):
        return
    with report.attempt("The server"), serving() as server:
        for name, job in ("click", _click), ("crowd", _crowd):
            if report.wants("web", name):
                with report.attempt(f"The web's {name}"):
                    job(report, server)
        for request in REQUESTS:
            if report.wants("web", request.kind):
                with report.attempt(f"/api/{request.kind}"):
                    _at_each_size(report, server, request)


def _at_each_size(report, server, request):
    feature = next(feature for feature in FEATURES if feature.name == request.like)
    sizes, costs, name = report.sizes(feature.sizes), [], f"`/api/{request.kind}`"
    server.job(request.kind, _uploaded(server, request.order(sizes[0])))
    for size in sizes:
        body = _uploaded(server, order := request.order(size))
        answer, cost = server.timed(lambda body=body: server.job(request.kind, body))
        _check(server, request, order, answer)
        report.row(name * (size == sizes[0]), feature.amount(size), *cells(cost))
        costs.append(cost)
    if len(sizes) == 3:
        report.row("", "*growth*", *growth(report, name, sizes, costs))


def _click(report, server):
    from .browser import last_click

    order = SIMULATE.order(CLICK_PARTICLES)
    places = [[order["lon"] + east, order["lat"]] for east in (-0.03, 0)]  # both in view, as the map closes in
    cost, answer = last_click(server, _uploaded(server, order), places)
    _check(server, SIMULATE, order | {axis: answer["request"][axis] for axis in ("lon", "lat")}, answer)
    wall, *rest = cells(cost)
    wall = report.marked(wall, cost.wall <= CLICK_SECONDS, f"A click is drawn in {wall} s, not in about a second.")
    report.row("A click, until drawn", f"{CLICK_PARTICLES:,} particles, 72 h", wall, *rest)


def _crowd(report, server):
    """They all differ, so an answer that went to the wrong client would show."""
    particles, drifters = (100, 1) if report.small else (CLICK_PARTICLES, 10)
    asked = [(SIMULATE, SIMULATE.order(particles) | {"seed": k}) for k in range(AT_ONCE // 2)]
    asked += [(FORECAST, FORECAST.order(drifters) | {"hours": 72 - k}) for k in range(AT_ONCE // 2)]
    kinds, bodies = zip(*((request.kind, _uploaded(server, order)) for request, order in asked), strict=True)
    with ThreadPoolExecutor(AT_ONCE) as clients:
        answers, cost = server.timed(lambda: list(clients.map(server.job, kinds, bodies)))
    for (request, order), answer in zip(asked, answers, strict=True):
        _check(server, request, order, answer)
    size = f"particles: {particles:,} in half; drifters: {drifters} in half"
    report.row(f"{AT_ONCE} at once, all right", size, *cells(cost))


def _uploaded(server, order):
    body = order | {"forcing": [server.dataset(path) for path in order.get("forcing", [])]}
    return body | {"tracks": server.dataset(order["tracks"])} if "tracks" in order else body


def _check(server, request, order, answer):
    """The job is then forgotten, so that it does not count in the next one's memory."""
    options = dict(order)
    fixes, files = options.pop("tracks", None), options.pop("forcing", [])
    forcing = sd.read_forcing(**dict(zip(("currents", "wind"), files, strict=False))) if files else None
    with scratch() as folder:
        request.python(fixes, forcing, **options)(expected := folder / request.download)
        if server.ask("GET", answer["files"][request.download]).content != expected.read_bytes():
            raise JobFailed(f"its {request.download} differs from the Python call's")
    server.ask("DELETE", f"/api/jobs/{answer['id']}")
