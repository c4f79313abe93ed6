"""A forecast as CF trajectories."""

import json
from pathlib import Path

import numpy as np
import xarray as xr

from seadrift._version import __version__
from seadrift.geo import wrap_lon
from seadrift.io.writers.forecast_rows import valid_times
from seadrift.io.writers.forecast_text import title
from seadrift.prediction import Prediction

_CELLS = ("trajectory", "obs")
_SECONDS = {"units": "seconds since 1970-01-01", "calendar": "standard", "dtype": "float64", "_FillValue": None}
_PER_LEAD = {
    "radius50_km": {"long_name": "radius of the circle that holds the drifter 50% of the time", "units": "km"},
    "radius90_km": {"long_name": "radius of the circle that holds the drifter 90% of the time", "units": "km"},
    "elongation": {"long_name": "long axis over short axis of the ellipses with those areas", "units": "1"},
    "bearing": {"long_name": "bearing of the long axis, clockwise from north", "units": "degree"},
    "status": {"long_name": "state of the drifter, then any qualifiers"},
}


def to_dataset(forecast: Prediction) -> xr.Dataset:
    """Each track has its own times, so the second dimension is `obs`: one for each lead."""
    return xr.Dataset(
        {name: (_CELLS, getattr(forecast, name), attrs) for name, attrs in _PER_LEAD.items()},
        coords={
            "id": ("trajectory", forecast.ids, {"cf_role": "trajectory_id", "long_name": "drifter"}),
            "issued": ("trajectory", forecast.issued, {"standard_name": "forecast_reference_time"}, _SECONDS),
            "lead_hours": ("obs", forecast.lead_hours, {"standard_name": "forecast_period", "units": "hours"}),
            "time": (_CELLS, valid_times(forecast), {"standard_name": "time"}, _SECONDS),
            "lon": (_CELLS, wrap_lon(forecast.lon), {"standard_name": "longitude", "units": "degrees_east"}),
            "lat": (_CELLS, forecast.lat, {"standard_name": "latitude", "units": "degrees_north"}),
        },
        attrs={
            "Conventions": "CF-1.10",
            "featureType": "trajectory",
            "title": title(forecast),
            "source": f"seadrift {__version__}",
            "history": "made by seadrift forecast",
            "model": forecast.model,
            "hindcast": np.int8(forecast.hindcast),
            "skipped": json.dumps(dict(forecast.skipped)),
            "provenance": json.dumps(dict(forecast.provenance)),
        },
    )


def write(forecast: Prediction, path: Path) -> None:
    to_dataset(forecast).to_netcdf(path, engine="netcdf4")
