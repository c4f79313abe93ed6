"""A NetCDF mask of land and sea, on a regular or curvilinear grid."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Bools, Floats
from seadrift.coast import on_land
from seadrift.errors import SeadriftError
from seadrift.io.cf import attribute, open_netcdf, positions, units_of, unpacked
from seadrift.io.files import check_size

if TYPE_CHECKING:
    import xarray as xr

MAX_CELLS = 100_000_000

_STANDARD = r"(land|sea)_(binary_mask|area_fraction)"
_STAGGERED = r"(?i)[uvf]mask.*|.*_(u|v|psi)"
_COMPARED = 300  # cells along each side that are compared with the world's shoreline
_AGREES, _DISAGREES = 0.6, 0.4  # correlations with it


def read_mask(path: Path, variable: str | None = None) -> tuple[Bools, Floats, Floats]:
    """Which cells are land, with their longitudes and latitudes, all on (row, column)."""
    with open_netcdf(path) as file:
        dataset = unpacked(file)
        mask = dataset.variables[name := _mask_name(dataset, path, variable)]
        lon, lat = (_position(dataset, mask, axis, path) for axis in ("lon", "lat"))
        sizes = {**lat.sizes, **lon.sizes}
        if len(sizes) != 2 or min(sizes.values()) < 2:
            raise SeadriftError(f"{path} has {name} on no grid of rows and columns; give one, or a shapefile.")
        check_size(path, int(np.prod(list(sizes.values()))), MAX_CELLS, "cells")
        mask = mask.isel({dim: 0 for dim in mask.dims if dim not in sizes})
        values, x, y = (each.set_dims(sizes).values for each in (mask, lon.astype(float), lat.astype(float)))
    if not (np.isfinite(x).all() and (np.abs(y) <= 90).all()):
        raise SeadriftError(f"{path} has cells with no valid position; give longitudes and latitudes in degrees.")
    marked, stated = _marked(values, mask)
    if marked.all() or not marked.any():
        raise SeadriftError(f"{path} has the same {name} everywhere; give a mask with both land and sea.")
    return marked == _marks_land(marked, stated, x, y, f"{path}: {name}"), x, y


def _mask_name(dataset: "xr.Dataset", path: Path, chosen: str | None) -> str:
    axes = {*positions(dataset, "lon"), *positions(dataset, "lat")}
    grids = {str(name): each for name, each in dataset.variables.items() if each.ndim > 1 and name not in axes}
    if chosen in grids:
        return str(chosen)
    signs = {
        name: (
            bool(re.fullmatch(_STANDARD, attribute(each, "standard_name"))),
            "land" in attribute(each, "flag_meanings", "option_0").lower(),
            bool(re.search(r"(?i)mask|land|^lsm$", name)),
        )
        for name, each in grids.items()
    }
    ranks = {name: (not re.fullmatch(_STAGGERED, name), *sign) for name, sign in signs.items() if any(sign)}
    best = [name for name in ranks if ranks[name] == max(ranks.values())]
    if not best and len(grids) == 1 and len(np.unique(next(iter(grids.values())))) <= 2:
        best = list(grids)
    if chosen or len(best) != 1:
        raise SeadriftError(
            f"{path} has no {f'variable {chosen!r}' if chosen else 'single land mask'} among "
            f"{', '.join(grids) or 'its variables'}; name one as {path.name}:VARIABLE, or give a shapefile."
        )
    return best[0]


def _position(dataset: "xr.Dataset", mask: "xr.Variable", axis: str, path: Path) -> "xr.Variable":
    for name in positions(dataset, axis):
        if (variable := dataset.variables[name].squeeze()).ndim and set(variable.dims) <= set(mask.dims):
            return variable
    raise SeadriftError(f"{path} has no {axis} for its mask; add longitudes and latitudes in degrees.")


def _marked(values: Floats, mask: "xr.Variable") -> tuple[Bools, bool | None]:
    """One of the two kinds of cell, and whether it is the land, if the file says."""
    meanings = attribute(mask, "flag_meanings").lower().split()
    flags = np.ravel(mask.attrs.get("flag_values", mask.attrs.get("flag_masks", [])))
    if len(flags) == len(meanings) and flags.dtype.kind in "fiu":
        dry = [flag for flag, word in zip(flags, meanings, strict=True) if "land" in word and "not" not in word]
        if dry:
            return np.isin(values, dry) | (np.isnan(values) & ~np.isin(dry, values).any()), True
    standard = re.fullmatch(_STANDARD, attribute(mask, "standard_name"))
    blank = np.isnan(values)
    levels = np.unique(values[~blank])
    if len(levels) > 2 and blank.any() and not standard:  # a quantity, such as a current, that is blank on land
        return blank, None
    if len(levels) < 2:  # one kind of cell is blank
        marked = blank != levels.any()
    elif len(levels) == 2 and not (standard and standard[2] == "area_fraction"):
        marked = values == levels[1]
    else:
        marked = values > (50 if units_of(mask) in ("%", "percent") else 0.5)
    if standard:
        return marked, standard[1] == "land"
    if one := re.search("land|sea|water", attribute(mask, "option_1").lower()):  # as ROMS writes it
        return marked, one[0] == "land"
    return marked, None


def _marks_land(marked: Bools, stated: bool | None, lon: Floats, lat: Floats, subject: str) -> bool:
    """By what the file says, or else by the world's shoreline, which also shows up a mask that is the wrong way up."""
    some = np.ix_(*(np.linspace(0, size - 1, min(size, _COMPARED)).round().astype(int) for size in marked.shape))
    world = on_land(lon[some], lat[some])
    fit = _correlation(marked[some], world)
    for axes, fault in ((0, "upside down"), (1, "mirrored from east to west"), ((0, 1), "turned half round")):
        flipped = abs(_correlation(np.flip(marked, axes)[some], world))
        if flipped > _AGREES and (abs(fit) < _DISAGREES or flipped > abs(fit) + 0.3):
            raise SeadriftError(
                f"{subject} is {fault}: it fits the world's shoreline when flipped (correlation {flipped:.2f}, "
                f"against {abs(fit):.2f}); reverse its values but not its coordinates."
            )
    if stated is None and abs(fit) < _DISAGREES:
        raise SeadriftError(
            f"{subject} does not say which value is land, and is too unlike the world's shoreline to tell; "
            "give it the standard_name land_binary_mask or sea_binary_mask."
        )
    if stated is not None and (fit if stated else -fit) < -_AGREES:
        raise SeadriftError(f"{subject} has land where the world has sea, and sea on land; correct its attributes.")
    return fit > 0 if stated is None else stated


def _correlation(a: Bools, b: Bools) -> float:
    spread = a.std() * b.std()
    return float(((a & b).mean() - a.mean() * b.mean()) / spread) if spread else 0.0
