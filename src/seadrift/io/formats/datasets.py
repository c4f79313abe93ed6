"""NetCDF and Zarr trajectories as rows, from any of CF's five layouts, Argo's files and flat tables."""

import re
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from seadrift.arrays import Ints
from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.files import NotTracks, check_rows, damaged
from seadrift.io.formats.argo import use_adjusted_times
from seadrift.io.tabular.names import ranked
from seadrift.io.tabular.table import MissingColumn, Table, TableOptions

_BAD = re.compile("(?i)bad|fail|suspect|questionable|missing")
_SEPARATE_AXES = ("TIME", "LATITUDE", "LONGITUDE", "POSITION")


def flatten(raw: xr.Dataset, name: str, options: TableOptions) -> Table:
    """One row for each observation. Variables that belong to a whole track are repeated along it."""
    dataset = _along_one_dimension(cf.unpacked(raw))
    if cf.is_grid(dataset):
        raise NotTracks(f"{name} holds a grid, not tracks; give it as currents, wind or waves.")
    lon, lat = (_choose(dataset, axis, cf.positions(dataset, axis), name, options) for axis in ("lon", "lat"))
    sizes = dict(dataset.variables[lon].sizes)
    instants = cf.clocks(dataset)
    clocks = [each for each in instants if dataset[each].ndim and set(dataset[each].dims) <= set(sizes)]
    clocks.sort(key="JULD".__ne__)  # Argo has several, each with the standard name
    time = _choose(dataset, "time", clocks or [h for g in ranked(map(str, dataset), "time") for h in g], name, options)
    if set(dataset[lat].dims) != set(sizes) or not set(dataset[time].dims) <= set(sizes):
        raise SeadriftError(
            f"{name} does not hold {time}, {lon} and {lat} for the same fixes; choose others with --column."
        )
    check_rows(name, dataset[lon].size, 1)

    try:
        instance, track_of_row = _instances(dataset, sizes, dataset[time].dims, name)
        width = sum(set(each.dims) <= {*sizes, instance} for each in dataset.variables.values())
        check_rows(name, dataset[lon].size, width)
        columns = {}
        for key, variable in dataset.variables.items():
            layout = cf.attribute(variable, "sample_dimension", "instance_dimension")
            is_id = cf.attribute(variable, "cf_role") == "trajectory_id"
            if layout or (variable.dims == (key,) and not is_id and key not in (instance, time, lon, lat)):
                continue
            variable = variable.squeeze([dim for dim, size in variable.sizes.items() if size == 1 and dim not in sizes])
            if key in instants:
                with suppress(*[SeadriftError] * (key != time)):  # any other is then carried along as it is
                    variable = xr.Variable(variable.dims, cf.read_times(variable, name))
            if set(variable.dims) <= set(sizes):
                columns[str(key)] = _decoded(variable).set_dims(sizes).values.ravel()
            elif variable.dims == (instance,):
                columns[str(key)] = _decoded(variable).values[track_of_row]
    except (OSError, RuntimeError):
        raise damaged(name) from None

    frame = pd.DataFrame(columns, pd.RangeIndex(1, dataset[lon].size + 1, name="observation"), copy=False)
    found: TableOptions = {"time": time, "lon": lon, "lat": lat}
    if frame[time].dtype.kind == "M" and dataset[time].dtype.kind != "M":
        found["time_zone"] = "UTC"
    if options.get("id") is None:
        labelled = [key for key in columns if cf.attribute(dataset[key], "cf_role") == "trajectory_id"]
        own = [key for key in columns if dataset[key].dims == (instance,)]
        if ids := labelled or [key for group in ranked(own, "id") for key in group]:
            found["id"] = ids[0]
        elif instance is not None and dataset.sizes[instance] > 1:
            frame["track number"], found["id"] = [f"{Path(name).stem}-{k}" for k in track_of_row], "track number"
        elif not ranked(columns, "id") and (code := cf.attribute(dataset, "platform_code", "wmo_platform_code")):
            frame["platform_code"] = code
    padding = frame[time].isna() & frame[lon].isna()
    units = {key: cf.units_of(dataset.variables[key]) for key in columns}
    bad_flags = {key: codes for key in columns if (codes := _bad_flags(dataset.variables[key])) is not None}
    table = Table(frame[~padding] if padding.any() else frame, name, options | found, units=units, bad_flags=bad_flags)
    use_adjusted_times(table)
    return table


def _along_one_dimension(dataset: xr.Dataset) -> xr.Dataset:
    """OceanSITES gives times and positions a dimension each, though they go together and nothing spans two."""
    axes = [dim for dim in _SEPARATE_AXES if dim in dataset.sizes]
    spanning = any(len(set(each.dims) & set(axes)) > 1 for each in dataset.variables.values())
    if len(axes) < 3 or spanning or len({dataset.sizes[dim] for dim in axes}) > 1:
        return dataset
    variables = {
        key: (["fix" if dim in axes else dim for dim in each.dims], each.data, each.attrs)
        for key, each in dataset.variables.items()
    }
    return xr.Dataset(variables, attrs=dataset.attrs)


def _bad_flags(variable: xr.Variable) -> list[int] | None:
    """None unless it says what its flags mean."""
    codes, meanings = (
        re.findall(r"-?\d+", cf.attribute(variable, "flag_values")),
        cf.attribute(variable, "flag_meanings"),
    )
    if not codes or len(codes) != len(meanings.split()):
        return None
    return [int(code) for code, meaning in zip(codes, meanings.split(), strict=True) if _BAD.search(meaning)]


def _choose(dataset: xr.Dataset, meaning: str, likely: list[str], name: str, options: TableOptions) -> str:
    chosen = options.get(meaning) or next((each for each in likely if dataset[each].ndim), None)
    if chosen not in dataset.variables:
        raise MissingColumn(
            f"{name} has no {meaning} variable among {', '.join(list(map(str, dataset.variables))[:20])}; "
            f"name it with --column {meaning}=NAME."
        )
    return str(chosen)


def _instances(
    dataset: xr.Dataset, sizes: dict[Hashable, int], time_dims: tuple[Hashable, ...], name: str
) -> tuple[Hashable | None, Ints]:
    """The dimension that runs over tracks, if any, and the place along it of each row."""
    ids = [v for v in dataset.variables.values() if cf.attribute(v, "cf_role") == "trajectory_id" and v.ndim == 1]
    rows = int(np.prod(list(sizes.values())))
    if len(sizes) == 2:
        dims = list(sizes)
        instance = ids[0].dims[0] if ids and ids[0].dims[0] in dims else min(dims, key=time_dims.__contains__)
        return instance, np.indices(list(sizes.values()))[dims.index(instance)].ravel()
    for variable in dataset.variables.values():
        if cf.attribute(variable, "sample_dimension") and variable.ndim == 1:
            counts = np.nan_to_num(variable.values).astype(int)
            if counts.sum() == rows and counts.min() >= 0:
                return variable.dims[0], np.repeat(np.arange(len(counts)), counts)
            raise SeadriftError(f"{name} counts {counts.sum():,} observations but holds {rows:,}; export it again.")
        if (instance := cf.attribute(variable, "instance_dimension")) and variable.dims == tuple(sizes):
            index = variable.values
            if np.all((index >= 0) & (index < dataset.sizes.get(instance, 0))):
                return instance, index.astype(int)
            raise SeadriftError(f"{name} has observations that belong to none of its tracks; export it again.")
    apart = [v for v in dataset.variables.values() if v.ndim == 1 and v.size > 1 and v.dims[0] not in sizes]
    for key, variable in dataset.variables.items():  # early files of the Global Drifter Program lack the attribute
        if re.fullmatch("row_?size", str(key).lower()) and variable.ndim == 1 and variable.values.sum() == rows:
            return variable.dims[0], np.repeat(np.arange(variable.size), variable.values.astype(int))
    if any(v.dims == each.dims for v in apart for each in ids) or any(str(v.dims[0]).startswith("traj") for v in apart):
        raise SeadriftError(
            f"{name} does not say which rows belong to which track; give its row counts a sample_dimension attribute."
        )
    return None, np.zeros(rows, int)


def _decoded(variable: xr.Variable) -> xr.Variable:
    """With bytes as text."""
    values: NDArray[Any] = variable.values
    if values.dtype.kind == "O" and isinstance(next(iter(values[~pd.isna(values)]), b""), bytes):
        values = np.where(pd.isna(values), b"", values).astype(bytes)  # Argo's blank flags are fill values
    if values.dtype.kind == "S":
        values = np.strings.decode(values, "utf-8", "replace")
    return xr.Variable(variable.dims, values.astype(object) if values.dtype.kind in "UT" else values)
