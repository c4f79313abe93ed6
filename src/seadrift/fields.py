"""`Field`, a lazily read grid of velocities, and `Forcing`, the fields of a run by role."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Bools, Floats, Ints, Times
from seadrift.geo import Box, wrap_lon
from seadrift.times import iso

ROLES = ("current", "wind", "stokes")
"""What can move a drifter. Arrays with an axis for the role use this order."""
SCALARS = ("wave_height", "temperature", "salinity")
"""The extras that are not velocities: in metres, °C and parts per thousand."""

_UNEVENNESS = 1e-3  # of a cell


def at_depth(metres: float) -> str:
    """The name of the current at a depth."""
    return f"current_{round(metres, 1):g}m"


def scalar_values(values: Floats) -> NDArray[np.float32]:
    """Numbers as a `Field` holds them."""
    pairs = np.zeros((*values.shape, 2), np.float32)
    pairs[..., 0] = values
    return pairs


def flowing(values: NDArray[np.float32]) -> Bools:
    """On (row, column), where a field's values are ever other than 0 or blank."""
    return np.asarray((np.abs(values) > 0).any(axis=(0, 3)))


@dataclass(frozen=True, eq=False, repr=False)
class Field:
    """East and north velocity at the points of a grid. A scalar takes the place of east.

    `lon` and `lat` are either axes, which ascend (`lon` is continuous, so it may pass 180, and does not repeat a
    meridian), or the place of every point, on (row, column). `time` ascends, and is None for a steady field.
    """

    lon: Floats
    lat: Floats
    time: Times | None
    read: Callable[[slice, slice, slice], NDArray[np.float32]]
    """Given slices of time, rows and columns: m/s on (time, row, column, 2), NaN on land and in holes.
    A steady field has one time."""
    source: str = ""
    """The file that it is read from."""
    snapshot: np.datetime64 | None = None
    """The one time of a field that is held steady for want of others."""
    triangles: Ints | None = None
    """For a mesh, whose points make a single row: the three columns at the corners of each triangle."""
    patchy: bool | None = None
    """Whether its gaps are holes, as a radar's are, and not land. With None, the values decide."""
    kept: Bools | None = None
    """On (row, column), the points within the area that it was cut to. The rest are NaN, but are not land."""
    behind: "Field | None" = None
    """A coarser field, which serves where and when this one has no values."""
    stated: tuple[Floats, Floats] | None = None
    """The file's own axes of longitude and latitude, whole and in its order, before they were made even."""

    @classmethod
    def from_arrays(cls, lon: Floats, lat: Floats, time: Times | None, u: Floats, v: Floats) -> Self:
        """A field held in memory. `u` and `v` are in m/s, and broadcast to (time, row, column)."""
        values = np.empty((1 if time is None else len(time), len(lat), np.shape(lon)[-1], 2), np.float32)
        values[..., 0], values[..., 1] = u, v
        time = None if time is None else np.asarray(time, "datetime64[us]")
        return cls(np.asarray(lon, float), np.asarray(lat, float), time, lambda t, y, x: values[t, y, x])

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return len(self.lat), self.lon.shape[-1]

    @property
    def points(self) -> tuple[Floats, Floats]:
        """The longitude and latitude of every point, as views on (row, column)."""
        lat = self.lat[:, None] if self.lat.ndim == 1 else self.lat
        return np.broadcast_to(self.lon, self.shape), np.broadcast_to(lat, self.shape)

    def glimpses(self, rows: slice = slice(None), columns: slice = slice(None)) -> NDArray[np.float32]:
        """The values at the first, middle and last times, which show what never changes."""
        last = 0 if self.time is None else len(self.time) - 1
        return np.concatenate([self.read(slice(k, k + 1), rows, columns) for k in {0, last // 2, last}])

    @cached_property
    def regular(self) -> bool:
        """Whether it has evenly spaced axes of longitude and latitude."""
        return self.lon.ndim == 1 and all(
            np.abs(axis - np.linspace(axis[0], axis[-1], len(axis))).max() <= _UNEVENNESS * np.ptp(axis) / len(axis)
            for axis in (self.lon, self.lat)
        )

    @property
    def layers(self) -> "list[Field]":
        """This field, and those behind it."""
        return [self, *(self.behind.layers if self.behind else ())]

    @cached_property
    def box(self) -> Box:
        if self.lon.ndim > 1:
            return Box.around(self.lon, self.lat)
        return Box(float(self.lon[0]), float(self.lon[-1]), float(self.lat[0]), float(self.lat[-1]))

    @property
    def circles_the_globe(self) -> bool:
        """Whether the first column follows the last."""
        if self.lon.ndim > 1:
            return False
        steps = self.lon[1] - self.lon[0], self.lon[-1] - self.lon[-2]
        return bool(0.5 * min(steps) < self.lon[0] + 360.0 - self.lon[-1] < 1.5 * max(steps))

    def spans(self, lon: Floats, lat: Floats) -> Bools:
        """Whether each place is within the box of this field, or of one behind it."""
        box = self.box
        between = self.circles_the_globe | (wrap_lon(lon, box.west + 180) <= box.east)
        within = between & (lat >= box.south) & (lat <= box.north)
        return within | self.behind.spans(lon, lat) if self.behind else within

    @property
    def coverage(self) -> str:
        """Where and when it has values, for messages."""
        if self.time is None:
            return f"{self.box}, " + ("steady" if self.snapshot is None else f"{iso(self.snapshot)} only")
        return f"{self.box}, {iso(self.time[0])} to {iso(self.time[-1])}"

    def __repr__(self) -> str:
        return f"<Field: {self.shape[1]} × {self.shape[0]} points, {self.coverage}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        as_opened = isinstance(self.read, Rereadable) and self.read.field is self
        return (self.read.again, ()) if as_opened else super().__reduce_ex__(protocol)  # type: ignore[attr-defined]


class Rereadable:
    """The `read` of a field from files. It is pickled as `again`, which opens the same field in another process."""

    field: Field

    def __init__(self, read: Callable[[slice, slice, slice], NDArray[np.float32]], again: Callable[[], Field]) -> None:
        self._read, self.again = read, again

    def __call__(self, times: slice, rows: slice, columns: slice) -> NDArray[np.float32]:
        return self._read(times, rows, columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.field, "read")


_Finder = Callable[[], Mapping[str, Field]]


class LazyFields(Mapping[str, Field]):
    """Fields by name, which are not looked for until one is wanted. `again` finds them in another process."""

    def __init__(self, find: _Finder, again: _Finder | None = None) -> None:
        self._found, self._again = cache(find), again or find

    def __reduce__(self) -> tuple[Any, ...]:
        return LazyFields, (self._again,)

    def __getitem__(self, name: str) -> Field:
        return self._found()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found())

    def __len__(self) -> int:
        return len(self._found())

    def __repr__(self) -> str:
        return repr(self._found())


@dataclass(frozen=True)
class Forcing:
    """The current, the wind at 10 m, and the waves' Stokes drift at the surface. Any may be absent."""

    current: Field | None = None
    wind: Field | None = None
    stokes: Field | None = None
    notes: tuple[str, ...] = ()
    """What the reader had to assume, a sentence each."""
    extras: Mapping[str, Field] = field(default_factory=dict, repr=False, compare=False)
    """What moves nothing, but a model may learn from: `current_15m` and other depths, `geostrophic`, and `SCALARS`."""
    files: tuple[str, ...] = ()
    """Those that it is read from."""
    depth: float = 0.0
    """Of the current, in metres."""
    ensemble: tuple[Field, ...] = field(default=(), repr=False)
    """Equally likely currents, on the same grid and times as `current`, which is their mean."""
    forecast_from: np.datetime64 | None = None
    """When the observed current ends, if it goes on as seadrift's own forecast."""

    @property
    def fields(self) -> dict[str, Field]:
        """Those that are present, by role."""
        return {role: field for role in ROLES if (field := getattr(self, role)) is not None}

    @property
    def sources(self) -> tuple[str, ...]:
        """Every file that it is read from. A field's own source may be a folder or a pattern, which is not listed."""
        named = (layer.source for field in self.fields.values() for layer in field.layers)
        return tuple(dict.fromkeys([*(name for name in named if Path(name).is_file()), *self.files]))
