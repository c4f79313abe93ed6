"""How much comes ashore on each stretch of coast, and when."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from seadrift.analysis.stretches import Stretch, compass, default_km, find_stretches
from seadrift.analysis.tally import Strandings, Tally
from seadrift.geo import displacement, wrap_lon
from seadrift.times import HOUR, from_seconds

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline

_FAR_KM = 999.5  # beyond it, a bearing says less than a position
_ARRIVALS = {"first": 0.0, "median": 0.5, "p90": 0.9}


@dataclass(frozen=True, eq=False)
class Shore:
    """The stretches that anything reached, the worst first."""

    rows: pd.DataFrame
    stretches: list[Stretch]
    km: float
    """The length that was aimed at."""


def survey(tally: Tally, origin: tuple[float, float], km: float | None, coastline: "Coastline | None") -> Shore:
    """Places are described from `origin`, the middle of the release."""
    first, last = tally.first_strandings(), tally.last_strandings()
    # The events are every first stranding, then the last of each particle that came ashore again.
    firsts = np.searchsorted(first.particle, last.particle)
    again = last.seconds != first.seconds[firsts]
    events = Strandings._make(np.r_[earlier, later[again]] for earlier, later in zip(first, last, strict=True))
    stretches: list[Stretch] = []
    numbers = np.zeros(0, int)
    if len(events.lon):
        km = km or default_km(first.lon, first.lat)
        stretches, numbers = find_stretches(events.lon, events.lat, km, coastline)
    ending, count = numbers[np.where(again, len(first.lon) + np.cumsum(again) - 1, firsts)], len(stretches)
    totals = {
        "particles": np.rint(np.bincount(ending, minlength=count) * tally.scale).astype(int),
        "share": np.bincount(ending, last.amount, count) * tally.scale / tally.total,
        "landed_share": np.bincount(numbers[: len(first.lon)], first.amount, count) * tally.scale / tally.total,
    }
    rows = pd.DataFrame(totals).iloc[np.unique(numbers)].copy()
    # A return to the same stretch is no new arrival.
    news = np.r_[np.ones(len(first.lon), bool), ending[again] != numbers[firsts[again]]]
    seconds, numbers = events.seconds[news], numbers[news]
    hours = pd.Series(np.abs(seconds - tally.start) / HOUR).groupby(numbers)
    for name, quantile in _ARRIVALS.items():
        rows[f"{name}_hours"] = hours.quantile(quantile)
    ages = pd.Series(np.abs(seconds - tally.released[events.particle[news]]) / HOUR).groupby(numbers).median()
    for name in _ARRIVALS:
        seconds = tally.start + (-HOUR if tally.backward else HOUR) * rows[f"{name}_hours"].to_numpy()
        rows[f"{name}_time"] = from_seconds(seconds.round())
    rows["median_age_hours"] = ages
    rows = rows.iloc[np.lexsort([rows.first_hours, -np.maximum(rows.share, rows.landed_share)])]
    reached = [stretches[number] for number in rows.index]
    return Shore(pd.concat([_places(reached, origin), rows.reset_index(drop=True)], axis=1), reached, km or 0.0)


def _places(stretches: list[Stretch], origin: tuple[float, float]) -> pd.DataFrame:
    lon, lat = np.reshape([(s.lon[len(s.lon) // 2], s.lat[len(s.lat) // 2]) for s in stretches], (-1, 2)).T
    offsets = displacement(*origin, lon, lat) / 1e3
    columns = {
        "stretch": np.arange(len(stretches)) + 1,
        "lon": wrap_lon(lon),
        "lat": lat,
        "place": pd.array(list(map(_place, lon, lat, offsets)), "str"),
        "facing": pd.array([stretch.facing for stretch in stretches], "str"),
        "length_km": np.array([stretch.km for stretch in stretches]),
    }
    return pd.DataFrame(columns)


def _place(lon: float, lat: float, km: complex) -> str:
    if abs(km) >= _FAR_KM:
        return f"{abs(lat):.0f}{'NS'[int(lat < 0)]} {abs(wrap_lon(lon)):.0f}{'EW'[int(wrap_lon(lon) < 0)]}"
    return f"{abs(km):.{int(abs(km) < 9.95)}f} km {compass(km)}"
