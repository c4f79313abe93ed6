"""`Release`: where and when particles enter the water."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seadrift.arrays import PARTICLE_BLOCK, Floats, Ints
from seadrift.engine import release_checks
from seadrift.engine.release_order import pieces
from seadrift.engine.release_shapes import LandTest, along, discs, scatter, within
from seadrift.errors import SeadriftError
from seadrift.geo import wrap_lon
from seadrift.io.output import PathLike
from seadrift.times import DurationLike, TimeLike, parse_duration, parse_time, to_seconds

if TYPE_CHECKING:
    import pandas as pd
    import shapely

    from seadrift.io.shapes import ShapeSource
    from seadrift.io.tabular.table import TableOptions

CLOUD_PARTICLES = 1000
"""How many fill a shape, unless a number is given."""

_ABRIDGED = 1 << 16


@dataclass(frozen=True, eq=False)
class Release:
    """`particles` particles at one point, or at each of several, which keep their order.

    `disc`, `line` and `polygon` spread them evenly over a shape, leaving out its parts on land.
    """

    lon: ArrayLike
    lat: ArrayLike
    particles: int = 1
    time: Any = None
    """One time, or one for each point. By default, the start of the run."""
    ids: ArrayLike | None = None
    """A name for each point. Without distinct names, particles are numbered from 0."""
    source: str = ""
    """The file that the points came from."""
    _: KW_ONLY
    over: DurationLike | None = None
    """Release at a steady rate for this long from `time`, and not all at once."""
    radius_km: float = 0.0
    """Of the disc that each point's particles fill."""
    shape: "shapely.Geometry | None" = None
    """The lines or polygons that the particles fill. `lon, lat` is then some point of it."""

    def __post_init__(self) -> None:
        release_checks.possible(self)

    @classmethod
    def disc(
        cls,
        lon: ArrayLike,
        lat: ArrayLike,
        radius_km: float,
        particles: int = CLOUD_PARTICLES,
        *,
        time: Any = None,
        over: DurationLike | None = None,
    ) -> Self:
        """Within `radius_km` of a point, or of each of several."""
        return cls(lon, lat, particles, time, over=over, radius_km=radius_km)

    @classmethod
    def line(
        cls,
        vertices: "ShapeSource",
        particles: int = CLOUD_PARTICLES,
        *,
        time: TimeLike | None = None,
        over: DurationLike | None = None,
    ) -> Self:
        """Along the geodesics between pairs of longitude and latitude, or a file's lines or outlines."""
        from seadrift.io.shapes import file_of, read_shapes

        if not (shape := read_shapes(vertices)).length:
            raise SeadriftError("The line has no length; give two or more different pairs of longitude and latitude.")
        return cls._filling(shape.boundary if shape.area else shape, particles, time, file_of(vertices), over)

    @classmethod
    def polygon(
        cls,
        area: "ShapeSource",
        particles: int = CLOUD_PARTICLES,
        *,
        time: TimeLike | None = None,
        over: DurationLike | None = None,
    ) -> Self:
        """Over vertices, a box (west, south, east, north), WKT, a Shapely geometry or a file of any of those."""
        from seadrift.io.shapes import file_of, read_area

        return cls._filling(read_area(area), particles, time, file_of(area), over)

    @classmethod
    def from_shape(cls, source: "ShapeSource", particles: int = 1) -> Self:
        """Over a source's polygons, or failing those along its lines, or else at each of its points."""
        import shapely

        from seadrift.io.shapes import file_of, read_shapes

        if (shape := read_shapes(source)).length:
            return cls._filling(shape, particles, None, file_of(source), None)
        lon, lat = shapely.get_coordinates(shape).T
        return cls(lon, lat, particles, source=file_of(source))

    @classmethod
    def _filling(
        cls, shape: "shapely.Geometry", particles: int, time: Any, source: str, over: DurationLike | None
    ) -> Self:
        point = shape.representative_point()
        return cls(float(wrap_lon(point.x)), point.y, particles, time, None, source, over=over, shape=shape)

    @classmethod
    def from_table(
        cls, table: "PathLike | pd.DataFrame", particles: int = 1, **options: "Unpack[TableOptions]"
    ) -> Self:
        """A point for each row of a file or data frame with `lon`, `lat` and optionally `time` and `id`."""
        from seadrift.io.tables import read_points

        columns = {name: column.to_numpy() for name, column in read_points(table, **options).items()}
        source = "" if hasattr(table, "columns") else str(table)
        return cls(columns["lon"], columns["lat"], particles, columns.get("time"), columns.get("id"), source)

    def __len__(self) -> int:
        return np.size(self.lon) * int(self.particles)

    @property
    def is_cloud(self) -> bool:
        """Whether several particles stand for one point or shape, and so should spread by default."""
        return self.particles > 1

    @property
    def record(self) -> dict[str, Any]:
        """Its shape and duration, for an output's provenance."""
        shape = None if self.shape is None else {"type": self.shape.geom_type, "bounds": list(self.shape.bounds)}
        over = self.over is not None and parse_duration(self.over)
        facts = {"release_radius_km": float(self.radius_km), "release_shape": shape, "release_over_seconds": over}
        return {name: value for name, value in facts.items() if value}

    @property
    def abridged(self) -> Self:
        """Itself, or if it is large, the first few particles of each point, which show where it is."""
        if len(self) <= PARTICLE_BLOCK:
            return self
        return replace(self, particles=min(self.particles, max(_ABRIDGED // np.size(self.lon), 1)))

    def positions(self, on_land: LandTest | None = None, part: range | None = None) -> tuple[Floats, Floats]:
        """Of every particle, or a `part`. A shape has none where `on_land(lon, lat)`, but a point is never moved."""
        lon, lat = np.asarray(self.lon, float).ravel(), np.asarray(self.lat, float).ravel()
        if self.shape is not None:
            places = within(self.shape) if self.shape.area else along(self.shape)
        elif self.radius_km:
            places = discs(lon, lat, 1000.0 * self.radius_km)
        else:
            return lon[points := self._numbers(part) // self.particles], lat[points]
        found = [
            scatter(places, lon, lat, sites, block, some.stop, on_land)[..., some].reshape(2, -1)
            for sites, block, some in pieces(self._or_all(part), int(self.particles))
        ]
        east, north = np.concatenate(found, axis=1)
        return east, north

    def seconds(self, part: range | None = None) -> Floats | None:
        """When each particle is released, in seconds since 1970, if that was given."""
        if self.time is None:
            return None
        times = np.ravel(self.time)
        if times.dtype.kind != "M":
            times = np.array([parse_time(time) for time in times])
        if np.isnat(times).any():
            raise SeadriftError("A release has a blank time; give every point a time, or none.")
        return np.broadcast_to(to_seconds(times), np.size(self.lon))[self._numbers(part) // self.particles]

    def names(self, part: range | None = None) -> NDArray[Any]:
        """Of each particle: its point's id, with `-0`, `-1`… if the point has several; or else its number."""
        part = self._or_all(part)
        if not (ids := self._distinct_ids):
            return np.arange(part.start, part.stop, dtype=np.int32)
        each = int(self.particles)
        return np.array([f"{ids[k // each]}-{k % each}" if each > 1 else ids[k] for k in part], object)

    @cached_property
    def _distinct_ids(self) -> list[str]:
        ids = [] if self.ids is None else [str(name) for name in np.ravel(self.ids)]
        return ids if len(set(ids)) == len(ids) else []

    def _numbers(self, part: range | None) -> Ints:
        part = self._or_all(part)
        return np.arange(part.start, part.stop)

    def _or_all(self, part: range | None) -> range:
        if not part:
            release_checks.fits_one_machine(self)
        return part or range(len(self))
