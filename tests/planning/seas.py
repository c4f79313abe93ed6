"""Flat kilometres about a point in the open Pacific, in which flows have known answers."""

import numpy as np
import pandas as pd
from engine.flows import axis, field

from seadrift.fields import Forcing

LON, LAT = -120.0, 0.0
KM_A_DEGREE = np.array([111.3195, 110.5743])


def at(east, north, lon=LON):
    return lon + np.asarray(east) / KM_A_DEGREE[0], LAT + np.asarray(north) / KM_A_DEGREE[1]


def box(west, south, east, north, lon=LON):
    return *at(west, south, lon), *at(east, north, lon)


def points(east, north, lon=LON, **columns):
    east, north = np.broadcast_arrays(*at(np.atleast_1d(east), north, lon))
    return pd.DataFrame({"id": [f"p{k}" for k in range(len(east))], "lon": east, "lat": north, **columns})


def km(rows):
    return (np.asarray(rows["lon"]) - LON) * KM_A_DEGREE[0] + 1j * (np.asarray(rows["lat"]) - LAT) * KM_A_DEGREE[1]


def sea(velocity, hours=None, lon=LON, half=3.0):
    """`velocity` is in m/s, or a function of kilometres (east + 1j × north) and hours."""

    def flow(x, y, t):
        return velocity((x - lon) * KM_A_DEGREE[0] + 1j * (y - LAT) * KM_A_DEGREE[1], t) + 0 * (x + y + t)

    return Forcing(field(flow if callable(velocity) else velocity, axis(lon, half), axis(LAT, half), hours))


def by_id(plan):
    rows = plan.to_pandas()
    return rows.set_index(rows.id.str[1:].astype(int)).sort_index()
