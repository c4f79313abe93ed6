"""Runs whose every snapshot is written by hand, and a square island to land on."""

import numpy as np
import shapely
from engine.flows import LAT, LON, START, axis, field

import seadrift as sd
from seadrift.coast.custom import Coastline
from seadrift.engine import Snapshot
from seadrift.geo import move
from seadrift.times import HOUR, from_seconds


def at(km, origin=(LON, LAT)):
    """The places at east + 1j × north kilometres."""
    return move(*origin, 1e3 * np.asarray(km, complex))


ISLAND = Coastline(shapely.Polygon(np.transpose(at([10 - 4j, 18 - 4j, 18 + 4j, 10 + 4j]))), "island.geojson")


def scripted(km, status=1, stopped=np.nan, *, origin=(LON, LAT), coastline=None, step=HOUR, **measures):
    """Arrays broadcast to (time, particle), and `stopped` is in hours. `runs` counts the runs."""
    km, status, stopped, *values = np.broadcast_arrays(km, status, stopped, *measures.values())
    lon, lat = at(km, origin)
    snapshots = [
        Snapshot(
            START + k * step,
            lon[k],
            lat[k],
            status[k].astype(np.int8),
            START + step * stopped[k],
            {name: each[k].astype(float) for name, each in zip(measures, values, strict=True)},
        )
        for k in range(len(km))
    ]
    release, hours = sd.Release(*origin, km.shape[1]), (len(km) - 1) * step / HOUR
    sea = sd.Forcing(field(0.2, axis(origin[0]), axis(np.clip(origin[1], -87, 87))))
    at_start = {"at": from_seconds(START), "step": "1h", "diffusivity": 0}
    run = sd.simulate(sea, release, hours=hours, coastline=coastline, **at_start)
    run.runs = []
    vars(run._run.scenario)["run"] = lambda report: run.runs.append("run") or iter(snapshots)
    return run


def normal(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 2)) @ [1, 1j]
