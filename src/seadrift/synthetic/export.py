"""Synthetic forcing as the CF NetCDF file that a forecasting centre would publish."""

from pathlib import Path

import xarray as xr

from seadrift._version import __version__
from seadrift.fields import Field

_QUANTITIES = {"current": "sea_water_velocity", "wind": "wind"}
_PACKED = {"dtype": "int16", "scale_factor": 0.002, "_FillValue": -32768}


def write_field(field: Field, role: str, path: Path) -> None:
    """`role` is `current` or `wind`."""
    values = field.read(slice(None), slice(None), slice(None))
    components = {
        name: (
            ("time", "lat", "lon"),
            values[..., k],
            {"standard_name": f"{direction}_{_QUANTITIES[role]}", "units": "m s-1"},
            _PACKED,
        )
        for k, (name, direction) in enumerate([("u", "eastward"), ("v", "northward")])
    }
    axes = {
        "time": ("time", field.time, {"standard_name": "time"}),
        "lat": ("lat", field.lat, {"standard_name": "latitude", "units": "degrees_north"}, {"_FillValue": None}),
        "lon": ("lon", field.lon, {"standard_name": "longitude", "units": "degrees_east"}, {"_FillValue": None}),
    }
    title = f"Synthetic {'HF radar ' * bool(field.patchy)}{role}"
    about = {"Conventions": "CF-1.10", "title": title, "source": f"seadrift {__version__}"}
    xr.Dataset(components, axes, about).to_netcdf(path, engine="netcdf4")
