"""Writing CF trajectory NetCDF, in its two ragged layouts."""

import json
import re
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from seadrift.io.tabular.names import FORCING_COLUMNS
from seadrift.tracks import Tracks


def write_ragged(tracks: Tracks, path: Path, provenance: Mapping[str, Any]) -> None:
    """Write the contiguous ragged layout."""
    counts = {"sample_dimension": "obs", "long_name": "number of rows in the track"}
    layout = {"row_size": ("trajectory", np.diff(tracks.offsets).astype("int32"), counts)}
    columns = {"time": tracks.time, "lon": tracks.lon, "lat": tracks.lat, **tracks.columns}
    _write(tracks.ids, layout, columns, path, provenance)


def write_indexed(rows: pd.DataFrame, path: Path, provenance: Mapping[str, Any]) -> None:
    """Write `id, time, lon, lat, …` in the indexed ragged layout, which keeps their order. Categories become flags."""
    track, ids = pd.factorize(rows["id"].to_numpy(object))
    index = {"instance_dimension": "trajectory", "long_name": "which track the row belongs to"}
    columns = {
        name: column.array if column.dtype == "category" else column.to_numpy()
        for name, column in rows.drop(columns="id").items()
    }
    _write(ids, {"track_index": ("obs", track.astype("int32"), index)}, columns, path, provenance)


def _write(
    ids: NDArray[Any], variables: dict[str, Any], columns: dict[Any, Any], path: Path, provenance: Mapping[str, Any]
) -> None:
    coordinates = {
        "id": ("trajectory", ids, {"cf_role": "trajectory_id", "long_name": "drifter"}),
        "time": ("obs", columns.pop("time"), {"standard_name": "time", "axis": "T"}),
        "lon": ("obs", columns.pop("lon"), {"standard_name": "longitude", "units": "degrees_east"}),
        "lat": ("obs", columns.pop("lat"), {"standard_name": "latitude", "units": "degrees_north"}),
    }
    for heading, values in columns.items():
        key = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W+", "_", heading, flags=re.ASCII).strip("_"))[:200]
        while key in (*coordinates, *variables, "obs", "trajectory"):
            key += "_"
        attributes = {"long_name": heading} | ({"units": "m s-1"} if key in FORCING_COLUMNS else {})
        if isinstance(values, pd.Categorical):
            meanings = " ".join(name.replace(" ", "_") or "none" for name in values.categories)
            attributes |= {"flag_values": np.arange(len(values.categories), dtype="int8"), "flag_meanings": meanings}
            values = values.codes
        variables[key] = ("obs", values, attributes)
    about = {"Conventions": "CF-1.11", "featureType": "trajectory", "seadrift": json.dumps(provenance)}
    dataset = xr.Dataset(variables, coordinates, about)
    encoding: dict[Hashable, dict[str, Any]] = {}
    for name, variable in dataset.variables.items():
        if variable.dtype.kind == "M":
            encoding[name] = {"units": "seconds since 1970-01-01", "dtype": "float64", "_FillValue": None, "zlib": True}
        elif variable.dtype.kind in "fiu":
            encoding[name] = {"zlib": True, "complevel": 1}
    dataset.to_netcdf(path, engine="netcdf4", encoding=encoding)
