"""seadrift's fields and interpolation, made to imitate what a peer does differently."""

from dataclasses import replace

import numpy as np
from pyproj import Geod
from scipy.spatial import KDTree

from seadrift.engine import sample
from seadrift.times import to_seconds

from ..speed.peers.job import STEP

WGS84 = Geod(ellps="WGS84")
PARCELS_RADIUS = np.degrees(1852.0 * 60)

_PLANE_UNIT = 1e5  # metres; makes x and y small enough to pass for degrees


def on_sphere(field, radius):
    """The field that turns as many degrees on WGS84 as `field` does on a sphere."""

    def change(velocity, lat):
        across, along = _radii(lat)
        return (velocity.real * across + 1j * velocity.imag * along) / radius

    return _changed(field, change)


def along_geodesics(field):
    """A step along a geodesic veers from its first heading by, on average, half the convergence of the meridians."""
    return _changed(field, lambda flow, lat: flow * np.exp(-0.5j * flow.real * STEP * np.tan(lat) / _radii(lat)[0]))


def turned_on_wgs84(field, projection):
    """OpenDrift takes the bearing of a grid's y axis on WGS84, even where the projection's Earth is a sphere."""
    lon, lat = field.points
    x, y = projection(lon, lat)
    bearing = WGS84.inv(lon, lat, *projection(x, y + 1, inverse=True))[0]
    turn = np.exp(1j * np.radians(projection.get_factors(lon, lat).meridian_convergence - bearing))
    return _changed(field, lambda flow, _: flow * turn)


def stepped(velocity, lon, lat, start, hours, last_reach):
    """RK4 along geodesics. The last stage is `last_reach` steps out: 1 in the classical method, but ½ in OpenDrift."""
    for seconds in start + np.arange(0, hours * 3600, STEP):
        stages = [velocity(lon, lat, seconds)]
        for reach, later in (0.5, 0.5), (0.5, 0.5), (last_reach, 1):
            stages.append(velocity(*_moved(lon, lat, stages[-1] * reach * STEP), seconds + later * STEP))
        lon, lat = _moved(lon, lat, np.average(stages, 0, [1, 2, 2, 1]) * STEP)
    return np.array([lon, lat])


def linear(field):
    return lambda lon, lat, seconds: sample(field, lon, lat, seconds)


def in_plane(field, projection):
    """Linear in the projection's x and y, between components along them, as the peers are on a projected grid."""

    def north(lon, lat):
        return np.exp(1j * np.radians(projection.get_factors(lon, lat).meridian_convergence))

    x, y = np.array(projection(*field.points)) / _PLANE_UNIT
    plane = replace(_changed(field, lambda flow, _: flow * north(*field.points)), lon=x[0], lat=y[:, 0])
    return lambda lon, lat, seconds: (
        sample(plane, *np.divide(projection(lon, lat), _PLANE_UNIT), seconds) / north(lon, lat)
    )


def nearest(field, faces):
    """The value at the nearest centre of a face, at the nearest time. The centres are a mesh's last points."""
    centres, times = np.array([field.lon[0, -faces:], field.lat[0, -faces:]]), to_seconds(field.time)
    across, along = _radii(middle := np.radians(centres[1].mean()))
    metres = np.radians([across * np.cos(middle), along])
    tree = KDTree(centres.T * metres)

    def velocity(lon, lat, seconds):
        face = tree.query(np.c_[lon, lat] * metres)[1]
        return sample(field, *centres[:, face], times[::-1][np.abs(times[::-1] - seconds).argmin()])

    return velocity


def _moved(lon, lat, metres):
    return WGS84.fwd(lon, lat, 90 - np.angle(metres, deg=True), np.abs(metres))[:2]


def _radii(lat):
    """Of curvature, across the meridian and along it, at a latitude in radians."""
    squash = 1 - WGS84.es * np.sin(lat) ** 2
    return WGS84.a / squash**0.5, WGS84.a * (1 - WGS84.es) / squash**1.5


def _changed(field, change):
    values = field.read(slice(None), slice(None), slice(None))
    flow = change(values[..., 0] + 1j * values[..., 1], np.radians(field.points[1]))
    changed = np.stack([flow.real, flow.imag], -1).astype(np.float32)
    return replace(field, read=lambda *window: changed[window])
