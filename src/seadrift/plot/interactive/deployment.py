"""The scene of a plan: each candidate's score, the leaders, and some of their members adrift."""

from typing import Any

import numpy as np

from seadrift.analysis.wording import percent
from seadrift.arrays import Floats, Ints
from seadrift.coast.areas import inside
from seadrift.engine.particles import Status
from seadrift.geo import Box
from seadrift.planning import wording
from seadrift.planning.findings import Findings
from seadrift.planning.places import circles_the_globe
from seadrift.plot import deployment_looks as looks
from seadrift.plot import run_looks
from seadrift.plot.colours import BLUE, FAINT, INK
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.flow import flow_layers
from seadrift.plot.interactive.layers import Facts, Layer, Numbers, Scale, State
from seadrift.plot.interactive.scene import Scene, Table, Timeline
from seadrift.times import HOUR, from_seconds
from seadrift.wording import printable

_SHARES = {"gain": "Adds", "chance": "Chance", "landed": "Lands in it", "beached": "Beached", "left_data": "Left data"}
_HOURS = {"first_hours": "First", "median_hours": "Median", "p90_hours": "90% by", "hours_inside": "Inside"}
_MOST_NAMED = 1000
_MOST_CROSSED = 0.5  # of the candidates; more would only hide the scores


def deployment_scene(found: Findings, notes: list[str]) -> Scene:
    scenario, first, area = found.scenario, found.paths[0].seconds, found.survey.course.target
    clear = found.reach_km or found.aim == "time" or circles_the_globe(area)  # a fill would tint the scores
    target = layers.lines("Target", looks.edge_of(area), looks.TARGET, width=2.2, fill=0.0 if clear else 0.08)
    together = all(paths.seconds[0] == first[0] for paths in found.paths)
    around = looks.framed(found)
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
        Timeline((first - first[0]) / HOUR, from_seconds(first[0]) if together else None, opens_at=0, since="release"),
        notes=[wording.verdict(found), *wording.caveats(found), *run_looks.notes_to_pass_on(notes, scenario)],
        answers=True,
        tables=[_table(found)] if found.ranking.leaders else [],
        provenance=found.provenance,
        credit=run_looks.moved_by(scenario),
        bounds=Box.around(*around),
        coastline=scenario.coastline,
    )


def _scores(found: Findings) -> list[Layer]:
    rows, cell, name = found.rows, found.survey.candidates.cell, wording.MEASURES[found.aim]
    factor, unit = (1, "hours") if found.aim == "time" else (100, "% of members")
    score, scale = factor * rows[found.column], Scale(looks.SHADES, 0, factor * looks.top_of_scale(found), unit)
    size, shown = float(np.clip(120 / np.sqrt(len(score)), 6, 18)), [_candidates(found)]
    if len(some := np.flatnonzero(score > 0)) and cell:
        east, north, cells = found.gridded(np.where(score > 0, score, np.nan))
        shown.insert(0, layers.raster(name, [(_box(east, north, cell), cells)], scale))
    elif len(some):
        shown.append(_marks(found, name, some, scale, values=score[some], size=size))
    if len(doubt := np.flatnonzero(found.unknown >= looks.DOUBT)):
        across = 5 if cell else size * 0.7
        crosses = _marks(
            found, f"Over {percent(looks.DOUBT)} left the data", doubt, looks.DOUBTFUL, symbol="cross", size=across
        )
        shown.append(crosses.hidden() if cell and len(doubt) > _MOST_CROSSED * len(score) and len(some) else crosses)
    return shown


def _cover(found: Findings) -> list[Layer]:
    lon, lat, chances = looks.coverage_grid(found)
    chances[~inside(found.survey.course.target, *np.meshgrid(lon, lat))] = np.nan
    name, scale = f"Chance of a pass within {found.reach_km:g} km", Scale(looks.SHADES, 0, 100, "% of fleets")
    box = _box(lon, lat, (lon[1] - lon[0], lat[1] - lat[0]))
    return [layers.raster(name, [(box, 100 * chances)], scale, fades=True), _candidates(found)]


def _box(lon: Floats, lat: Floats, cell: tuple[float, float]) -> Box:
    """Of the cells about a grid's points."""
    return Box(lon[0] - cell[0] / 2, lon[-1] + cell[0] / 2, lat[0] - cell[1] / 2, lat[-1] + cell[1] / 2)


def _candidates(found: Findings) -> Layer:
    ids, points = found.rows["id"], found.survey.candidates
    labels = [printable(name, 24) for name in ids[: _MOST_NAMED * points.named]]
    size = 2 if points.cell else float(np.clip(60 / np.sqrt(len(ids)), 2, 6))
    return _marks(found, "Candidates", np.arange(len(ids)), FAINT, size=size, labels=labels)


def _members(found: Findings) -> list[Layer]:
    lon, lat, status = (np.concatenate([paths[k] for paths in found.paths]) for k in (1, 2, 3))
    fates = [fate for fate in run_looks.FATE_COLOURS if (status == fate).any()]
    state = np.zeros(len(Status), np.int8)
    state[fates] = range(len(fates))
    states = [State(run_looks.fate_name(fate, False), run_looks.FATE_COLOURS[fate]) for fate in fates]
    return [
        layers.lines(looks.path_name(found), zip(lon, lat, strict=True), BLUE, width=0.8, opacity=0.4).unframed(),
        layers.movers("Those members", lon, lat, state[status], states, size=5).unframed(),
    ]


def _leaders(found: Findings) -> list[Layer]:
    leaders = np.arange(found.ranking.leaders)
    if found.reach_km:
        return [_marks(found, "Release", leaders, INK, symbol="number", size=19)]
    rest = _marks(found, "Next best", leaders, INK, symbol="number", size=17)
    best = _marks(found, "Best", leaders[:1], looks.BEST, symbol="number", size=21)
    return [rest] * (len(leaders) > 1) + [best] * (len(leaders) > 0)


def _marks(found: Findings, name: str, chosen: Ints, colour: str | Scale, **look: Any) -> Layer:
    """Some of the rows, each of which tells its figures on hover."""
    rows = {key: values[chosen] for key, values in found.rows.items()}
    shares = [key for key in _SHARES if key == found.column or np.any(found.rows.get(key, 0))]
    facts: Facts = {
        "Release": rows["time"],
        **{_SHARES[key]: Numbers(100 * rows[key], "%") for key in shares},
        **{label: Numbers(rows[key], "h") for key, label in _HOURS.items()},
        "Members": Numbers(rows["members"], decimals=0),
    }
    titles = [f"Rank {wording.name(found, k)}" for k in chosen]
    return layers.points(name, rows["lon"], rows["lat"], colour, titles=titles, facts=facts, **look)


def _table(found: Findings) -> Table:
    rows, count = found.rows, found.ranking.leaders

    def entry(k: int) -> tuple[str, str]:
        if found.reach_km:
            gist = f"adds {percent(rows['gain'][k])}, making {percent(rows['coverage'][k])}"
        else:
            arrives = f", median {wording.hours(rows['median_hours'][k])} h" * bool(rows["p90_hours"][k] > 0)
            gist = wording.score(found, k) + arrives
        return f"{wording.name(found, k)} · {gist}", wording.place_and_time(found, k)

    title, places = "Chosen points" if found.reach_km else "Leaders", (rows["lon"][:count], rows["lat"][:count])
    return Table(title, (), list(map(entry, range(count))), places, wording.rescoring(found))
