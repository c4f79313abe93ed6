"""Currents and wind, and particles to release in them."""

import math
import shutil

import netCDF4
import numpy as np

from seadrift.fields import Field
from seadrift.geo import SHORTEST_DEGREE
from seadrift.synthetic import synthetic_sea
from seadrift.synthetic.export import write_field
from seadrift.synthetic.modes import Modes
from seadrift.times import DAY, HOUR

from . import meshes, model_files
from .kept import kept
from .sea import Sea

SEA = synthetic_sea(days=13)
START = str(SEA.start.astype("datetime64[s]"))
OCEAN_HOURS, COAST_HOURS = 72, 48

_OCEAN_LON, _OCEAN_LAT = -170 + np.arange(400) / 12, 26 + np.arange(300) / 12
_OCEAN_MARGIN = 3  # degrees that no particle crosses


@kept(".nc")
def currents(path):
    write_field(SEA.model.current, "current", path)


@kept(".nc")
def wind(path):
    write_field(SEA.model.wind, "wind", path)


@kept(".nc")
def radar(path, cells):
    """Hourly currents with noise, and a tenth of the values missing."""
    truth, random = SEA.truth.current, np.random.default_rng(0)
    rows, columns = slice(math.isqrt(cells)), slice(cells // math.isqrt(cells))
    values = truth.read(slice(None), rows, columns)
    values = values + random.normal(0, 0.03, values.shape)
    values[random.random(values.shape[:-1]) < 0.1] = np.nan
    field = Field.from_arrays(truth.lon[columns], truth.lat[rows], truth.time, *np.moveaxis(values, -1, 0))
    write_field(field, "current", path)


@kept("")
def hourly_files(folder, count):
    """One for each hour, of 100 × 100 points."""
    folder.mkdir()
    current = np.random.default_rng(0).normal(0, 0.2, (1, 100, 100, 2)) @ [1, 1j]
    axes = np.linspace(-40, -37, 100), np.linspace(30, 32, 100)
    model_files.in_open_water(*axes, np.array([SEA.start]), current).to_netcdf(first := folder / "00000.nc")
    for hour in range(1, count):
        with netCDF4.Dataset(shutil.copy(first, folder / f"{hour:05}.nc"), "a") as file:
            file["time"][0] += hour * HOUR


@kept("")
def ocean(folder):
    """Eddies of 0.3 m/s far from land, at 1/12° and every 3 h: `currents.nc`, and the same as `nodes.nc`."""
    folder.mkdir()
    random, hours, lengths = np.random.default_rng(0), np.arange(0, OCEAN_HOURS + 1, 3), np.geomspace(50e3, 400e3, 64)
    eddies = Modes.random(random, lengths, lengths**0.5, random.normal(0, 2 * np.pi / (15 * DAY), len(lengths)))
    places = SHORTEST_DEGREE * (_OCEAN_LON * np.cos(np.radians(_OCEAN_LAT.mean())) + 1j * _OCEAN_LAT[:, None])
    along_crest = 1j * eddies.wavenumber / np.abs(eddies.wavenumber)
    weights, waves = eddies.in_time(hours * HOUR), eddies.in_space(places)
    east, north = (np.tensordot(weights * part, waves, 1).real for part in (along_crest.real, along_crest.imag))
    current, time = (0.3 * 2**0.5 * (east + 1j * north)).astype(np.complex64), SEA.start + hours.astype("m8[h]")
    model_files.in_open_water(_OCEAN_LON, _OCEAN_LAT, time, current).to_netcdf(folder / "currents.nc")
    lon, lat = np.meshgrid(_OCEAN_LON, _OCEAN_LAT)
    mesh = lon.ravel(), lat.ravel(), meshes.halved_cells(lon.shape)
    model_files.on_nodes(*mesh, time, water=current.reshape(len(time), -1)).to_netcdf(folder / "nodes.nc")


@kept("")
def coast(folder, grid):
    """The sea off Portugal on one of `model_files.GRIDS`: `currents.nc` and `wind.nc`, and both as `nodes.nc`."""
    folder.mkdir()
    sea = Sea(COAST_HOURS)
    dataset, (lon, lat, corners) = model_files.GRIDS[grid](sea)
    dataset.to_netcdf(folder / "currents.nc")
    write_field(sea.wind_field, "wind", folder / "wind.nc")
    nodes = model_files.on_nodes(lon, lat, corners, sea.time, water=sea.current(lon, lat), wind=sea.wind(lon, lat))
    nodes.to_netcdf(folder / "nodes.nc")


@kept("")
def ocean_seeds(folder, particles):
    corners = np.array([_OCEAN_LON[[0, -1]], _OCEAN_LAT[[0, -1]]]).T + np.array([[_OCEAN_MARGIN], [-_OCEAN_MARGIN]])
    _write_seeds(folder, np.random.default_rng(0).uniform(*corners, (particles, 2)).T)


@kept("")
def coast_seeds(folder, particles):
    _write_seeds(folder, Sea(COAST_HOURS).seeds(particles))


def _write_seeds(folder, seeds):
    """seadrift has to parse text, while the peers are handed an array."""
    folder.mkdir()
    np.save(folder / "seeds.npy", seeds.round(6))
    np.savetxt(folder / "seeds.csv", seeds.T, "%.6f", ",", header="lon,lat", comments="")
