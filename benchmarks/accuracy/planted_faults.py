"""Faults and events of each kind, planted in stretches of track. For `screening.py`."""

import numpy as np
import pandas as pd

from seadrift.geo import displacement, move

HOUR, DAY = 3600.0, 86400.0
QUAY = (-122.40, 37.79)


def stretches(table, days):
    """`(seconds, path)` of each whole stretch that moves 1 km or more on every day, with no gap of over 12 h."""
    for _, track in table.dropna(subset="lon").drop_duplicates(["id", "time"]).groupby("id"):
        seconds = (track.time - track.time.iloc[0]).dt.total_seconds().to_numpy()
        lon, lat = track.lon.to_numpy(), track.lat.to_numpy()
        path = np.r_[0, np.cumsum(displacement(lon[:-1], lat[:-1], lon[1:], lat[1:]))]
        for start in np.arange(0, seconds[-1] - days * DAY, days * DAY):
            rows = (seconds >= start) & (seconds < start + days * DAY)
            daily = np.diff(np.interp(start + DAY * np.arange(days + 1), seconds, path))
            if np.diff(np.r_[start, seconds[rows], start + days * DAY]).max() <= 12 * HOUR and abs(daily).min() > 1e3:
                yield seconds[rows] - start, path[rows] - path[rows][0]


def heading(rng):
    return np.exp(2j * np.pi * rng.random())


def errors(count, metres):
    def plant(seconds, path, at, rng):
        path[at : at + count] += [metres * heading(rng) for _ in range(count)]
        return np.arange(at, at + count)

    return plant


def added(hours, velocity):
    """Real motion, on top of the drifter's own."""

    def plant(seconds, path, at, rng):
        fine = np.arange(0, hours * HOUR + 1, 60.0)
        path += heading(rng) * np.interp(seconds - seconds[at], fine, np.cumsum(velocity(fine / HOUR) + 0j * fine) * 60)
        return np.flatnonzero((seconds > seconds[at]) & (seconds <= seconds[at] + hours * HOUR))

    return plant


def stuck(seconds, path, at, rng):
    path[at + 1 : at + 5] = path[at]
    return np.arange(at + 1, at + 5)


def held(seconds, path, at, rng):
    rows = np.flatnonzero((seconds > seconds[at]) & (seconds <= seconds[at] + 2 * DAY))
    path[rows[-1] :] += path[at] - path[rows[-1]]
    path[rows] = path[at] + rng.normal(0, 10, (len(rows), 2)) @ [1, 1j]
    return rows


KINDS = {
    "spike of 1 km": ("bad_fix", errors(1, 1e3)),
    "spike of 5 km": ("bad_fix", errors(1, 5e3)),
    "spike of 50 km": ("bad_fix", errors(1, 50e3)),
    "three fixes 50 km out": ("bad_fix", errors(3, 50e3)),
    "four stale repeats": ("stuck", stuck),
    "held for two days": ("aground", held),
    "a day aboard at 6 m/s": ("aboard", added(24, lambda hours: 6.0)),
    "two days in a 1.2 m/s jet": ("unusual", added(48, lambda hours: 1.2)),
    "duplicate": ("duplicate", None),
    "a day on a quay": ("ashore", None),
}
NEVER_BAD = {
    "2.5 m/s current, met at once": added(48, lambda hours: 2.5),
    "storm: 2 m/s inertial loops": added(96, lambda hours: 2 * np.exp(-hours / 48 - 2j * np.pi * hours / 17)),
    "2.5 m/s tide": added(96, lambda hours: 2.5 * np.sin(2 * np.pi * hours / 12.42)),
    "4.5 m/s tidal race": added(96, lambda hours: 4.5 * np.sin(2 * np.pi * hours / 12.42)),
}


def fleet(pieces, name=None, seed=0):
    """The stretches as tracks in the open Pacific, a year apart, with `planted` true for the rows of that kind."""
    rng, tables = np.random.default_rng(seed), []
    plant = NEVER_BAD.get(name) or KINDS.get(name, (None, None))[1]
    for k, (seconds, path) in enumerate(pieces):
        at, path = np.searchsorted(seconds, rng.uniform(0.6, 0.7) * seconds[-1]), path.copy()
        planted = np.isin(np.arange(len(path)), plant(seconds, path, at, rng) if plant else [])
        lon, lat = move(-140.0, 20.0, path)
        table = pd.DataFrame({"id": k, "seconds": seconds + k * 365 * DAY, "lon": lon, "lat": lat, "planted": planted})
        if name == "duplicate":
            table = pd.concat([table, table.iloc[[at]].assign(planted=True)])
        elif name == "a day on a quay":
            early = table[seconds <= DAY]
            lon, lat = move(*QUAY, rng.normal(0, 10, (len(early), 2)) @ [1, 1j])
            table = pd.concat([early.assign(seconds=early.seconds - 30 * DAY, lon=lon, lat=lat, planted=True), table])
        tables.append(table)
    table = pd.concat(tables, ignore_index=True)
    return table.assign(time=pd.Timestamp("1980") + pd.to_timedelta(table.pop("seconds"), "s"))
