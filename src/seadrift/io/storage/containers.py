"""Reading NetCDF files and Zarr stores alike."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import netCDF4
import numpy as np
import xarray as xr
from xarray.backends.netCDF4_ import NETCDF4_PYTHON_LOCK
from xarray.conventions import decode_cf_variable

from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.files import check_whole, damaged


class _NetcdfVariable:
    """As much of `xarray.Variable` as is needed, since xarray takes several times as long to open a small file."""

    def __init__(self, variable: Any) -> None:
        self._variable = variable
        self.dims, self.shape = variable.dimensions, variable.shape
        self.nbytes = int(np.prod(self.shape)) * np.dtype(variable.dtype).itemsize

    @cached_property
    def attrs(self) -> dict[str, Any]:
        return self._variable.__dict__

    def __getitem__(self, key: Any) -> Any:
        self._variable.set_auto_maskandscale(False)
        return self._variable[key]


Stored: TypeAlias = "_NetcdfVariable | xr.Variable"


def extra_module(module: str, extra: str, path: Path | str, doing: str = "Reading") -> ModuleType:
    """A library that only some formats need."""
    try:
        return import_module(module)
    except ImportError:
        raise SeadriftError(f"{doing} {path} needs {module}; run: pip install 'seadrift[{extra}]'") from None


def open_container(path: Path) -> xr.Dataset:
    """A NetCDF file or a Zarr store, unread and undecoded."""
    if not path.is_dir():
        return cf.open_netcdf(path)
    extra_module("zarr", "zarr", path)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Object at .* is not recognized")  # a file that is no array does no harm
            return xr.open_dataset(path, engine="zarr", decode_cf=False, cache=False, consolidated=False)
    except (OSError, RuntimeError, ValueError, KeyError, TypeError):
        raise damaged(path) from None


@contextmanager
def stored_variables(path: Path) -> Iterator[Mapping[Any, Stored]]:
    """The undecoded variables. The file is open only meanwhile, so any number of files need one handle."""
    try:
        if path.is_dir():
            yield open_container(path).variables
            return
        with NETCDF4_PYTHON_LOCK, netCDF4.Dataset(path) as file:
            variables = {name: _NetcdfVariable(variable) for name, variable in file.variables.items()}
            check_whole(path, sum(variable.nbytes for variable in variables.values()))
            yield variables
    except FileNotFoundError:
        raise SeadriftError(f"{path} has gone since it was opened; put it back, and run again.") from None
    except (OSError, RuntimeError, AttributeError):  # the last is how the library reports a broken attribute
        raise damaged(path) from None


def decoded(variable: Stored, key: Any = ...) -> xr.Variable:
    """Some of a variable, unpacked by its own file's attributes."""
    values = np.asarray(variable[key])
    raw = xr.Variable([f"axis{k}" for k in range(values.ndim)], values, dict(variable.attrs))
    with warnings.catch_warnings(action="ignore", category=xr.SerializationWarning):
        return decode_cf_variable("", raw, decode_times=False, decode_timedelta=False)
