"""Small synthetic files under the names that the examples use. All lie in the demo's sea."""

import json
import shutil
from unittest import mock

import numpy as np
import pandas as pd
import shapefile
import xarray as xr
from made_up_services import seconds

import seadrift as sd
from seadrift.synthetic import synthetic_sea
from seadrift.synthetic.export import write_field
from seadrift.synthetic.grid import BOX
from seadrift.synthetic.radar import radar_series

NOW = "2024-06-08T00:10"


def now():
    return float(seconds(NOW))


def write_all(folder):
    sea = synthetic_sea(days=12)
    _tracks(folder, sea)
    _grids(folder, sea)
    _shapes(folder)
    sd.load_model().save(folder / "fleet.seadrift")
    (folder / "fleet.toml").write_text('output = "earlier"\nfixes.files = "incoming"\nupdate.online = false\n')
    with mock.patch("seadrift.live.clock.now", now):
        sd.watch(folder / "fleet.toml", once=True)


def _tracks(folder, sea):
    fleet = sea.drifters(10, every="1h")[0].to_pandas().query("id <= 'buoy-06'")
    known = fleet[fleet.time <= NOW]
    silent = known[known.id == "buoy-01"].head(72).assign(id="buoy-07")
    tables = {
        "fleet.csv": fleet,
        "buoys.csv": known,
        "buoy.csv": known[known.id == "buoy-01"],
        "today.csv": fleet[fleet.time.dt.day == 8],
        "incoming/june.csv": pd.concat([known, silent]),
        **{f"exports/{name}.csv": rows for name, rows in known.groupby("id")},
    }
    for name, rows in tables.items():
        (folder / name).parent.mkdir(exist_ok=True)
        rows.to_csv(folder / name, index=False)
    shutil.copytree(folder / "exports", folder / "archive")
    known.to_excel(folder / "buoys.xlsx", index=False)


def _grids(folder, sea):
    write_field(sea.model.current, "current", folder / "currents.nc")
    write_field(sea.model.wind, "wind", folder / "wind.nc")
    write_field(radar_series(sea, BOX, sea.end, stride=10), "current", folder / "radar.nc")
    currents, wind = (xr.load_dataset(folder / name, mask_and_scale=False) for name in ("currents.nc", "wind.nc"))
    coarse = currents.thin(lon=3, lat=3)
    grids = {
        "regional.nc": coarse,
        "global.nc": currents.thin(lon=6, lat=6),
        "model/currents.nc": coarse,
        "model/wind.nc": wind,
        "u_june.nc": coarse[["u"]],
        "v_june.nc": coarse[["v"]],
        "daily/2024/early.nc": coarse.isel(time=slice(48)),
        "daily/2024/late.nc": coarse.isel(time=slice(48, None)),
    }
    for name, grid in grids.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        grid.to_netcdf(folder / name)


def _shapes(folder):
    square = np.array([[0, 0], [0, 1], [1, 1], [1, 0], [0, 0]])
    reserve = {"type": "Polygon", "coordinates": [(square + np.array([-11, 38])).tolist()]}
    (folder / "reserve.geojson").write_text(json.dumps(reserve))
    with shapefile.Writer(folder / "coastline.shp") as island:
        island.field("name", "C")
        island.poly([(0.02 * square + [-9.52, 39.40]).tolist()])
        island.record("island")
