"""The options that say where and when particles are released."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seadrift.errors import SeadriftError

if TYPE_CHECKING:
    from seadrift.engine.release import Release
    from seadrift.io.tabular.table import TableOptions

Origin = Annotated[
    str,
    typer.Option(
        "--from",
        metavar="PLACE|FILE",
        help="LON,LAT; a line 'LON,LAT LON,LAT'; a box W,S,E,N; WKT; a table of lon, lat and maybe time, id; "
        "or a shapefile, GeoJSON or KML.",
    ),
]
Radius = Annotated[float | None, typer.Option(metavar="KM", help="Fill a disc round each point.")]
Over = Annotated[str | None, typer.Option(metavar="DURATION", help="Release evenly over this long, like 12h.")]
ParticleCount = Annotated[
    int | None,
    typer.Option("--particles", metavar="N", help="How many at each point, or in a shape. Default: 1, or 1000."),
]


def build_release(
    origin: str, radius: float | None, over: str | None, particles: int | None, options: "TableOptions"
) -> "Release":
    from dataclasses import replace

    from seadrift.engine.release import CLOUD_PARTICLES

    release = _located(origin, options)
    if particles is None:
        particles = CLOUD_PARTICLES if radius or over or release.shape is not None else 1
    return replace(release, particles=particles, radius_km=radius or 0.0, over=over)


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
