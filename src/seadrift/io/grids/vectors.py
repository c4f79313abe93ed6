"""Two variables at one level, as vectors in m/s at the stored points."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.grids.layout import Layout
from seadrift.io.grids.masks import wet_reader
from seadrift.io.grids.staggering import Masked, at_centres
from seadrift.io.grids.stored import Reader
from seadrift.io.grids.velocities import OPTION_OF_ROLE, Pair
from seadrift.io.units import FASTEST, speed_factor

_DEFAULT_FILL = 9.969209968386869e36
"""What NetCDF returns for values that were never written."""
_WIDEST_ANGLE = 720.0


def vector_reader(layout: Layout, role: str, pair: Pair, units: str | None, lenient: bool, level: int) -> Reader:
    """First + 1j × second component. With `lenient`, an impossible value is a hole, and not an error."""
    remedy = f"give the right ones, as in --variables {OPTION_OF_ROLE[role]}={pair.first},{pair.second},m/s"

    def checked(which: int, mask: Reader | None) -> Reader:
        name = (pair.first, pair.second)[which]
        stated, owner = cf.units_of(layout.dataset.variables[name]), f"{layout.name}: {name}"
        if which and pair.form != "components":
            factor, limit = 1.0 if stated.startswith("rad") else np.pi / 180, _WIDEST_ANGLE
        else:
            factor = speed_factor(units or stated, owner, remedy)
            limit = FASTEST[role] / factor
        values = layout.values(which, level, mask)

        def read(*window: slice) -> Floats:
            found = values(*window)
            if np.fmax.reduce(found, None) > limit or np.fmin.reduce(found, None) < -limit:
                absurd = np.abs(found) > limit
                holes = absurd if lenient else np.abs(found) == found.dtype.type(_DEFAULT_FILL)
                if (absurd := absurd & ~holes).any():
                    raise SeadriftError(
                        f"{owner} reaches {found[absurd][0]:g} {stated}, impossible for the {role}; "
                        "declare that value as its _FillValue, or correct its units."
                    )
                found = np.where(holes, np.nan, found)
            return found if factor == 1.0 else found * factor

        return read

    components = _components(layout, [partial(checked, 0), partial(checked, 1)], level, role == "wind")

    def read(*window: slice) -> Vectors:
        first, second = components(*window)
        if pair.form != "components":
            speed = -first if pair.form == "from" else first
            first, second = speed * np.sin(second), speed * np.cos(second)
        vectors = np.empty(first.shape, np.complex64)
        vectors.real, vectors.imag = first, second
        return vectors

    return read


def _components(
    layout: Layout, masked: list[Masked], level: int, wind: bool
) -> Callable[[slice, slice, slice], tuple[Floats, Floats]]:
    """The wind blows over land too, so no mask applies to it."""
    wet = None if wind else layout.wet(level)
    if not layout.faces:
        first, second = (each(wet) for each in masked)
        return lambda *window: (first(*window), second(*window))
    masks = [
        None if wind else wet_reader(layout.dataset, point, faces.dims, faces.shape, layout.time, level)
        for point, faces in zip("uv", layout.faces, strict=True)
    ]
    return at_centres(list(zip(layout.faces, masked, masks, strict=True)), wet, layout.points.places.shape)
