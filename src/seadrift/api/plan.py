"""`plan`: where and when to release, so as to reach, stay in or cover a target."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from seadrift.api.objects import ObjectSource, load_object
from seadrift.api.simulate import simulate
from seadrift.cluster import Scheduler, connect
from seadrift.engine.release import Release
from seadrift.engine.scenario import DEFAULT_HOURS
from seadrift.fields import Forcing
from seadrift.io.output import provenance
from seadrift.io.shapes import file_of
from seadrift.planning import checks
from seadrift.planning.candidates import as_release, candidates_of, land_test, outside
from seadrift.planning.findings import Findings
from seadrift.planning.places import Place, read_place, square_km, target_area
from seadrift.planning.ranking import Members, choose_together, rank
from seadrift.planning.scorer import DOING, Scorer
from seadrift.planning.survey import Survey
from seadrift.planning.sweeping import sites_in
from seadrift.planning.trials import course_of
from seadrift.progress import progress
from seadrift.results.deployment import Deployment
from seadrift.results.simulation import Simulation
from seadrift.times import HOUR, DurationLike, TimeLike, parse_duration

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline
    from seadrift.engine.behaviours import Behaviour
    from seadrift.io.shapes import ShapeSource
    from seadrift.registry import ModelSource

_PROBES = 256  # particles in the run that is checked, and never made
_OF_THE_PROBE = ("particles", "every_seconds", "release_over_seconds")
_REACHES_ACROSS = 20


class Motion(TypedDict, total=False):
    """The options of `simulate` that say how things move."""

    step: DurationLike | None
    diffusivity: float | None
    memory: DurationLike | None
    coast: str
    coastline: "ShapeSource | Coastline | None"
    beaching: float | None
    beaching_every: DurationLike | None
    refloat: DurationLike | None
    bridge_hours: float
    bridge_km: float
    behaviour: "Behaviour | Callable[[Any, float], Any] | None"
    extend: "ModelSource | None"
    seed: int
    device: str


def plan(
    forcing: Forcing,
    target: Place,
    release: "Release | Place | None" = None,
    *,
    at: TimeLike | None = None,
    window: DurationLike | None = None,
    every: DurationLike | None = None,
    hours: float | None = None,
    by: str | None = None,
    within_km: float | None = None,
    choose: int | None = None,
    reach_km: float | None = None,
    candidates: int = 500,
    members: int = 100,
    object: ObjectSource = None,
    scheduler: Scheduler = None,
    **motion: Unpack[Motion],
) -> Deployment:
    """Rank the points where a release is possible, by following `members` particles from each for `hours`.

    `target` is a box (west, south, east, north), a circle (lon, lat, km), a point, vertices, WKT, GeoJSON, a Shapely
    geometry or a file of shapes. Coming `within_km` of it counts: by default 1 for a point, a line or land.
    `release` is any of those, over which about `candidates` points are spread at sea, or a table of points, which may
    have ids and times. By default it is the target. Release is `at` a time, and again `every` 6 h through a `window`.

    `by` is `chance` of reaching the target, `time` afloat in it, or `landing` in it. The default is `chance`, or `time`
    with no `release`. `choose` picks that many points whose drifters together pass within `reach_km` of most of the
    target. A Dask `scheduler` shares the work. The other options are those of `simulate`.
    """
    aim = checks.aim(by or ("time" if release is None else "chance"))
    checks.numbers(hours, candidates, members, choose, reach_km)
    waits, drifter = checks.waits(window, every), load_object(object)
    area, notes = target_area(read_place(target), within_km)
    release = as_release(area if release is None else release)
    release, cut = outside(area, release) if aim != "time" and not choose else (release, [])
    checks.size(np.size(release.lon) if release.shape is None else candidates, len(waits), choose)
    probe = replace(release, particles=math.ceil(_PROBES / np.size(release.lon)) + 1, over=window)
    late = waits[-1] + checks.spread_of_times(release, at)

    def checked(hours: float | None) -> Simulation:
        return simulate(forcing, probe, at=at, hours=hours, object=drifter, **motion)

    if hours is None:
        hours = DEFAULT_HOURS if motion.get("extend") else checks.hours_left(checked(None).scenario, late)
    run = checked(hours + late / HOUR)
    checks.can_land(aim, scenario := run.scenario)
    points, left_out = candidates_of(release, candidates, scenario)
    checks.size(len(points.lon), len(waits), choose)
    notes = [*scenario.notes, *notes, *cut, *left_out, *checks.reachable(area, scenario)]
    if choose and reach_km is None:
        reach_km = float(f"{math.sqrt(square_km(area)) / _REACHES_ACROSS:.1g}")
    sites = sites_in(area, reach_km, land_test(scenario)) if reach_km else None
    course = course_of(scenario, drifter, hours * HOUR, area, sites)
    sets = Members(1, 1) if course.certain else Members.from_first(members)
    survey, total = Survey(course, points, waits), sets.in_all(len(points.lon), len(waits), choose)
    checks.work(total, course.seconds / scenario.step)
    inputs = [*run.inputs, *filter(None, [file_of(target)])]
    with connect(scheduler, forcing.sources) as cluster, progress(DOING, total) as advance:
        scorer = Scorer(survey, cluster, advance)
        ranking = choose_together(scorer, aim, sets, choose) if choose else rank(scorer, aim, sets)

    settings = {name: value for name, value in run.provenance["settings"].items() if name not in _OF_THE_PROBE}
    settings |= {"hours": hours, "by": aim, "candidates": len(points.lon), "members": sets.first}
    settings |= {"target_bounds": list(area.bounds), "release_waits_seconds": waits.tolist()}
    settings |= {"choose": choose, "reach_km": reach_km} if choose else {}
    return Deployment(Findings(survey, ranking, aim, sets, reach_km, provenance(inputs, **settings)), inputs, notes)


def to_fetch(
    given: Forcing,
    target: Place,
    release: Release | None,
    at: str | None,
    window: str | None,
    hours: float | None,
    within_km: float | None,
) -> tuple[Release, str | None, float]:
    """What `fetch_forcing` needs for a plan: where, from when (unless the points say), and for how many hours."""
    from seadrift.api.fetch_forcing import start_of

    checks.duration(hours)
    release = as_release(release or target_area(read_place(target), within_km)[0])
    late = (parse_duration(window) if window else 0) + checks.spread_of_times(release, at)
    start = str(start_of(release, given, at, hours)) if release.time is None else None
    return release, start, (hours or DEFAULT_HOURS) + late / HOUR
