"""The scene of a forecast of currents: arrows over the speed, from the last observations on."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pykdtree.kdtree import KDTree

from seadrift.analysis.clouds import unit_vectors
from seadrift.arrays import Floats, Ints
from seadrift.currents.layouts import lead_hours
from seadrift.currents.prediction import ORIGINS, CurrentPrediction
from seadrift.currents.site import Site
from seadrift.geo import EQUATOR_RADIUS, SHORTEST_DEGREE, Box
from seadrift.plot.colours import INK, RED
from seadrift.plot.current_forecast_looks import HINDCAST_NOTE, headings
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.flow import coarsest_stride
from seadrift.plot.interactive.layers import Numbers, Scale, State
from seadrift.plot.interactive.scene import Scene, Table, Timeline, evenly
from seadrift.times import clock

_SPEEDS = ("#fdfbe3", "#dcefc6", "#a5d8bd", "#6bbcc4", "#4f93c4")
_MOST_VALUES = 1_500_000


def currents_scene(forecast: CurrentPrediction) -> Scene:
    mean, site, issue = forecast.mean, Site.of(forecast.mean), forecast.shown - 1
    times = np.union1d(evenly(len(mean)), issue)
    box, cells, stride = _even_grid(site, _MOST_VALUES // len(times))

    def on_cells(values: NDArray[Any], chosen: Ints) -> NDArray[Any]:
        return values.reshape(len(mean), -1)[times[:, None], chosen.ravel()].T

    velocity = np.where(cells.reshape(-1, 1) < 0, np.nan, on_cells(mean.values, cells))
    water = np.isfinite(velocity).any(axis=1).reshape(cells.shape)
    speed, points, (row, column) = np.abs(velocity), cells[water], np.nonzero(water)
    origin = on_cells(forecast.origin, points)
    facts: dict[str, Numbers | NDArray[Any]] = {"Origin": np.array(ORIGINS, object)[origin]}
    if (spread := forecast.spread) is not None:
        facts["Expected error"] = Numbers(on_cells(spread, points), "m/s", 2)
    lon, lat = site.lon.flat[points], site.lat.flat[points]
    spacing = _cell_metres(box, cells.shape) * coarsest_stride(column, row)
    marked = origin == ORIGINS.index("filled"), State("A gap that the model filled", RED)
    arrows = layers.arrows("Current", lon, lat, velocity[water.ravel()], spacing, INK, marked=marked, facts=facts)
    fastest = math.ceil(20 * max(float(np.nanpercentile(speed, 99.95)), 0.01)) / 20
    grids = [(box, each.reshape(cells.shape)) for each in speed.T]
    notes = list(forecast.notes)
    if forecast.past.silence:
        notes.append(f"The last observation was at {clock(forecast.last_observed)} UTC.")
    if stride > 1:
        notes.append(f"The map shows 1 point in {stride} each way; a .nc file has them all.")
    return Scene(
        *headings(forecast),
        [layers.raster("Speed", grids, Scale(_SPEEDS, 0, fastest, "m/s")), arrows.framing(lon, lat)],
        Timeline(lead_hours(forecast)[times], forecast.issued, int(np.searchsorted(times, issue))),
        stamps={"hindcast": HINDCAST_NOTE} if forecast.hindcast else {},
        notes=notes,
        tables=[_table(forecast)],
        provenance=forecast.provenance,
    )


def _table(forecast: CurrentPrediction) -> Table:
    leads, spread = lead_hours(forecast), forecast.spread
    times = forecast.shown - 1 + evenly(len(forecast.outlook.mean) + 1, 5)[1:]
    columns = {"speed": np.abs(forecast.mean.values[times])} | ({} if spread is None else {"error": spread[times]})
    means = np.nanmean(list(columns.values()), axis=(2, 3)).T
    rows = [(f"{leads[k]:g} h", *(f"{mean:.2f}" for mean in row)) for k, row in zip(times, means, strict=True)]
    nowhere, caption = (
        np.full(len(rows), np.nan),
        "In m/s" + ", with the expected error of each component" * (len(columns) - 1),
    )
    return Table("Means over the grid", ("ahead", *columns), rows, (nowhere, nowhere), caption, figures=(1, 2))


def _even_grid(site: Site, most: int) -> tuple[Box, Ints, int]:
    """Equal cells, the flat index of the site's point in each (or −1), and how many points a cell is wide.

    The cells of an evenly spaced site are centred on its points. Those of any other take the nearest.
    """
    known = np.flatnonzero(np.isfinite(site.lon + site.lat))
    places, box = unit_vectors(site.lon.flat[known], site.lat.flat[known]), Box.around(site.lon, site.lat)
    tree, stride = KDTree(places), math.ceil(math.sqrt(site.lon.size / most))
    gaps = tree.query(places, min(4, len(places)))[0].reshape(len(places), -1)[:, -1].clip(1e-5)
    shape = np.array(site.lon.shape)
    if shape.min() == 1 or np.ptp(site.lon, axis=0).any() or np.ptp(site.lat, axis=1).any():
        wanted = _metres(box) / (0.6 * EQUATOR_RADIUS * np.median(gaps)) + 1
        shape, stride = np.ceil(wanted).astype(int), math.ceil(math.sqrt(np.ceil(wanted).prod() / most))
    sizes = stride * np.maximum([box.north - box.south, box.east - box.west], 1e-3) / np.maximum(shape - 1, 1)
    rows, columns = -(-shape // stride)
    lat, lon = np.meshgrid(
        box.south + sizes[0] * np.arange(rows), box.west + sizes[1] * np.arange(columns), indexing="ij"
    )
    apart, nearest = tree.query(unit_vectors(lon.ravel(), lat.ravel()))
    south, west = box.south - float(sizes[0]) / 2, box.west - float(sizes[1]) / 2
    whole = Box(west, west + float(columns * sizes[1]), south, south + float(rows * sizes[0]))
    return whole, np.where(apart <= 0.75 * gaps[nearest], known[nearest], -1).reshape(lon.shape), stride


def _metres(box: Box) -> Floats:
    """Height and width."""
    narrowing = math.cos(math.radians((box.south + box.north) / 2))
    return SHORTEST_DEGREE * np.array([box.north - box.south, (box.east - box.west) * narrowing])


def _cell_metres(box: Box, shape: tuple[int, ...]) -> float:
    return float(np.sqrt(np.prod(_metres(box) / shape)))
