"""Map projections and rotated poles, from a CF grid mapping or a PROJ string."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.errors import SeadriftError
from seadrift.geo import displacement
from seadrift.io import cf
from seadrift.io.units import metres_in

if TYPE_CHECKING:
    import xarray as xr
    from pyproj import CRS, Transformer

GIVEN = "seadrift_projection"
"""The global attribute that holds a projection named by the user, which overrules the file's."""
_TEXTS = ("crs_wkt", "spatial_ref", "proj4", "proj4_string", "proj4string", "proj4text", "proj4_params", "proj_params")
_CODES = ("epsg_code", "epsg", "coordinateprojection", "crs", "projection", "proj")


def grid_mapping(dataset: xr.Dataset, variable: xr.Variable) -> xr.Variable | None:
    """The one that the variable names, or the only one that the dataset has."""
    named = str(variable.attrs.get("grid_mapping") or variable.encoding.get("grid_mapping", "")).split(":")[0].strip()
    if named in dataset.variables:
        return dataset.variables[named]
    found = [each for each in dataset.variables.values() if cf.attribute(each, "grid_mapping_name", *_TEXTS)]
    return found[0] if len(found) == 1 else None


def has_rotated_pole(mapping: xr.Variable | None) -> bool:
    return mapping is not None and cf.attribute(mapping, "grid_mapping_name") == "rotated_latitude_longitude"


def projection_of(dataset: xr.Dataset, variable: xr.Variable, units: str = "m") -> CRS | None:
    """`units` are those of the x axis, and so of a CF false easting."""
    from pyproj.exceptions import CRSError

    for make in _descriptions(dataset, grid_mapping(dataset, variable), metres_in(units) or 1.0):
        try:
            with warnings.catch_warnings(action="ignore", category=FutureWarning):  # FVCOM still writes init=
                return make()
        except (CRSError, KeyError):
            if GIVEN in dataset.attrs:
                raise SeadriftError(
                    f"The projection {dataset.attrs[GIVEN]!r} is unknown; give a code like EPSG:32633 or a PROJ string."
                ) from None
    return None


def to_degrees(crs: CRS, x: Floats, y: Floats, units: str) -> tuple[Floats, Floats]:
    """Longitudes and latitudes, infinite where the projection has none."""
    metres = metres_in(units)
    scale = metres / crs.axis_info[0].unit_conversion_factor if metres and crs.is_projected else 1.0
    return _transformer(crs).transform(x * scale, y * scale)


def x_direction(crs: CRS, lon: Floats, lat: Floats) -> Vectors:
    """Unit vectors along a projection's x axis."""
    transformer = _transformer(crs)
    x, y = transformer.transform(lon, lat, direction="INVERSE")
    along = displacement(*transformer.transform(x, y), *transformer.transform(x + 1.0, y))
    return along / np.abs(along)


def _transformer(crs: CRS) -> Transformer:
    from pyproj import Transformer

    return Transformer.from_crs(crs, "EPSG:4326", always_xy=True)


def _descriptions(dataset: xr.Dataset, mapping: xr.Variable | None, metres: float) -> Iterator[Callable[[], CRS]]:
    """The fullest first: CF's attributes often leave out the shape of the Earth."""
    from pyproj import CRS

    def written(owner: object, *names: str) -> list[Callable[[], CRS]]:
        # PROJ would take a plain word, such as Mercator, for the name of some projection.
        texts = [text for name in names if re.search(r"[:=[]|^\d+$", text := cf.attribute(owner, name))]
        return [partial(CRS, re.sub(r"^(?=(proj|init)=)", "+", text)) for text in texts]

    yield from written(dataset, GIVEN)
    if mapping is not None:
        if not has_rotated_pole(mapping):
            yield from written(mapping, *_TEXTS)
        offsets = {key: value * metres for key, value in mapping.attrs.items() if key.startswith("false_")}
        yield partial(CRS.from_cf, mapping.attrs | offsets)
        yield from written(mapping, *_CODES)
    yield from written(dataset, *_TEXTS, *_CODES)
