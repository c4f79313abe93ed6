"""The scene of a forecast. Its slider runs over the leads."""

import numpy as np
from pykdtree.kdtree import KDTree

from seadrift.analysis.clouds import unit_vectors
from seadrift.arrays import Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.geo import move
from seadrift.io.writers import forecast_text as text
from seadrift.io.writers.forecast_rows import valid_times
from seadrift.io.writers.forecast_shapes import is_aground
from seadrift.plot.colours import AMBER, BLUE, FAINT, GREEN, ORANGE, RED
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.flow import flow_layers
from seadrift.plot.interactive.layers import Layer, Numbers, State
from seadrift.plot.interactive.scene import MOST_TIMES, Scene, Table, Timeline, evenly
from seadrift.plot.interactive.tracks import fineness, names_of, track_lines
from seadrift.prediction import Prediction
from seadrift.times import HOUR, clock, to_seconds
from seadrift.tracks import Tracks
from seadrift.wording import printable

_MOST_POSITIONS, _MOST_DRIFTERS, _MOST_FIXES, _MOST_SET_ASIDE = 250_000, 50_000, 200_000, 20_000
_LEAST_PAST_HOURS, _FEW = 48, 12


def forecast_scene(
    forecast: Prediction, forcing: Forcing, truth: Tracks | None = None, truth_name: str = "True track"
) -> Scene:
    """`truth` shows what really happened."""
    if not (count := len(forecast.ids)):
        raise SeadriftError("No track has a forecast, so there is nothing to map; save a .csv file to see why.")
    if count > _MOST_DRIFTERS:
        raise SeadriftError(f"Cannot map {count:,} drifters; select at most {_MOST_DRIFTERS:,}, or save a .nc file.")
    leads = evenly(len(forecast.lead_hours), min(MOST_TIMES, _MOST_POSITIONS // count))
    hours, together = forecast.lead_hours[leads], (forecast.issued == forecast.issued[0]).all()
    reach = 1e3 * forecast.radius90_km[:, -1:] * np.sqrt(forecast.elongation[:, -1:]) * 1j ** np.arange(4)
    rim = move(forecast.lon[:, -1:], forecast.lat[:, -1:], reach)

    def seconds_at(lon: Floats, lat: Floats) -> Floats:
        _, nearest = KDTree(unit_vectors(forecast.lon[:, 0], forecast.lat[:, 0])).query(unit_vectors(lon, lat))
        return to_seconds(forecast.issued[nearest])[:, None] + HOUR * hours

    outer, inner = _regions(forecast, leads)
    shown = [outer.framing(*rim), inner, *_past(forecast)]
    if truth:
        true = _between(truth, forecast, 0, forecast.lead_hours[-1])
        shown.append(track_lines(truth_name, true, GREEN, _MOST_FIXES, dashed=True))
    shown += _ahead(forecast, leads)
    flow = flow_layers(forcing, *layers.places_of(shown), seconds_at)
    notes = [*text.extension_lines(forecast), *text.set_aside_lines(forecast), *text.skipped_lines(forecast)]
    if forcing.forecast_from is not None and len(forecast.provenance["settings"].get("currents_forecast_from", ())) > 1:
        notes.append(f"The arrows are of the newest forecast of currents, from {clock(forcing.forecast_from)} UTC.")
    if not together:
        arrows = ", and arrows show the time of the nearest drifter" * bool(flow)
        notes.append(f"The slider counts from each drifter's own issue time{arrows}.")
    return Scene(
        text.title(forecast),
        text.subtitle(forecast),
        [*flow, *shown],
        Timeline(hours, forecast.issued[0] if together else None),
        stamps={"hindcast": text.HINDCAST_NOTE} if forecast.hindcast else {},
        notes=notes,
        tables=[_table(forecast)],
        provenance=forecast.provenance,
    )


def _regions(forecast: Prediction, leads: Ints) -> list[Layer]:
    centres = forecast.lon[:, leads], forecast.lat[:, leads]
    shape = forecast.elongation[:, leads], forecast.bearing[:, leads]
    aground = np.array([is_aground(forecast, track) for track in range(len(forecast.ids))])
    return [
        layers.regions(name, centres, km[:, leads], *shape, colour, ORANGE, dashed=colour == AMBER, over_land=aground)
        for name, km, colour in (
            ("90% region", forecast.radius90_km, AMBER),
            ("50% region", forecast.radius50_km, ORANGE),
        )
    ]


def _between(tracks: Tracks, forecast: Prediction, first: float, last: float) -> Tracks:
    """The fixes between two leads, in hours, of the tracks that were forecast."""
    issued = dict(zip(forecast.ids, to_seconds(forecast.issued), strict=True))
    since = to_seconds(tracks.time) - np.array([issued.get(name, np.nan) for name in tracks.ids])[tracks.track_of_row]
    return tracks.where(tracks.located & (since >= first * HOUR) & (since <= last * HOUR))


def _past(forecast: Prediction) -> list[Layer]:
    past, bad = forecast.past.where(forecast.past.located), forecast.set_aside.where(forecast.set_aside.located)
    ends = past.offsets[1:][np.diff(past.offsets) > 0] - 1
    age = to_seconds(past.time[past.offsets[1:][past.track_of_row] - 1]) - to_seconds(past.time)
    recent = past.where(age <= HOUR * max(forecast.lead_hours[-1], _LEAST_PAST_HOURS))
    found, weight = [track_lines("Past track", recent, BLUE, _MOST_FIXES)], fineness(len(past))
    if len(rows := np.flatnonzero(np.abs(bad.lat) <= 90)[-_MOST_SET_ASIDE:]):
        place, names = (bad.lon[rows], bad.lat[rows]), names_of(bad)[bad.track_of_row[rows]]
        facts = {"Time": bad.time[rows]}
        marks = layers.points("Fix set aside", *place, FAINT, symbol="cross", size=7, titles=names, facts=facts)
        found.append(marks.unframed() if len(past) <= _FEW else marks.hidden())
    names = names_of(past)[past.track_of_row[ends]]
    labels, facts = [printable(name, 24) for name in names], {"Time": past.time[ends]}
    lon, lat = past.lon[ends], past.lat[ends]
    return [
        *found,
        layers.points("Last fix", lon, lat, BLUE, size=11 * weight, labels=labels, titles=names, facts=facts),
    ]


def _ahead(forecast: Prediction, leads: Ints) -> list[Layer]:
    lon, lat, weight = forecast.lon[:, leads], forecast.lat[:, leads], fineness(len(forecast.ids))
    names, times, kind = names_of(forecast.past), valid_times(forecast)[:, leads], "Hindcast"
    kind = kind if forecast.hindcast else "Forecast"
    facts = _facts(forecast, slice(None), leads)
    paths, states = zip(lon, lat, strict=True), [State("Expected position", RED)]
    return [
        layers.lines(kind, paths, RED, width=2.2 * weight, titles=names, times=times.ravel()),
        *([_milestones(forecast)] if len(names) <= _FEW else []),
        layers.movers(
            states[0].name, lon, lat, np.zeros(lon.shape, int), states, size=12 * weight, titles=names, facts=facts
        ),
    ]


def _milestones(forecast: Prediction) -> Layer:
    marked = text.key_leads(forecast)
    track, lead = np.repeat(np.arange(len(forecast.ids)), len(marked)), np.tile(marked, len(forecast.ids))
    labels = [f"{hours:g} h" for hours in forecast.lead_hours[lead]] if len(forecast.ids) <= 2 else []
    name = f"At {', '.join(f'{hours:g}' for hours in forecast.lead_hours[marked])} h"
    place, names = (forecast.lon[track, lead], forecast.lat[track, lead]), names_of(forecast.past)[track]
    facts = _facts(forecast, track, lead)
    return layers.points(name, *place, RED, symbol="diamond", size=6, labels=labels, titles=names, facts=facts)


def _facts(forecast: Prediction, track: Ints | slice, lead: Ints) -> layers.Facts:
    return {
        "Time": valid_times(forecast)[track, lead],
        "50% within": Numbers(forecast.radius50_km[track, lead], "km"),
        "90% within": Numbers(forecast.radius90_km[track, lead], "km"),
        "Status": forecast.status[track, lead],
    }


def _table(forecast: Prediction) -> Table:
    last = forecast.ids, forecast.radius50_km[:, -1], forecast.radius90_km[:, -1], forecast.status[:, -1]
    rows = [
        (printable(name, 60), f"{inner:.1f}", f"{outer:.1f}", status.split(";")[0])
        for name, inner, outer, status in zip(*last, strict=True)
    ]
    title, places = f"At {forecast.lead_hours[-1]:g} h", (forecast.lon[:, -1], forecast.lat[:, -1])
    return Table(title, ("drifter", "50% km", "90% km", "status"), rows, places, figures=(1, 2))
