"""The scene of a plan: each candidate's score, the leaders, and some of their members adrift."""

from typing import Any

import numpy as np

from seadrift.analysis.wording import percent
from seadrift.arrays import Floats
from seadrift.coast.areas import inside
from seadrift.engine.particles import Status
from seadrift.geo import Box
from seadrift.planning import wording
from seadrift.planning.findings import Findings
from seadrift.plot import run_looks
from seadrift.plot.colours import BLUE, FAINT, INK
from seadrift.plot.deployment_looks import DOUBT, DOUBTFUL, SHADES, TARGET, coverage_grid, framed, path_name
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.flow import flow_layers
from seadrift.plot.interactive.layers import Facts, Layer, Numbers, Scale, State
from seadrift.plot.interactive.scene import Scene, Table, Timeline
from seadrift.times import HOUR, from_seconds

_LISTED = ("rank", "id", "release (UTC)", "adds", "covered", "chance", "inside", "landing", "95% range", "median h")


def deployment_scene(found: Findings, notes: list[str]) -> Scene:
    scenario, first = found.scenario, found.paths[0].seconds
    target = layers.lines(
        "Target", run_looks.outline(found.survey.course.target), TARGET, width=2.2, fill=0.0 if found.reach_km else 0.08
    )
    together = all(paths.seconds[0] == first[0] for paths in found.paths)
    around = framed(found)
    shown = [
        *(_cover(found) if found.reach_km else _scores(found)),
        *(flow_layers(scenario.forcing, *around, lambda *_: first, scenario.bridge) if together else ()),
        target,
        *_members(found),
        *_leaders(found),
    ]
    return Scene(
        wording.title(found),
        wording.subtitle(found),
        shown,
        Timeline((first - first[0]) / HOUR, from_seconds(first[0]) if together else None),
        notes=[wording.verdict(found), *wording.caveats(found), *notes],
        tables=[_table(found)] if found.ranking.leaders else [],
        provenance=found.provenance,
        credit=run_looks.moved_by(scenario),
        bounds=Box.around(*around),
        coastline=scenario.coastline,
    )


def _scores(found: Findings) -> list[Layer]:
    rows, cell, doubt = found.rows, found.survey.candidates.cell, found.unknown >= DOUBT
    lon, lat, name = rows["lon"], rows["lat"], wording.MEASURES[found.aim]
    factor, unit = (1, "hours") if found.aim == "time" else (100, "% of members")
    score, scale = factor * rows[found.column], Scale(SHADES, 0, factor * found.top_of_scale, unit)
    if cell:
        east, north, cells = found.gridded(np.where(score > 0, score, np.nan))
        shown = [layers.raster(name, [(_box(east, north, cell), cells)], scale), _candidates(found)]
    else:
        size = float(np.clip(120 / np.sqrt(len(lon)), 6, 20))
        shown = [layers.points(name, lon, lat, scale, values=score, size=size, **_described(found, len(lon)))]
    unsure = f"Over {percent(DOUBT)} left the data"
    return shown + [layers.points(unsure, lon[doubt], lat[doubt], DOUBTFUL, symbol="cross", size=5)] * bool(doubt.any())


def _cover(found: Findings) -> list[Layer]:
    lon, lat, chances = coverage_grid(found)
    chances[~inside(found.survey.course.target, *np.meshgrid(lon, lat))] = np.nan
    name, scale = f"Chance of a pass within {found.reach_km:g} km", Scale(SHADES, 0, 100, "% of fleets")
    box = _box(lon, lat, (lon[1] - lon[0], lat[1] - lat[0]))
    return [layers.raster(name, [(box, 100 * chances)], scale, fades=True), _candidates(found)]


def _box(lon: Floats, lat: Floats, cell: tuple[float, float]) -> Box:
    """Of the cells about a grid's points."""
    return Box(lon[0] - cell[0] / 2, lon[-1] + cell[0] / 2, lat[0] - cell[1] / 2, lat[-1] + cell[1] / 2)


def _candidates(found: Findings) -> Layer:
    rows = found.rows
    return layers.points("Candidates", rows["lon"], rows["lat"], FAINT, size=2, **_described(found, len(rows["lon"])))


def _members(found: Findings) -> list[Layer]:
    lon, lat, status = (np.concatenate([paths[k] for paths in found.paths]) for k in (1, 2, 3))
    fates = [fate for fate in run_looks.FATE_COLOURS if (status == fate).any()]
    state = np.zeros(len(Status), np.int8)
    state[fates] = range(len(fates))
    states = [State(run_looks.fate_name(fate, False), run_looks.FATE_COLOURS[fate]) for fate in fates]
    return [
        layers.lines(path_name(found), zip(lon, lat, strict=True), BLUE, width=0.8, opacity=0.4).unframed(),
        layers.movers("Those members", lon, lat, state[status], states, size=5).unframed(),
    ]


def _leaders(found: Findings) -> list[Layer]:
    if not (count := found.ranking.leaders):
        return []
    lon, lat = (found.rows[axis][:count] for axis in ("lon", "lat"))
    labels, about = [wording.name(found, k) for k in range(count)], _described(found, count)
    if found.reach_km:
        return [layers.points("Release", lon, lat, INK, symbol="star", size=17, labels=labels, **about)]
    return [
        layers.points("Leaders", lon, lat, INK, size=7, labels=labels, **about),
        layers.points("Best", lon[:1], lat[:1], INK, symbol="star", size=19, **_described(found, 1)),
    ]


def _described(found: Findings, count: int) -> dict[str, Any]:
    """What the first rows tell on hover."""
    rows = {name: values[:count] for name, values in found.rows.items()}
    shares = {
        "Adds": "gain",
        "Chance": "chance",
        "Lands in it": "landed",
        "Beached": "beached",
        "Left data": "left_data",
    }
    hours = {"First": "first_hours", "Median": "median_hours", "90% by": "p90_hours", "Inside": "hours_inside"}
    facts: Facts = {
        "Release": rows["time"],
        **{label: Numbers(100 * rows[key], "%") for label, key in shares.items() if np.any(rows.get(key, 0))},
        **{label: Numbers(rows[key], "h") for label, key in hours.items()},
        "Members": Numbers(rows["members"], decimals=0),
    }
    return {"titles": [f"Rank {wording.name(found, k)}" for k in range(count)], "facts": facts}


def _table(found: Findings) -> Table:
    headings, *cells = wording.table(found)
    kept = [k for k, heading in enumerate(headings) if heading in _LISTED][:4]  # as many as the panel holds
    places = found.rows["lon"][: len(cells)], found.rows["lat"][: len(cells)]
    return Table(
        "Chosen points" if found.reach_km else "Leaders",
        ["" if k == 0 else headings[k] for k in kept],
        [[row[k] for k in kept] for row in cells],
        places,
        wording.rescoring(found),
        [place for place, k in enumerate(kept) if headings[k] not in _LISTED[:3]],
    )
