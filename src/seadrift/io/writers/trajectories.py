"""Writing CF trajectory NetCDF, in its two ragged layouts."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seadrift.io.tabular.names import FORCING_COLUMNS
from seadrift.times import to_seconds
from seadrift.tracks import Tracks

_SECONDS = {"units": "seconds since 1970-01-01", "calendar": "proleptic_gregorian"}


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
    with netCDF4.Dataset(path, "w") as file:  # xarray would take longer to load than most files take to write
        file.setncatts({"Conventions": "CF-1.11", "featureType": "trajectory", "seadrift": json.dumps(provenance)})
        file.setncattr("coordinates", " ".join(coordinates))  # for any that no variable names
        file.createDimension("trajectory", len(ids))
        file.createDimension("obs", len(coordinates["time"][1]))
        for name, (dim, values, attributes) in variables.items():
            along = " ".join(sorted(key for key, (its_dim, *_) in coordinates.items() if its_dim == dim))
            _add(file, name, dim, values, attributes | {"coordinates": along})
        for name, (dim, values, attributes) in coordinates.items():
            _add(file, name, dim, values, attributes)


def _add(file: netCDF4.Dataset, name: str, dim: str, values: NDArray[Any], attributes: dict[str, Any]) -> None:
    kind = values.dtype.kind
    if kind == "M":
        values, attributes = to_seconds(values), attributes | _SECONDS
    elif kind == "b":  # NetCDF has no such type, and this is how xarray marks one
        values, attributes = values.astype("int8"), attributes | {"dtype": "bool"}
    if kind in "OU":
        variable: Any = file.createVariable(name, str, (dim,))
        values = np.where(pd.isna(values), "", values.astype(object))
    else:
        blank = np.nan if kind == "f" else None
        variable = file.createVariable(name, values.dtype, (dim,), "zlib", complevel=1, fill_value=blank)
    variable.setncatts(attributes)
    variable[:] = values
