"""A density map as a CF grid."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from seadrift.io.writers.simulation_netcdf import SECONDS, disk_errors

if TYPE_CHECKING:
    from seadrift.analysis.density import DensityGrid

_CELLS = ("time", "lat", "lon")


def encoded(
    grid: "DensityGrid", span: tuple[float, float], total: float, what: str, about: Mapping[str, str]
) -> xr.Dataset:
    """`span` is the first and last time, in seconds since 1970, and `total` is the amount of `what` released."""
    mean = span[0] != span[1]
    common = {"cell_measures": "area: cell_area", "cell_methods": f"time: {'mean' if mean else 'point'} area: mean"}
    variables: dict[str, Any] = {
        "density": (
            _CELLS,
            grid.per_km2[None],
            {"long_name": "share of the release afloat in each square kilometre", "units": "km-2", **common},
        ),
        "concentration": (
            _CELLS,
            total * grid.per_km2[None],
            {"long_name": f"{what} afloat in each square kilometre", "units": "km-2", **common},
        ),
        "cell_area": (_CELLS[1:], grid.cell_km2, {"standard_name": "cell_area", "units": "km2"}),
    }
    axes = {
        "time": (np.sort(span), {"standard_name": "time", "axis": "T", **SECONDS}),
        "lat": (grid.lat_edges, {"standard_name": "latitude", "axis": "Y", "units": "degrees_north"}),
        "lon": (grid.lon_edges, {"standard_name": "longitude", "axis": "X", "units": "degrees_east"}),
    }
    for name, (edges, attrs) in axes.items():
        bounds = np.column_stack([edges[:-1], edges[1:]])
        if name != "time" or mean:
            variables[attrs.setdefault("bounds", f"{name}_bounds")] = ((name, "side"), bounds)
        variables[name] = (name, bounds.mean(axis=1), attrs)
    return xr.Dataset(variables, attrs={**about, "smoothing_km": grid.smoothing_km})


def write(dataset: xr.Dataset, path: Path) -> None:
    encoding = {name: {"_FillValue": None, "zlib": True, "complevel": 1} for name in dataset.variables}
    with disk_errors(path):
        dataset.to_netcdf(path, engine="netcdf4", encoding=encoding)
