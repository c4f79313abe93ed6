"""Unstructured meshes, after UGRID and FVCOM, as points joined by triangles."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.geo import wrap_lon
from seadrift.io import cf
from seadrift.io.grids.grid import reader_on
from seadrift.io.grids.places import Places, all_places, nowhere
from seadrift.io.grids.stored import Reader, TimeAxis

if TYPE_CHECKING:
    import xarray as xr
    from scipy.sparse import csr_array

_ROLE = "face_node_connectivity"
_NAMES = ("nv", "ele", "element", "elements", "tri", "triangles")
_KEPT_WINDOWS = 16


@dataclass(frozen=True, eq=False)
class Mesh:
    """`lon`, `lat` and `triangles` are as in a `Field`. Values on faces make each centre a point, after the nodes."""

    places: Places
    """The nodes or the centres of the faces, whichever have the values."""
    nodes: Places
    lon: Floats
    lat: Floats
    triangles: Ints
    from_faces: csr_array | None = None
    """The weight of each face at each point."""
    from_nodes: csr_array | None = None
    """The weight of each node at each face."""

    @classmethod
    def of(cls, dataset: xr.Dataset, variable: xr.Variable, name: str) -> Self | None:
        """None if the dataset has no mesh."""
        if not (found := connectivity(dataset)):
            return None
        table, own = found
        table = table.isel(dict.fromkeys(table.dims[:-2], 0)).load()
        # UGRID stores a face to a row, and FVCOM a face to a column.
        across = min(table.dims[::-1], key=lambda d: (d in variable.dims, table.sizes[d] < 3, max(table.sizes[d], 4)))
        (along,) = set(table.dims) - {across}
        declared = {dim for each in own if each in dataset.variables for dim in dataset.variables[each].dims}
        lists = all_places(dataset, variable, declared or set(dataset.dims) - {along}, own, name)
        if not (nodes := next((each for each in lists if len(each.dims) == 1), None)):
            raise nowhere(dataset, name)
        corners = _corners(table.transpose(along, across), len(nodes.lon), name)
        lon, lat = wrap_lon(nodes.lon, wrap_lon(nodes.lon[len(nodes.lon) // 2])), nodes.lat
        if nodes.dims[0] in variable.dims:
            fans = [corners[:, [0, k - 1, k]][corners[:, k] >= 0] for k in range(2, corners.shape[1])]
            return cls(nodes, nodes, lon[None], lat[None], np.concatenate(fans))
        if along in variable.dims:
            return cls._on_faces(nodes, lon, lat, corners, along)
        if cf.attribute(variable, "location") == "edge":
            raise SeadriftError(f"{name} has values on the edges of its mesh; give those on its faces or nodes.")
        return None

    @classmethod
    def _on_faces(cls, nodes: Places, lon: Floats, lat: Floats, corners: Ints, along: Any) -> Self:
        from scipy.sparse import csr_array, eye_array, vstack

        face, side = np.nonzero(corners >= 0)
        node, sides = corners[face, side], (corners >= 0).sum(axis=1)
        shape = len(corners), len(lon)
        from_nodes = csr_array((1.0 / sides[face], (face, node)), shape)
        east = wrap_lon(lon[node] - lon[corners[face, 0]])  # a global mesh has faces across its seam
        centre_lon, centre_lat = lon[corners[:, 0]] + np.bincount(face, east) / sides, from_nodes @ lat
        apart = np.hypot(
            wrap_lon(lon[node] - centre_lon[face]) * np.cos(np.radians(lat[node])), lat[node] - centre_lat[face]
        )
        nearness = csr_array((1.0 / np.maximum(apart, 1e-9), (node, face)), shape[::-1])
        return cls(
            Places((along,), centre_lon, centre_lat, nodes.source),
            nodes,
            np.concatenate([lon, centre_lon])[None],
            np.concatenate([lat, centre_lat])[None],
            np.stack([node, corners[face, (side + 1) % sides[face]], len(lon) + face], axis=1),
            vstack([nearness, eye_array(len(corners))], "csr", np.float32),
            from_nodes,
        )

    def arranged(self, stored: Reader) -> Reader:
        """A reader of windows of the field. A node takes the mean of its wet faces, weighted by 1 ÷ distance."""
        if self.from_faces is None:
            return lambda times, rows, columns: stored(times, rows, slice(*columns.indices(self.lon.size)[:2]))
        return _mixed(stored, self.from_faces)

    def beside(self, variable: xr.Variable, time: TimeAxis, level: int = 0) -> Reader | None:
        """A reader of another variable at the stored points, if it lies on them or on their corners."""
        own, at_nodes = (reader_on(each.dims, each.shape, variable, time, level) for each in (self.places, self.nodes))
        return own or (_mixed(at_nodes, self.from_nodes) if at_nodes else None)


def _mixed(stored: Reader, weights: csr_array) -> Reader:
    """Weighted means of the values that are known."""

    @lru_cache(_KEPT_WINDOWS)
    def part(start: int, stop: int) -> tuple[csr_array, slice, Floats]:
        wanted = weights[start:stop]
        needed = slice(int(wanted.indices.min()), int(wanted.indices.max()) + 1) if wanted.nnz else slice(0, 1)
        return wanted[:, needed], needed, wanted.sum(axis=1)[:, None]

    def read(times: slice, rows: slice, columns: slice) -> NDArray[Any]:
        wanted, needed, totals = part(*columns.indices(weights.shape[0])[:2])
        values = np.ascontiguousarray(stored(times, rows, needed)[:, 0].T)
        if (missing := np.isnan(values)).any():
            values, totals = np.where(missing, 0, values), wanted @ (~missing).astype(np.float32)
        share = 1 / np.where(totals > 0, totals, np.nan)
        return np.ascontiguousarray((wanted @ values * share).T)[:, None]

    return read


def connectivity(dataset: xr.Dataset) -> tuple[xr.Variable, list[str]] | None:
    """The table of each face's nodes, and the names of the nodes' coordinates if they are declared."""
    variables = dataset.variables
    for topology in variables.values():
        if (table := cf.attribute(topology, _ROLE)) in variables:
            return variables[table], cf.attribute(topology, "node_coordinates").split()
    for name, each in variables.items():
        declared = _ROLE in (cf.attribute(each, "cf_role"), cf.attribute(each, "standard_name"))
        if each.ndim >= 2 and (declared or (str(name).lower() in _NAMES and {3, 4} & set(each.shape))):
            return each, []
    return None


def _corners(table: xr.Variable, nodes: int, name: str) -> Ints:
    """Counted from 0, and negative where a face has fewer than the most."""
    numbers = np.nan_to_num(table.values, nan=-1).astype(np.int64)
    from_one = numbers.max() == nodes or (0 not in numbers and "cf_role" not in table.attrs)
    corners = numbers - int(table.attrs.get("start_index", from_one))
    present = corners >= 0
    if corners.max() >= nodes or not present[:, :3].all() or np.any(present[:, 1:] > present[:, :-1]):
        raise SeadriftError(
            f"{name} has faces with corners beyond its {nodes:,} nodes; renumber its mesh after cutting."
        )
    return corners
