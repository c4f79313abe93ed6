"""The sea as five kinds of model would write it: the surface only, hourly, in float32, uncompressed.

Each function gives the dataset, and the same grid as nodes and triangles.
"""

import numpy as np
import xarray as xr
from pyproj import CRS, Proj

from seadrift.coast import on_land
from seadrift.geo import Box

from . import meshes

BOX = Box(west=-12.0, east=-7.8, south=36.2, north=40.6)
ROWS, COLUMNS = 400, 320
DEPTH = 100.0

_LON, _LAT = (
    {"standard_name": "longitude", "units": "degrees_east"},
    {"standard_name": "latitude", "units": "degrees_north"},
)
_LAMBERT = "+proj=lcc +lat_0=38.4 +lat_1=35 +lat_2=45 +lon_0=-20 +ellps=WGS84"


def regular(sea):
    return _on_axes(sea, np.linspace(BOX.west, BOX.east, COLUMNS), np.linspace(BOX.south, BOX.north, ROWS))


def uneven(sea):
    """Cells narrow fourfold toward the coast, and threefold toward the middle latitude."""
    across, up = np.geomspace(4, 1, COLUMNS).cumsum(), (1 + 2 * np.linspace(-1, 1, ROWS) ** 2).cumsum()
    lon = np.interp(across, across[[0, -1]], (BOX.west, BOX.east))
    return _on_axes(sea, lon, np.interp(up, up[[0, -1]], (BOX.south, BOX.north)))


def projected(sea):
    """Lambert's conic projection, with components along its axes."""
    lambert = Proj(_LAMBERT)
    x, y = (
        middle + 1100.0 * (np.arange(count) - count // 2)
        for middle, count in zip(lambert(-9.9, 38.4), (COLUMNS, ROWS), strict=True)
    )
    lon, lat = lambert(*np.meshgrid(x, y), inverse=True)
    turn = np.exp(1j * np.radians(lambert.get_factors(lon, lat).meridian_convergence))
    data = _masked(sea.current(lon, lat) * turn, on_land(lon, lat), ("y", "x"), ("x", "y"), grid_mapping="crs")
    data["crs"] = (), 0, CRS(_LAMBERT).to_cf() | {"proj4": _LAMBERT}
    axes = {
        name: (name, values, {"standard_name": f"projection_{name}_coordinate", "units": "m"})
        for name, values in (("x", x), ("y", y))
    }
    places = {"lon": (("y", "x"), lon, _LON), "lat": (("y", "x"), lat, _LAT)}
    return xr.Dataset(data, _clock(sea.time) | axes | places), meshes.split(lon, lat)


def roms(sea):
    """A C-grid that bends through 25°, with components along it."""
    plane = Proj("+proj=stere +lat_0=38.4 +lon_0=-9.9 +ellps=WGS84")
    radius, column, row = 1000e3, np.arange(COLUMNS) - COLUMNS / 2, np.arange(ROWS)[:, None] - ROWS / 2
    shifts = {"rho": (0, 0), "u": (0, 1), "v": (1, 0), "psi": (1, 1)}
    data = {}
    for kind, (up, across) in shifts.items():
        arc = np.exp(1100.0 / radius * (column[across:] - across / 2 + 1j * (row[up:] - up / 2)))
        lon, lat = plane(radius * (arc.real - 1), radius * arc.imag, inverse=True)
        angle = np.angle(arc) - np.radians(plane.get_factors(lon, lat).meridian_convergence)
        dims = f"eta_{kind}", f"xi_{kind}"
        if kind == "rho":
            sea_cells, mesh = ~on_land(lon, lat), meshes.split(lon, lat)
            data |= {"angle": (dims, angle, {"units": "radians"}), "h": (dims, np.full(lon.shape, DEPTH))}
        beside = np.lib.stride_tricks.sliding_window_view(sea_cells, (1 + up, 1 + across))
        wet = beside.all(axis=(2, 3))
        data |= {f"lon_{kind}": (dims, lon, _LON), f"lat_{kind}": (dims, lat, _LAT), f"mask_{kind}": (dims, wet * 1.0)}
        if kind in ("u", "v"):
            along = np.where(wet, sea.current(lon, lat) * np.exp(-1j * angle), complex(np.nan, np.nan))
            about = {"long_name": f"{kind}-momentum component", "units": "meter second-1"}
            values = (along.real if kind == "u" else along.imag).astype(np.float32)[:, None]
            data[kind] = ("ocean_time", "s_rho", *dims), values, about, {"coordinates": f"lon_{kind} lat_{kind}"}
    levels = {"s_rho": ("s_rho", [-0.5]), "Cs_r": ("s_rho", [-0.5]), "hc": 10.0}
    return xr.Dataset(data | levels, _clock(sea.time, "ocean_time")), mesh


def triangles(sea):
    mesh = lon, lat, corners = meshes.graded(sea.offshore, BOX)
    return fvcom(*mesh, sea.time, sea.current(lon[corners].mean(axis=1), lat[corners].mean(axis=1))), mesh


def fvcom(lon, lat, corners, time, current):
    """FVCOM's Cartesian form, the only one that OpenDrift reads. `current` is on (time, face)."""
    projection = f"+proj=tmerc +lon_0={lon.mean():.3f} +lat_0={lat.mean():.3f} +ellps=WGS84"
    centres = lon[corners].mean(axis=1), lat[corners].mean(axis=1)
    data = {"nv": (("three", "nele"), corners.T[::-1].astype(np.int32) + 1)}
    for dim, short, long, place in ("node", "", "", (lon, lat)), ("nele", "c", "_center", centres):
        x, y = Proj(projection)(*place)
        data |= {f"lon{short}": (dim, place[0], _LON), f"lat{short}": (dim, place[1], _LAT)}
        data |= {f"x{short}": (dim, x, {"units": "meters"}), f"y{short}": (dim, y, {"units": "meters"})}
        data[f"h{long}"] = dim, np.full(len(x), DEPTH, np.float32)
        for name, levels in ("siglay", [-0.5]), ("siglev", [0, -1]):
            data[name + long] = (name, dim), np.outer(levels, np.ones(len(x))).astype(np.float32)
    # FVCOM's own spelling, with its capital.
    data |= _components(current[:, None], ("siglay", "nele"), ("eastward", "Northward"))
    days = (time - np.datetime64("1858-11-17")) / np.timedelta64(1, "D")
    clock = {"units": "days since 1858-11-17 00:00:00", "format": "modified julian day (MJD)", "time_zone": "UTC"}
    about = {"source": "FVCOM", "CoordinateSystem": "Cartesian", "CoordinateProjection": projection}
    return xr.Dataset(data, {"time": ("time", days, clock)}, about)


def in_open_water(lon, lat, time, current):
    axes = {"lon": ("lon", lon, _LON), "lat": ("lat", lat, _LAT)}
    return xr.Dataset(_components(current, ("lat", "lon"), ("eastward", "northward")), _clock(time) | axes)


def on_nodes(lon, lat, corners, time, **flows):
    """The `water` and any `wind` at the nodes of a mesh, which is how OceanTracker holds every grid."""
    data = {"lon": ("node", lon), "lat": ("node", lat), "triangles": (("face", "corner"), corners.astype(np.int32))}
    data["h"] = "node", np.full(len(lon), DEPTH, np.float32)
    data["zeta"] = ("time", "node"), np.zeros((len(time), len(lon)), np.float32)
    for name, values in flows.items():
        data |= {f"{name}_u": (("time", "node"), values.real), f"{name}_v": (("time", "node"), values.imag)}
    return xr.Dataset(data, _clock(time))


GRIDS = {make.__name__: make for make in (regular, uneven, projected, roms, triangles)}


def _on_axes(sea, lon, lat):
    points = np.meshgrid(lon, lat)
    data = _masked(sea.current(*points), on_land(*points), ("lat", "lon"), ("eastward", "northward"))
    axes = {"lon": ("lon", lon, _LON), "lat": ("lat", lat, _LAT)}
    return xr.Dataset(data, _clock(sea.time) | axes), meshes.split(*points)


def _masked(current, land, dims, directions, **about):
    data = _components(np.where(land, complex(np.nan, np.nan), current), dims, directions, **about)
    return data | {"land": (dims, land.astype(np.int8), {"standard_name": "land_binary_mask"} | about)}


def _components(current, dims, directions, **about):
    return {
        name: (
            ("time", *dims),
            values.astype(np.float32),
            {"standard_name": f"{direction}_sea_water_velocity", "units": "m s-1"} | about,
        )
        for name, values, direction in zip("uv", (current.real, current.imag), directions, strict=True)
    }


def _clock(time, name="time"):
    seconds = (time - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
    return {name: (name, seconds, {"standard_name": "time", "units": "seconds since 1970-01-01 00:00:00"})}
