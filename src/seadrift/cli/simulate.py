"""`seadrift simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from seadrift.cli.fetch import Fetch, FetchFrom
from seadrift.cli.forcing import Area, Behind, Extend, Since, Until, WindBehind, forcing_from
from seadrift.cli.options import (
    Crosswind,
    Currents,
    Device,
    Every,
    ObjectName,
    Outputs,
    Waves,
    Wind,
    Windage,
    WindageSpread,
    chosen_object,
    function_in_file,
    share,
)
from seadrift.cli.products import Age, CellKm, CloudFiles, DensityAt, DensityFiles, LandingFiles, StretchKm
from seadrift.cli.reading import Columns, DayFirst, Sheet, TimeZone, Variables, print_notes, table_options
from seadrift.cli.release import Origin, Over, ParticleCount, Radius, build_release


def _option(metavar: str, help: str, *names: str) -> typer.models.OptionInfo:
    return typer.Option(*names, metavar=metavar, help=help)


def simulate(
    origin: Origin,
    currents: Currents = None,
    wind: Wind = None,
    waves: Waves = None,
    fetch: Fetch = False,
    fetch_from: FetchFrom = None,
    at: Annotated[str | None, _option("TIME", "Start, in UTC. Default: the first release or forcing time.")] = None,
    hours: Annotated[float | None, _option("H", "Negative runs backward. Default: up to 72.")] = None,
    step: Annotated[str | None, _option("DURATION", "Longest time step. Default: 10min, less in small cells.")] = None,
    every: Every = "1h",
    particles: ParticleCount = None,
    radius: Radius = None,
    over: Over = None,
    object_name: ObjectName = None,
    windage: Windage = None,
    windage_spread: WindageSpread = None,
    crosswind: Crosswind = None,
    behaviour: Annotated[str | None, _option("FILE.py:NAME", "A function that acts on each particle.")] = None,
    depth: Annotated[float | None, _option("M", "Depth of the currents. Default: the surface.")] = None,
    diffusivity: Annotated[float | None, _option("K", "In m²/s. Default: 0, or 10 with --particles above 1.")] = None,
    memory: Annotated[str | None, _option("DURATION", "How long the random velocity persists, like 6h.")] = None,
    coast: Annotated[str, _option("RULE", "At the shore: beach, slide, reflect or none.")] = "beach",
    coastline: Annotated[str | None, _option("FILE", "Your own shore: a shapefile, GeoJSON or NetCDF mask.")] = None,
    beaching: Annotated[str | None, _option("SHARE", "The chance of stranding on arrival, like 15%.")] = None,
    beaching_every: Annotated[str | None, _option("DURATION", "Time between such chances. Default: 12h.")] = None,
    refloat: Annotated[str | None, _option("DURATION", "Time in which half of the stranded float off.")] = None,
    bridge_hours: Annotated[float, _option("H", "Fill a radar's holes from hours this near...")] = 6.0,
    bridge_km: Annotated[float, _option("KM", "...and from cells this near.")] = 10.0,
    extend: Extend = None,
    checkpoint: Annotated[Path | None, _option("FOLDER", "Keep progress here, to go on if killed.")] = None,
    seed: Annotated[int, _option("S", "Picks the random motion.")] = 0,
    device: Device = "cpu",
    outputs: Outputs = None,
    landings: LandingFiles = None,
    stretch_km: StretchKm = None,
    density: DensityFiles = None,
    density_at: DensityAt = None,
    cell_km: CellKm = None,
    cloud: CloudFiles = None,
    age: Age = False,
    behind: Behind = None,
    wind_behind: WindBehind = None,
    since: Since = None,
    until: Until = None,
    area: Area = None,
    variables: Variables = None,
    columns: Columns = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = None,
    sheet: Sheet = None,
) -> None:
    """Release particles and follow them, to .nc, .csv, .parquet, .png, .gif or .geojson."""
    from seadrift.api.simulate import simulate

    release = build_release(origin, radius, over, particles, table_options(columns, day_first, time_zone, sheet))
    forcing = forcing_from(
        currents, wind, waves, behind, wind_behind, since, until, area, variables, depth, to_forecast=bool(extend)
    )
    thing = chosen_object(object_name, windage, windage_spread, crosswind)
    if fetch or fetch_from:
        from seadrift.api.fetch_forcing import fetch_forcing, start_of

        at, sources = str(start_of(release, forcing, at, hours)), fetch_from or ()
        forcing = fetch_forcing(release, forcing, at=at, hours=hours, sources=sources, object=thing, depth=depth)
    print_notes(forcing.notes)
    run = simulate(
        forcing,
        release,
        at=at,
        hours=hours,
        step=step,
        every=every,
        object=thing,
        diffusivity=diffusivity,
        memory=memory,
        coast=coast,
        coastline=coastline,
        beaching=share(beaching),
        beaching_every=beaching_every,
        refloat=refloat,
        bridge_hours=bridge_hours,
        bridge_km=bridge_km,
        behaviour=function_in_file(behaviour, "behaviour", "sink", "p, dt") if behaviour else None,
        extend=extend,
        checkpoint=checkpoint,
        seed=seed,
        device=device,
    )
    print_notes(run.notes)
    written = run.save(
        *outputs or (),
        landings=landings,
        stretch_km=stretch_km,
        density=density,
        density_at=density_at,
        cell_km=cell_km,
        cloud=cloud,
        age=age,
    )
    if written:
        fates = ", ".join(f"{count:,} {name}" for name, count in run.fates().items())
        print(f"Wrote {', '.join(map(str, written))}: {fates}. Moved by {' + '.join(run.terms)}.")
        if findings := run.findings(stretch_km):
            print(f"\n{findings}")
    else:
        print(run.table(stretch_km))
    if "no_data" in run.fates() and forcing.current and forcing.current.patchy:
        print_notes(["To take particles through larger holes, raise --bridge-hours or --bridge-km, or add --behind."])
