"""Terrain-following levels, whose depth differs from point to point. The formulas are those of CF's appendix D."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.grids.stored import Reader

if TYPE_CHECKING:
    import xarray as xr

Beside = Callable[["xr.Variable", int], Reader | None]
"""Gives a reader of a variable at one level, at the points that have the values."""

_STANDARD_NAME = re.compile(r"ocean_s(igma|_coordinate)(?!_z)")
_ROMS, _FVCOM = ("s_rho", "s_w"), ("siglay", "siglev")
_USUAL_TERMS = {"eta": "zeta", "depth": "h", "depth_c": "hc", "C": "Cs_r"}
_NEEDS = {"sigma": ("s",), "g1": ("s", "depth_c", "C"), "g2": ("s", "depth_c", "C"), "s": ("s", "depth_c", "a", "b")}
_THINNEST = 1e-6  # metres, since levels meet where it is dry


def follows_terrain(dataset: xr.Dataset, dim: Hashable) -> bool:
    return dim in _ROMS + _FVCOM or _axis(dataset, dim) is not None


def from_the_top(dataset: xr.Dataset, dim: Hashable) -> list[int]:
    """The levels in order. ROMS counts from the bed, and so does an axis that rises from 0."""
    levels, rises = np.arange(dataset.sizes[dim]), dim in _ROMS
    if (axis := _axis(dataset, dim)) is not None:
        levels = axis.isel({other: 0 for other in axis.dims if other != dim}).values
        rises = levels.min() < 0 or rises or (dim not in _FVCOM and cf.attribute(axis, "positive") == "up")
    return np.argsort(-levels if rises else levels).tolist()


def at_depth(
    dataset: xr.Dataset, dim: Hashable, depth: float, level: Callable[[int], Reader], beside: Beside, name: str
) -> Reader:
    """Values `depth` metres under the moving surface: linear between levels, level beyond them, NaN below the bed."""
    term, formula = _terms(dataset, dim, beside, name)
    order, level = from_the_top(dataset, dim), cache(level)
    for each in _NEEDS[formula]:
        term(each, 0)  # refuses now what could never be read
    if depth > (deepest := np.nanmax(term("depth", 0)(slice(1), slice(None), slice(None)))):
        raise SeadriftError(f"{name} goes down to {deepest:.0f} m, not {depth:g} m; choose a shallower depth.")

    def read(*window: slice) -> NDArray[Any]:
        bed, eta = term("depth", 0)(*window), term("eta", 0)(*window)

        def under(k: int) -> Floats:
            return _under_surface(formula, bed, eta, *(term(each, k)(*window) for each in _NEEDS[formula]))

        # The share of the value that comes from this level and those under it.
        rest, here = np.where(depth <= bed + eta, np.float32(1), np.float32(np.nan)), under(order[0])
        total: NDArray[Any] = rest * np.complex64(0)
        for k, lower in zip(order, [*order[1:], None], strict=True):
            passed = np.zeros_like(rest)
            if lower is not None:
                above, here = here, under(lower)
                passed = rest * np.clip((depth - above) / np.maximum(here - above, _THINNEST), 0, 1)
            weight = (rest - passed).astype(np.float32)
            if (used := weight > 0).any():
                total = total + np.where(used, weight * level(k)(*window), 0)
            if not ((rest := passed) > 0).any():
                break
        return total

    return read


def _under_surface(formula: str, h: Floats, eta: Floats, s: Floats, *more: Floats) -> Floats:
    if formula == "sigma":
        return np.abs(s) * (h + eta)
    if formula == "s":
        hc, a, b = more
        c = (1 - b) * np.sinh(a * s) / np.sinh(a) + b * (np.tanh(a * (s + 0.5)) / (2 * np.tanh(a / 2)) - 0.5)
        return -(eta * s + hc * s + (h - hc) * c)
    hc, c = more
    return -(h + eta) * ((hc * s + (h - hc) * c) / h if formula == "g1" else (hc * s + h * c) / (hc + h))


def _axis(dataset: xr.Dataset, dim: Hashable) -> xr.Variable | None:
    if dim in _ROMS + _FVCOM and dim in dataset.variables:
        return dataset.variables[dim]
    along = (each for each in dataset.variables.values() if dim in each.dims[:1])
    found = [each for each in along if _STANDARD_NAME.match(cf.attribute(each, "standard_name"))]
    # POM has the tops of the layers on the same dimension as their middles.
    return min(found, key=lambda each: each.ndim == 1 and 0 in each.values, default=None)


def _terms(dataset: xr.Dataset, dim: Hashable, beside: Beside, name: str) -> tuple[Callable[[str, int], Reader], str]:
    """A reader of each term of the formula at each level, and which formula it is."""
    axis = _axis(dataset, dim)
    declared = "" if axis is None else cf.attribute(axis, "formula_terms") or axis.encoding.get("formula_terms", "")
    names = _USUAL_TERMS | dict(re.findall(r"(\w+)\s*:\s*(\S+)", declared))

    @cache
    def term(key: str, k: int) -> Reader:
        found = axis if key == "s" else dataset.variables.get(names.get(key, key))
        if found is None:  # CROCO keeps some as attributes
            values = np.ravel(dataset.attrs.get(names.get(key, key), 0.0 if key == "eta" else []))
        elif set(found.dims) <= {dim}:
            values = found.values.ravel()
        elif read := beside(found, k):
            return read
        else:
            values = np.empty(0)
        if not values.size:
            raise SeadriftError(
                f"{name} lacks {dim if key == 's' else names.get(key, key)}, so the depths of its levels are unknown; "
                "give its grid file with it, or leave out the depth."
            )
        return lambda *_: np.full((1, 1, 1), values[min(k, values.size - 1)], np.float32)

    standard_name = "" if axis is None else cf.attribute(axis, "standard_name")
    if stretched := re.fullmatch(r"ocean_s_coordinate(_(g[12]))?", standard_name):
        return term, stretched[2] or "s"
    if dim not in _ROMS or "sigma" in standard_name:
        return term, "sigma"
    second = int(term("Vtransform", 0)(*[slice(1)] * 3).item()) == 2
    return term, "g2" if second else "g1"
