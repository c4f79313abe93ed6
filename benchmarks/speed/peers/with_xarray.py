"""Surface currents, east and north, with each layout's steps written out in xarray and NumPy, and no checks."""

import numpy as np
import xarray as xr

from .answers import thinned


def read_files(folder, clock):
    """With the quickest settings, which trust that the files share a grid."""
    trusting = {"data_vars": "minimal", "coords": "minimal", "compat": "override"}
    with clock, xr.open_mfdataset(f"{folder}/*.nc", **trusting) as files:
        current = _regular(files.load())
    return thinned(current)


def _regular(file):
    return np.stack([file.u, file.v], -1).view(np.complex64)


def _roms(file):
    u = np.pad(np.nan_to_num(file.u.values[:, -1], copy=False), [(0, 0), (0, 0), (1, 1)], "edge")
    v = np.pad(np.nan_to_num(file.v.values[:, -1], copy=False), [(0, 0), (1, 1), (0, 0)], "edge")
    along = (u[..., 1:] + u[..., :-1]) + 1j * (v[:, 1:] + v[:, :-1])
    return along * np.where(file.mask_rho, np.exp(1j * file.angle.values) / 2, np.nan).astype(np.complex64)


def _reader(steps):
    def read(folder, clock):
        with clock, xr.open_dataset(f"{folder}/currents.nc") as file:
            current = steps(file)
        return thinned(current)

    return read


read_grid_regular, read_grid_roms = map(_reader, (_regular, _roms))
