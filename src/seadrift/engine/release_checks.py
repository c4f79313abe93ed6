"""The reasons for refusing a release."""

from typing import TYPE_CHECKING

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.times import parse_duration

if TYPE_CHECKING:
    from seadrift.engine.release import Release

MOST_PARTICLES = 2_000_000_000
MOST_ON_ONE_MACHINE = 20_000_000
MOST_RADIUS_KM = 5000


def possible(release: "Release") -> None:
    points, each, radius = _points(release), release.particles, release.radius_km
    if not isinstance(each, int | np.integer) or not 1 <= points * int(each) <= MOST_PARTICLES:
        raise SeadriftError(
            f"Cannot release {each} particles at each point; "
            f"give a whole number that makes from 1 to {MOST_PARTICLES:,} in all."
        )
    if not isinstance(radius, int | float | np.number) or not 0 <= radius <= MOST_RADIUS_KM:
        raise SeadriftError(f"The radius is {radius}; give from 0 to {MOST_RADIUS_KM:,} km.")
    if release.shape is not None and (radius or points > 1):
        raise SeadriftError("A radius goes with points, and this release is a line or an area; leave it out.")
    if release.over is not None and parse_duration(release.over) and len(release) == 1:
        raise SeadriftError(f"One particle cannot be spread over {release.over}; give more --particles.")


def fits_one_machine(release: "Release") -> None:
    if len(release) > MOST_ON_ONE_MACHINE:
        raise SeadriftError(
            f"Cannot release {len(release):,} particles on one machine; give up to {MOST_ON_ONE_MACHINE:,} in all, "
            "or simulate them on a cluster with --scheduler."
        )


def _points(release: "Release") -> int:
    """How many there are, if they are all places."""
    try:
        lon, lat = np.asarray(release.lon, float).ravel(), np.asarray(release.lat, float).ravel()
    except (TypeError, ValueError):
        raise SeadriftError("Cannot read the release; give its longitude and latitude as numbers.") from None
    sizes = {len(lat), np.size(lon if release.ids is None else release.ids)}
    if not len(lon) or sizes != {len(lon)} or np.size(release.time) not in (1, len(lon)):
        raise SeadriftError("A release needs at least one point; give as many latitudes, times and ids as longitudes.")
    if len(bad := np.flatnonzero(~((np.abs(lon) <= 360) & (np.abs(lat) <= 90)))):
        raise SeadriftError(
            f"Cannot release at {lon[bad[0]]:g}, {lat[bad[0]]:g}; give the longitude first, "
            "then a latitude from -90 to 90."
        )
    return len(lon)
