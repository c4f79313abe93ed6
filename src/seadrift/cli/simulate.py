"""`seadrift simulate`."""

from pathlib import Path
from typing import Annotated

from seadrift.cli.cluster import Scheduler
from seadrift.cli.forcing import FetchOptions, ForcingOptions
from seadrift.cli.groups import option
from seadrift.cli.options import (
    Device,
    Every,
    ObjectOptions,
    Outputs,
)
from seadrift.cli.physics import PhysicsOptions
from seadrift.cli.products import ProductOptions
from seadrift.cli.reading import ReadingOptions, print_notes
from seadrift.cli.release import ReleaseOptions


def simulate(
    *,
    at: Annotated[str | None, option("TIME", "Start, in UTC. Default: the first release or forcing time.")] = None,
    hours: Annotated[float | None, option("H", "Negative runs backward. Default: up to 72.")] = None,
    every: Every = "1h",
    checkpoint: Annotated[Path | None, option("FOLDER", "Keep progress here, to go on if killed.")] = None,
    seed: Annotated[int, option("S", "Picks the random motion.")] = 0,
    device: Device = "cpu",
    scheduler: Scheduler = None,
    outputs: Outputs = None,
    place: ReleaseOptions,
    grids: ForcingOptions,
    fetching: FetchOptions,
    drifting: ObjectOptions,
    physics: PhysicsOptions,
    products: ProductOptions,
    reading: ReadingOptions,
) -> None:
    """Release particles and follow them, to .nc, .zarr, .csv, .parquet, .png, .gif, .html or .geojson."""
    from seadrift.api.simulate import simulate

    release = place.build(reading.keywords())
    forcing = grids.read(physics.depth, to_forecast=bool(physics.extend))
    thing = drifting.load()
    if fetching.wanted:
        from seadrift.api.fetch_forcing import fetch_forcing, start_of

        at = str(start_of(release, forcing, at, hours))
        forcing = fetch_forcing(
            release, forcing, at=at, hours=hours, sources=fetching.sources, object=thing, depth=physics.depth
        )
    print_notes(forcing.notes)
    run = simulate(
        forcing,
        release,
        at=at,
        hours=hours,
        every=every,
        object=thing,
        checkpoint=checkpoint,
        seed=seed,
        device=device,
        scheduler=scheduler,
        **physics.keywords(),
    )
    print_notes(run.notes)
    written = run.save(*outputs or (), **vars(products))
    if written:
        fates = ", ".join(f"{count:,} {name}" for name, count in run.fates().items())
        print(f"Wrote {', '.join(map(str, written))}: {fates}. Moved by {' + '.join(run.terms)}.")
        if findings := run.findings(products.stretch_km):
            print(f"\n{findings}")
    else:
        print(run.table(products.stretch_km))
    if "no_data" in run.fates() and forcing.current and forcing.current.patchy:
        print_notes(["To take particles through larger holes, raise --bridge-hours or --bridge-km, or add --behind."])
