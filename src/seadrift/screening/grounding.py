"""Telling a buoy that has stopped from one that drifts, or whose feed repeats a stale position."""

from typing import NamedTuple

import numpy as np

from seadrift.arrays import Bools, Floats, Ints
from seadrift.coast import distance_to_land
from seadrift.screening.compiled import kernel, routine
from seadrift.screening.recent import MEMORY
from seadrift.screening.steps import degree_at
from seadrift.times import HOUR, to_seconds
from seadrift.tracks import Tracks

_SHORE = 4e3
_RADII = np.array([0.0, 150.0, 400.0, 1500.0])
# How long it must have stayed within each radius.
_BY_THE_SHORE = HOUR * np.array([12.0, 6, 18, 48])
_AT_SEA = HOUR * np.array([36.0, 12, 30, np.inf])


class Grounding(NamedTuple):
    aground: Bools
    """Or moored, or in fast ice. The rest means nothing where it is not."""
    lon: Floats
    lat: Floats
    radius: Floats
    seconds: Floats
    """How long it has stayed within the radius."""
    by_the_shore: Bools


def find_aground(fixes: Tracks, first: Ints, stop: Ints) -> Grounding:
    """Whether the fixes `first:stop` end aground."""
    still, lon, lat = np.zeros((len(stop), len(_RADII))), np.empty(len(stop)), np.empty(len(stop))
    seconds = to_seconds(fixes.time)
    _measure_stillness(seconds, fixes.lon, fixes.lat, first, stop, still, lon, lat)
    # Time spent repeating one position exactly proves less, since feeds go stale.
    still[:, 1:] *= still[:, 1:] > 1.5 * still[:, :1]
    by_the_shore = (still >= _BY_THE_SHORE).any(axis=1)
    if by_the_shore.any():
        by_the_shore[by_the_shore] = _near_land(lon[by_the_shore], lat[by_the_shore])
    met = still >= np.where(by_the_shore[:, None], _BY_THE_SHORE, _AT_SEA)
    # At sea, only one that has never been seen to move is taken to be moored at the position that it repeats.
    met[:, 0] &= by_the_shore | (still[:, 0] >= 0.9 * np.minimum(seconds[stop - 1] - seconds[first], MEMORY))
    least = met.argmax(axis=1)
    radius, stayed = np.maximum(_RADII[least], _RADII[1]), still[np.arange(len(stop)), least]
    return Grounding(met.any(axis=1), lon, lat, radius, stayed, by_the_shore)


def _near_land(lon: Floats, lat: Floats) -> Bools:
    """To the nearest 100 m or so, since a buoy at rest asks about one place again and again."""
    places, place = np.unique(lon.round(3) + 1j * lat.round(3), return_inverse=True)
    return (distance_to_land(places.real, places.imag, _SHORE + 1) <= _SHORE)[place]


@kernel("grounding")
def _measure_stillness(
    seconds: Floats, lon: Floats, lat: Floats, first: Ints, stop: Ints, still: Floats, at_lon: Floats, at_lat: Floats
) -> None:
    for case in range(len(stop)):
        last, best = stop[case] - 1, np.inf
        degree, centre = degree_at(lat[last]), last
        recent = range(max(first[case], last - 4), last + 1)
        for i in recent:  # the most central of the last five fixes
            apart = 0.0
            for j in recent:
                apart += _apart(lon, lat, i, j, degree)
            if apart <= best * (1 + 1e-12):
                best, centre = apart, i
        at_lon[case], at_lat[case], degree = lon[centre], lat[centre], degree_at(lat[centre])
        for k in range(len(_RADII)):
            inside, strays, since = 0, 0, last
            for i in range(last, first[case] - 1, -1):
                if _apart(lon, lat, centre, i, degree) <= _RADII[k]:
                    inside, strays, since = inside + 1, 0, i
                    still[case, k] = (seconds[last] - seconds[i]) * (inside >= 3)
                else:
                    strays += 1
                # One stray fix is an error. Two at the end mean that it has refloated.
                if strays > 1 + (inside > 0) or seconds[last] - seconds[i] > MEMORY:
                    break
            if still[case, k] > 0 and _has_left(lon, lat, since, last, degree):
                still[case, k] = 0


@routine
def _has_left(lon: Floats, lat: Floats, since: int, last: int, degree: tuple[float, float]) -> bool:
    """Whether the last two fixes lie far outside the scatter of the rest: a wide radius must not hide a departure."""
    middle, near = (since + last + 1) // 2, 0
    away = min(_apart(lon, lat, middle, last, degree), _apart(lon, lat, middle, last - 1, degree))
    for i in range(since, last + 1 if away > _RADII[1] else since):
        near += 6 * _apart(lon, lat, middle, i, degree) + _RADII[1] < away
    return 2 * near > last + 1 - since


@routine
def _apart(lon: Floats, lat: Floats, i: int, j: int, degree: tuple[float, float]) -> float:
    across = abs(lon[j] - lon[i])
    return np.sqrt((min(across, 360 - across) * degree[0]) ** 2 + ((lat[j] - lat[i]) * degree[1]) ** 2)
