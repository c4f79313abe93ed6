"""HYCOM, through its NetCDF subset service, which takes one day and one depth in a request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode

import numpy as np
import xarray as xr

from seadrift.io.grids.levels import blend
from seadrift.sources import cache
from seadrift.sources.connection import Connection
from seadrift.sources.grid_source import Download, GridSource, Layer
from seadrift.sources.region import Block
from seadrift.sources.replies import read_grid
from seadrift.sources.source import NotFound
from seadrift.times import DAY, HOUR, from_seconds, iso

LEVELS = np.r_[0:13:2, 15:51:5, 60:101:10, 125, 150:401:50, 500:1001:100, 1250, 1500:3001:500, 4000, 5000].astype(float)

_FIRST_DAY = int(np.datetime64("2018-12-04").astype(int))
_CHANGE = np.datetime64("2024-08-11")  # the first whole day of ESPC-D-V02
_CHANGE_DAY = int(_CHANGE.astype(int))
_FORECAST_DAYS = range(-7, 10)  # from today: where the forecast aggregation is worth asking
_EDGE = 0.01  # degrees

# The datasets of each variable: in GOFS 3.1, in ESPC-D-V02, and in the forecast.
_DATASETS = {
    "water_u": ("uv3z", "u3z", "uv3z"),
    "water_v": ("uv3z", "v3z", "uv3z"),
    "surf_el": ("ssh", "ssh", "ssh"),
    "water_temp": ("ts3z", "t3z", "t3z"),
    "salinity": ("ts3z", "s3z", "s3z"),
}


@dataclass(frozen=True, kw_only=True)
class Hycom(GridSource):
    def levels(self, quantity: str, depths: Sequence[float]) -> Sequence[float | None]:
        if quantity == "sea-level":
            return [None]
        return sorted({float(LEVELS[k]) for depth in depths for k in blend(LEVELS, depth, False, self.name)})

    def remarks(self, first: float, last: float) -> list[str]:
        if first < _CHANGE_DAY * DAY <= last:
            return [f"On {_CHANGE}, hycom changes from GOFS 3.1, which has no tides, to ESPC-D-V02, which has them."]
        return []

    def downloader(self, connection: Connection) -> Download:
        return partial(self._download, connection)

    def _download(self, connection: Connection, layer: Layer, block: Block, days: range) -> xr.Dataset | None:
        """From each product that may have the day, until it is complete."""
        (day,), grid = days, None
        absent: list[NotFound] = []
        products = list(_products(day))
        for path, era in products:
            try:
                found = self._from_product(connection, path, era, layer, block, day)
            except NotFound as error:  # as a year's dataset is before that year begins
                absent.append(error)
                continue
            if found is not None:
                both = [found] if grid is None else [grid, found]
                grid = xr.concat(both, "time", join="override").drop_duplicates("time").sortby("time")
                if grid.sizes["time"] >= self.times_a_day:
                    break
        if absent and len(absent) == len(products):
            raise absent[0]
        return grid

    def _from_product(
        self, connection: Connection, path: str, era: int, layer: Layer, block: Block, day: int
    ) -> xr.Dataset | None:
        parts = []
        for dataset in dict.fromkeys(_DATASETS[name][era] for name in layer.names):
            names = [name for name in layer.names if _DATASETS[name][era] == dataset]
            query = self._query(names, layer.depth, block, day)
            if (part := connection.get(f"{path.format(dataset)}?{query}", partial(read_grid, names=names))) is None:
                return None
            parts.append(part.isel(time=part["time"].values // DAY == day))
        return xr.merge(parts, join="inner", compat="override")

    def _query(self, names: Sequence[str], depth: float | None, block: Block, day: int) -> str:
        """The grid runs from 0° to 360°, and from 80° S."""
        west = block.west % 360
        bounds = {
            "west": max(west - _EDGE, 0),
            "east": west + block.east - block.west - self.spacing[0] + _EDGE,
            "south": max(block.south - _EDGE, -80),
            "north": max(block.north - self.spacing[1] + _EDGE, -80 + _EDGE),
        }
        start, end = iso(from_seconds(day * DAY + np.array([0, 23 * HOUR])))
        words = {name: f"{value:.2f}" for name, value in bounds.items()} | {"time_start": start, "time_end": end}
        level = {} if depth is None else {"vertCoord": f"{depth:g}"}
        return urlencode({"var": names, **words, **level, "accept": "netcdf4"}, doseq=True)


def _products(day: int) -> Iterator[tuple[str, int]]:
    """Paths, best first, each with its place in `_DATASETS`."""
    today = int(cache.now() // DAY)
    if day - today in _FORECAST_DAYS:
        yield "FMRC_ESPC-D-V02_{0}/FMRC_ESPC-D-V02_{0}_best.ncd", 2
    if _FIRST_DAY <= day <= today:
        # A year's dataset may run on into the morning of the next 1 January.
        for year in dict.fromkeys(str(np.datetime64(each, "D"))[:4] for each in (day, day - 1)):
            yield (f"GLBy0.08/expt_93.0/{{0}}/{year}", 0) if day < _CHANGE_DAY else (f"ESPC-D-V02/{{0}}/{year}", 1)
