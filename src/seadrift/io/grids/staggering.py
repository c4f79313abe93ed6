"""Arakawa C-grids, which keep each component on the faces of the cells that it crosses."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats, Vectors
from seadrift.errors import SeadriftError
from seadrift.geo import wrap_lon
from seadrift.io import cf
from seadrift.io.grids.places import Places, all_places, nowhere
from seadrift.io.grids.stored import Dims, Reader

if TYPE_CHECKING:
    import xarray as xr

Masked = Callable[[Reader | None], Reader]
"""Gives a reader of a variable, which is NaN wherever a reader of a mask is False."""
_SAMPLED_LINES = 16


@dataclass(frozen=True)
class Faces:
    """Where a component lies. Along `axis` of a window, cell i is between the faces i + `shift` and the next."""

    dims: Dims
    shape: tuple[int, ...]
    axis: int
    shift: int


def c_grid(
    dataset: xr.Dataset, u: xr.Variable, v: xr.Variable, at_u: Places | None, at_v: Places | None, name: str
) -> tuple[Places, Faces, Faces] | None:
    """The cell centres and each component's faces, or None if the two share their points.

    The centres have the rows of u and the columns of v. Coordinates say how they interleave, or else custom.
    """
    u_dims, v_dims = (at.dims if at else each.dims[-2:] for at, each in ((at_u, u), (at_v, v)))
    if not at_u and (u_dims == v_dims or min(u.ndim, v.ndim) < 2):
        raise nowhere(dataset, name)
    u_shape, v_shape = tuple(u.sizes[dim] for dim in u_dims), tuple(v.sizes[dim] for dim in v_dims)
    shape = u_shape[0], v_shape[-1]
    if at_u and at_v and not _nemo_without_mesh(u, v, at_u, at_v):
        across, up = _offset(at_u, at_v)
        if across == up == 0 and u_shape == v_shape:
            return None
    else:
        across = _usual_offset(dataset, u_dims[-1], v_dims[-1], u_shape[-1] - shape[1])
        up = -_usual_offset(dataset, v_dims[0], u_dims[0], v_shape[0] - shape[0])
    if not ({abs(across), abs(up)} <= {0.5, 1.5} and np.abs(np.subtract(u_shape, v_shape)).max() <= 2):
        raise SeadriftError(
            f"{name} has its two components neither at the same points nor staggered on one C-grid; "
            "cut both to the same cells."
        )
    declared = [word for each in dataset.variables.values() for word in cf.attribute(each, "face_coordinates").split()]
    for centres in all_places(dataset, u, dataset.dims, declared, name):
        if centres.shape == shape and (not at_u or _offset(at_u, centres) == (across, 0)):
            break
    else:
        if not at_u:
            raise nowhere(dataset, name)
        centres = _between(at_u, (u_dims[0], v_dims[1]), np.arange(shape[1]) + across)
    return centres, Faces(u_dims, u_shape, 2, math.floor(across)), Faces(v_dims, v_shape, 1, math.floor(-up))


def at_centres(
    parts: list[tuple[Faces, Masked, Reader | None]], wet: Reader | None, shape: tuple[int, int]
) -> Callable[[slice, slice, slice], tuple[Floats, Floats]]:
    """Each component as the mean of two opposite faces, from its faces, its values and its mask.

    Nothing flows through a face at the coast. A cell with no open face is land; without any mask, a face at exactly 0
    is closed, since that is what NEMO and MITgcm write on land.
    """
    readers = [masked(_open(faces, mask, wet, shape)) for faces, masked, mask in parts]
    masks = wet or any(mask for _, _, mask in parts)

    def read(*window: slice) -> tuple[Floats, Floats]:
        means, flowing = [], False
        for (faces, _, _), reader in zip(parts, readers, strict=True):
            values = _around(reader, window, faces.axis, faces.shift, faces.shape)
            is_open = ~np.isnan(values) if masks else np.abs(values) > 0
            means.append(np.add(*_sides(np.where(is_open, values, 0), faces.axis)))
            flowing = flowing | np.logical_or(*_sides(is_open, faces.axis))
        for each in means:
            each *= 0.5
            np.copyto(each, np.nan, where=~np.asarray(flowing))
        return means[0], means[1]

    return read


def _open(faces: Faces, mask: Reader | None, wet: Reader | None, shape: tuple[int, int]) -> Reader | None:
    """A face is open if its own mask says so, and the cells on both sides are wet."""
    if wet is None:
        return mask

    def read(*window: slice) -> NDArray[Any]:
        between = np.logical_and(*_sides(_around(wet, window, faces.axis, -faces.shift - 1, shape), faces.axis))
        return between & mask(*window) if mask else between

    return read


def _around(read: Reader, window: tuple[slice, ...], axis: int, shift: int, shape: tuple[int, ...]) -> NDArray[Any]:
    """A window moved by `shift` and one line longer. Beyond the edge, the last line is repeated."""
    lines = np.clip(np.arange(window[axis].start, window[axis].stop + 1) + shift, 0, shape[axis - 1] - 1)
    moved = list(window)
    moved[axis] = slice(int(lines[0]), int(lines[-1]) + 1)
    values = read(*moved)
    if values.shape[axis] == len(lines):
        return values
    before = int(np.sum(lines == lines[0])) - 1
    widths = [(before, len(lines) - before - values.shape[axis]) if k == axis else (0, 0) for k in range(3)]
    return np.pad(values, widths, "edge")


def _sides(values: NDArray[Any], axis: int) -> tuple[NDArray[Any], NDArray[Any]]:
    before = (slice(None),) * axis
    return values[*before, :-1], values[*before, 1:]


def _offset(start: Places, end: Places) -> tuple[float, float]:
    """How many columns and rows each point of `end` lies from that of `start` with its indices, to the nearest half."""
    sizes = np.minimum(start.shape, end.shape)
    if sizes.min() < 2:
        return 0.0, 0.0
    j, i = np.ix_(*(np.linspace(0, size - 2, _SAMPLED_LINES).astype(int) for size in sizes))
    lon, lat = (each[j, i] for each in start.points)

    def to(places: Places, row: int, column: int) -> Vectors:
        east, north = (each[j + row, i + column] for each in places.points)
        return wrap_lon(east - lon) * np.cos(np.radians(lat)) + 1j * (north - lat)

    x, y, apart = to(start, 0, 1), to(start, 1, 0), to(end, 0, 0)
    area = np.where((area := (x.conj() * y).imag) == 0, np.inf, area)
    across, up = (round(2 * np.median(each.imag / area)) / 2 for each in (apart.conj() * y, x.conj() * apart))
    return across, up


def _usual_offset(dataset: xr.Dataset, faces: Any, cells: Any, more_faces: int) -> float:
    """Where cell i is among the faces. With as many of each, ROMS and NEMO put it before face i."""
    if more_faces:
        return math.copysign(0.5, more_faces)
    declared = " ".join(cf.attribute(each, "face_dimensions") for each in dataset.variables.values())
    padded_high = re.search(rf"(^|\s){re.escape(str(cells))}\s*:\s*\S+\s*\(\s*padding\s*:\s*high", declared)
    return 0.5 if padded_high or dataset[faces].attrs.get("c_grid_axis_shift") == -0.5 else -0.5


def _nemo_without_mesh(u: xr.Variable, v: xr.Variable, at_u: Places, at_v: Places) -> bool:
    """Whether a merge kept the coordinates of one file, leaving only the names of the levels to show the staggering."""
    return at_u.source == at_v.source and "depthu" in u.dims and "depthv" in v.dims


def _between(faces: Places, dims: Dims, columns: Floats) -> Places:
    """The places at fractions of the way along each row."""
    left = np.clip(np.floor(columns).astype(int), 0, faces.shape[1] - 2)
    share, lon, lat = columns - left, faces.lon, faces.lat
    lon = lon[..., left] + share * wrap_lon(lon[..., left + 1] - lon[..., left])
    if lat.ndim == 2:
        lat = np.clip(lat[:, left] + share * (lat[:, left + 1] - lat[:, left]), -90, 90)
    return Places(dims, lon, lat, f"midway between {faces.source}")
