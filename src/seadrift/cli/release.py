"""The options that say where and when particles are released."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from seadrift.cli.groups import OptionGroup, option
from seadrift.errors import SeadriftError

if TYPE_CHECKING:
    from seadrift.engine.release import Release
    from seadrift.io.tabular.table import TableOptions


@dataclass
class ReleaseOptions(OptionGroup):
    HEADING = "Release"

    origin: Annotated[
        str,
        option(
            "PLACE|FILE",
            "LON,LAT; a line 'LON,LAT LON,LAT'; a box W,S,E,N; WKT; a table of lon, lat and maybe time, id; "
            "or a shapefile, GeoJSON or KML.",
            "--from",
        ),
    ]
    radius: Annotated[float | None, option("KM", "Fill a disc round each point.")] = None
    over: Annotated[str | None, option("DURATION", "Release evenly over this long, like 12h.")] = None
    particles: Annotated[int | None, option("N", "How many at each point, or in a shape. Default: 1, or 1000.")] = None

    def build(self, options: "TableOptions") -> "Release":
        from seadrift.engine.release import CLOUD_PARTICLES

        release, particles = _located(self.origin, options), self.particles
        if particles is None:
            particles = CLOUD_PARTICLES if self.radius or self.over or release.shape is not None else 1
        return replace(release, particles=particles, radius_km=self.radius or 0.0, over=self.over)


def _located(origin: str, options: "TableOptions") -> "Release":
    from seadrift.engine.release import Release

    try:
        lon, lat = map(float, origin.split(","))
    except ValueError:
        pass
    else:
        return Release(lon, lat)
    from seadrift.io.geometry.shape_files import WKT, is_shape_file
    from seadrift.io.shapes import file_of

    if file_of(origin):
        return Release.from_shape(origin) if is_shape_file(Path(origin)) else Release.from_table(origin, **options)
    if re.match(WKT, origin) or ("," in origin and re.fullmatch(r"[-+\d.,;\s]+", origin)):
        return Release.from_shape(origin)
    raise SeadriftError(f"Cannot release from {origin[:200]!r}; give a file, or LON,LAT like 14.49,35.99.")
