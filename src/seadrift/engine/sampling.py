"""A field's values at scattered points."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.engine.gaps import Bridge, GapRule
from seadrift.engine.kernels.block import BLOCK
from seadrift.engine.kernels.compiled import LANES, Record, kernel, scratch
from seadrift.engine.kernels.interpolation import add_velocity, anchor, forget_cell, hand_on, time_position
from seadrift.engine.kernels.layout import CELLS, Window
from seadrift.engine.kernels.references import by_reference
from seadrift.engine.windows import WindowReader, slices_that_fit
from seadrift.fields import Field


def sample(
    field: Field,
    lon: ArrayLike,
    lat: ArrayLike,
    seconds: ArrayLike,
    *,
    bridge: Bridge | None = None,
    to_the_shore: bool = False,
    current: bool = True,
) -> Vectors:
    """The velocity that the stepper would find, as east + 1j × north in m/s; NaN where the field has none.

    The arguments broadcast, and may hold NaN. Only a window of the field is in memory at a time.
    Gaps are filled only on request; the keywords are those of `GapRule`.
    """
    shape = np.broadcast(lon, lat, seconds).shape
    lon, lat, seconds = (np.broadcast_to(np.asarray(values, float), shape).flatten() for values in (lon, lat, seconds))
    found = np.full(len(lon), complex(np.nan, np.nan))
    for layer in field.layers:
        reader = WindowReader(layer, GapRule(layer, bridge, to_the_shore, current))
        timely = (seconds > reader.seconds[0] - 1) & (seconds < reader.seconds[-1] + 1)
        if len(wanted := np.flatnonzero(np.isfinite(lon + lat) & timely & np.isnan(found.real))):
            for group in reader.apart(lon, lat, wanted[np.argsort(seconds[wanted])]):
                for window, points in _windows(reader, lon, lat, seconds, group):
                    _sample(window, lon, lat, seconds, points, found, scratch(BLOCK), scratch(CELLS))
    return found.reshape(shape)


def _windows(
    reader: WindowReader, lon: Floats, lat: Floats, seconds: Floats, points: Ints
) -> Iterator[tuple[Window, Ints]]:
    """Halve the period of `points`, which are in time order, until each part's window fits in memory."""
    times = seconds[points]
    slices, region = reader.slices(times[0], times[-1]), reader.region(lon[points], lat[points])
    if len(slices) <= slices_that_fit(region):
        yield reader.read(slices, region), points
    else:
        for part in np.split(points, [np.searchsorted(times, reader.seconds[slices[len(slices) // 2]])]):
            yield from _windows(reader, lon, lat, seconds, part)


@kernel
def _sample(
    window: Window,
    lon: Floats,
    lat: Floats,
    seconds: Floats,
    points: Ints,
    found: Vectors,
    blocks: Record,
    terms: Record,
) -> None:
    window, block, cells = by_reference(window), blocks[0], terms[0]
    for first in range(0, len(points), LANES):
        count = min(LANES, len(points) - first)
        for lane in range(LANES):
            point = points[first + min(lane, count - 1)]
            block.lon[lane], block.lat[lane], block.u[lane], block.v[lane] = lon[point], lat[point], 0, 0
            cells.slice[lane], cells.later[lane] = time_position(window, seconds[point])
            cells.gain_re[lane], cells.used[lane] = 1, lane < count
            forget_cell(cells, lane)
        anchor(window, cells, block)
        hand_on(cells, cells, False, block, add_velocity(window, cells, block))
        for lane in range(count):
            found[points[first + lane]] = complex(block.u[lane], block.v[lane])
