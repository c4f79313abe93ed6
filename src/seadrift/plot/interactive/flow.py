"""The forcing around some places, as arrows."""

from collections.abc import Callable

import numpy as np

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.engine import sample
from seadrift.engine.gaps import Bridge
from seadrift.fields import Forcing
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.layers import Layer, State
from seadrift.plot.view import View

_LOOKS = {"current": ("Current", "#6f9bb8"), "wind": ("Wind", "#8a63b8"), "stokes": ("Stokes drift", "#3f9c8b")}
_BRIDGED = State("Bridged across a hole", "#c4a77d")
_EACH_WAY, _MOST_POINTS, _HALVINGS = 20, 3200, 6
_NEARBY = np.add.outer(np.arange(-4, 5), 1j * np.arange(-4, 5)).ravel()


def flow_layers(
    forcing: Forcing,
    lon: Floats,
    lat: Floats,
    seconds_at: Callable[[Floats, Floats], Floats],
    bridge: Bridge | None = None,
) -> list[Layer]:
    """One for each field that has values there; all but the first are hidden.

    `seconds_at` gives the time of each frame at some places, on (place, time) or (time,).
    """
    if not forcing.fields or not (known := np.isfinite(lon + lat)).any():
        return []
    lattice, even = _lattice(lon[known], lat[known])
    found: list[Layer] = []
    for role, field in forcing.fields.items():
        wanted = field.spans(*lattice[:2]) & (lattice[2] > (0.99 * even if found else 0))
        east, north, spacing = (values[wanted] for values in lattice)
        if not len(east):
            continue
        points = east[:, None], north[:, None], seconds_at(east, north)
        velocity = sample(field, *points, current=role == "current")
        holes = np.isnan(velocity)
        if role == "current" and bridge and holes.any():
            velocity[holes] = sample(field, *(each[holes] for each in np.broadcast_arrays(*points)), bridge=bridge)
        if (wet := np.isfinite(velocity).any(axis=1)).any():
            (name, colour), marked = _LOOKS[role], ((holes & np.isfinite(velocity))[wet], _BRIDGED)
            layer = layers.arrows(name, east[wet], north[wet], velocity[wet], spacing[wet], colour, marked=marked)
            found.append(layer.hidden() if found else layer)
    return found


def coarsest_stride(column: Ints, row: Ints) -> Ints:
    """The largest power of two, up to 1024, that divides both: the sparsest lattice that each point is part of."""
    both = column | row | 1024
    return both & -both


def _lattice(lon: Floats, lat: Floats) -> tuple[tuple[Floats, Floats, Floats], float]:
    """Even over twice the view, and finer beside the places. Returns positions, spacings, and the even one."""
    lon, lat = (degrees[:: degrees.size // 5000 + 1] for degrees in (lon, lat))
    view = View.around(lon, lat, 1.0)
    places = view.project(lon + 360.0 * np.round((view.lon - lon) / 360.0), lat)
    even = step = 2 * max(view.corner.real, view.corner.imag) / _EACH_WAY
    axis = np.arange(-_EACH_WAY, _EACH_WAY + 1)
    nodes: Vectors = np.add.outer(axis, 1j * axis).ravel()
    for _ in range(_HALVINGS):
        finer = np.union1d(2 * nodes, np.add.outer(np.unique(np.round(2 * places / step)), _NEARBY))
        if len(finer) > _MOST_POINTS:
            break
        nodes, step = finer, step / 2
    east, north = view.locate(nodes * step)
    real = (np.abs(north) < 90.0) & (np.abs(east - view.lon) < 180.0 if view.flat else True)
    spacing = step * coarsest_stride(nodes.real.astype(int), nodes.imag.astype(int))
    return (east[real], north[real], spacing[real]), even
