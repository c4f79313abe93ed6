"""`seadrift plan`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from seadrift.cli.cluster import Scheduler
from seadrift.cli.forcing import FetchOptions, ForcingOptions
from seadrift.cli.groups import OptionGroup, option
from seadrift.cli.options import Device, ObjectOptions, Outputs
from seadrift.cli.physics import PhysicsOptions
from seadrift.cli.reading import ReadingOptions, print_notes
from seadrift.errors import SeadriftError

if TYPE_CHECKING:
    from seadrift.engine.release import Release
    from seadrift.io.tabular.table import TableOptions


@dataclass
class AimOptions(OptionGroup):
    HEADING = "Aim"

    target: Annotated[
        str,
        option(
            "PLACE|FILE",
            "A box W,S,E,N; a circle LON,LAT,KM; a point; a stretch of coast 'LON,LAT LON,LAT'; WKT; "
            "or a shapefile, GeoJSON or KML.",
        ),
    ]
    within_km: Annotated[
        float | None, option("KM", "Coming this near counts. Default: 1 for a point, a line or land.", "--within")
    ] = None
    by: Annotated[
        str | None, option("NAME", "Rank by chance of reaching it, time in it, or landing in it. Default: chance.")
    ] = None
    hours: Annotated[float | None, option("H", "How long each release is followed. Default: up to 72.")] = None
    choose: Annotated[int | None, option("N", "Pick this many points that together cover the target.")] = None
    reach_km: Annotated[
        float | None, option("KM", "How far a drifter covers. Default: a twentieth of the target's width.", "--reach")
    ] = None


@dataclass
class CandidateOptions(OptionGroup):
    HEADING = "Release"

    origin: Annotated[
        str | None,
        option(
            "PLACE|FILE",
            "Where it is possible: an area, a line, or a table of lon, lat and maybe id, time. "
            "Default: the target, ranked by time.",
            "--from",
        ),
    ] = None
    radius: Annotated[float | None, option("KM", "Anywhere this near those points.")] = None
    at: Annotated[str | None, option("TIME", "When, in UTC. Default: the table's times, or the forcing's first.")] = (
        None
    )
    window: Annotated[str | None, option("DURATION", "Or up to this much later, like 2d.")] = None
    every: Annotated[str | None, option("DURATION", "Time between the releases tried in it. Default: 6h.")] = None
    candidates: Annotated[int, option("N", "How many points to try in an area or along a line.")] = 500
    members: Annotated[int, option("N", "Particles from each point at each time.")] = 100

    def release(self, options: "TableOptions") -> "Release | None":
        from seadrift.planning.candidates import read_release

        if self.origin is None and self.radius is not None:
            raise SeadriftError("--radius widens the points of release; give --from too, or --within for the target.")
        return (
            None if self.origin is None else replace(read_release(self.origin, **options), radius_km=self.radius or 0)
        )


def plan(
    *,
    top: Annotated[int | None, option("N", "How many rows to print. Default: the leaders.")] = None,
    seed: Annotated[int, option("S", "Picks the random motion.")] = 0,
    device: Device = "cpu",
    scheduler: Scheduler = None,
    outputs: Outputs = None,
    aim: AimOptions,
    where: CandidateOptions,
    grids: ForcingOptions,
    fetching: FetchOptions,
    drifting: ObjectOptions,
    physics: PhysicsOptions,
    reading: ReadingOptions,
) -> None:
    """Find where and when to release, to reach, stay in or cover a target.

    Writes .csv, .parquet, .geojson, .gpx, .kml, .png or .html.
    """
    from seadrift.api.plan import plan
    from seadrift.io.output import check_outputs
    from seadrift.io.shapes import file_of
    from seadrift.planning.checks import rows_to_show
    from seadrift.results.deployment import Deployment

    rows_to_show(top)
    release = where.release(reading.keywords())
    forcing = grids.read(physics.depth, to_forecast=bool(physics.extend))
    files = file_of(aim.target), file_of(where.origin or "")
    check_outputs(outputs or (), Deployment.FORMATS, [*forcing.sources, *filter(None, files)])
    thing = drifting.load()
    if fetching.wanted:
        from seadrift.api.fetch_forcing import fetch_forcing
        from seadrift.api.plan import to_fetch

        origin, at, hours = to_fetch(forcing, aim.target, release, where.at, where.window, aim.hours, aim.within_km)
        forcing = fetch_forcing(
            origin, forcing, at=at, hours=hours, sources=fetching.sources, object=thing, depth=physics.depth
        )
        where = replace(where, at=at)
    print_notes(forcing.notes)
    found = plan(
        forcing,
        release=release,
        **vars(aim),
        **{name: value for name, value in vars(where).items() if name not in ("origin", "radius")},
        object=thing,
        seed=seed,
        device=device,
        scheduler=scheduler,
        **physics.keywords(),
    )
    print_notes(found.notes)
    written = found.save(*outputs or ())
    print(found.table(top))
    if written:
        print(f"Wrote {', '.join(map(str, written))}.")
