"""`seadrift forecast`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seadrift.cli.cluster import Scheduler, in_parts
from seadrift.cli.fetch import fleet_from
from seadrift.cli.forcing import Extend, FetchOptions, ForcingOptions
from seadrift.cli.groups import Only
from seadrift.cli.options import (
    Every,
    ModelOptions,
    ObjectOptions,
    Outputs,
    TrackFiles,
)
from seadrift.cli.reading import ReadingOptions, print_notes

if TYPE_CHECKING:
    from seadrift.results.forecast import Forecast


def forecast(
    tracks: TrackFiles,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Issue time, in UTC. [default: each last fix]")] = None,
    hours: Annotated[float, typer.Option(metavar="H", help="How far ahead.")] = 72,
    every: Every = "1h",
    extend: Extend = None,
    track_record: Annotated[
        bool, typer.Option("--track-record", help="Also show how the model did on each drifter's last two weeks.")
    ] = False,
    outputs: Outputs = None,
    scheduler: Scheduler = None,
    *,
    grids: ForcingOptions,
    fetching: FetchOptions,
    choice: ModelOptions,
    drifting: Annotated[ObjectOptions, Only("object_name windage")],
    reading: ReadingOptions,
) -> None:
    """Forecast drifters, with 50% and 90% regions.

    Writes .csv, .parquet, .nc, .geojson, .kml, .gpx, .png or .html, or prints a table.
    With --fetch, a buoy's WMO number will do for TRACKS.
    """
    import seadrift as sd
    from seadrift.io.output import check_outputs

    sea = grids.read(to_forecast=bool(extend))
    check_outputs(outputs or (), sd.Forecast.FORMATS, (*tracks, *sea.sources, choice.model))
    thing = drifting.load()
    options, here = reading.keywords(), not scheduler or fetching.wanted or track_record
    fleet = fleet_from(tracks, fetching.wanted, at, options) if here else tracks
    chosen = choice.load("tracks")
    if fetching.wanted:
        sea = sd.fetch_forcing(fleet, sea, at=at, hours=hours, sources=fetching.sources)
    asked: dict[str, Any] = {"model": chosen, "object": thing, "at": at, "hours": hours, "extend": extend}
    if outputs and in_parts(scheduler, outputs):
        parts = sd.forecast_in_parts(
            fleet, sea, output=outputs[0], every=every, scheduler=scheduler, **asked, **options
        )
        print_notes(parts.notes + sea.notes)
        print(f"{parts.summary}\nWrote {parts.folder}.")
    else:
        _deliver(sd.forecast(fleet, sea, every=every, scheduler=scheduler, **asked, **options), sea.notes, outputs)
    if track_record:
        try:
            print("\n" + sd.track_record(fleet, sea, **asked).table("id"))
        except sd.SeadriftError as error:  # the forecast stands without it
            print_notes([str(error)])


def _deliver(result: "Forecast", notes: tuple[str, ...], outputs: list[Path] | None) -> None:
    from seadrift.io.writers.forecast_text import extension_lines, set_aside_lines, skipped_lines

    print_notes(result.past.notes + notes)
    if outputs:
        result.save(*outputs)
        print_notes([*set_aside_lines(result), *skipped_lines(result), *extension_lines(result)])
        print(f"Wrote {', '.join(map(str, outputs))}" + (", a hindcast." if result.hindcast else "."))
    else:
        print(result.table())
