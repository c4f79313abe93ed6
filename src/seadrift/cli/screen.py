"""`seadrift screen`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from seadrift.cli.cluster import Scheduler, in_parts
from seadrift.cli.forcing import ForcingOptions
from seadrift.cli.groups import Only
from seadrift.cli.options import (
    ModelOptions,
    Outputs,
    TrackFiles,
)
from seadrift.cli.reading import ReadingOptions, print_notes
from seadrift.errors import SeadriftError


def screen(
    tracks: TrackFiles,
    causal: Annotated[bool, typer.Option("--causal", help="Judge each fix by nothing after it, as if live.")] = False,
    forecast_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Also flag fixes far outside the 72 h forecast from this time.")
    ] = None,
    outputs: Outputs = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="FLAG", help="Leave rows with this flag out of the output. Repeatable.")
    ] = None,
    events: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the events, as .csv, .parquet or .geojson.")
    ] = None,
    timeline: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a timeline, as .png.")] = None,
    scheduler: Scheduler = None,
    *,
    grids: Annotated[ForcingOptions, Only("currents wind variables")],
    choice: ModelOptions,
    reading: ReadingOptions,
) -> None:
    """Flag bad fixes; find groundings and other events.

    Prints the events, and writes every row with its flag (.csv, .parquet, .nc, .geojson) or a map (.png, .html).
    """
    import seadrift as sd
    from seadrift.results.screening import check_screening_outputs

    dropped = [name.strip().lower() for word in drop or () for name in word.split(",")]
    if dropped and all(path.suffix.lower() in (".png", ".html") for path in outputs or ()):
        raise SeadriftError("--drop leaves rows out of a table; name one with -o, such as clean.csv.")
    sea = grids.read()
    check_screening_outputs(outputs or (), events, timeline, dropped, (*tracks, *sea.sources, choice.model))
    options = reading.keywords()
    chosen = choice.load("screen")
    try:
        expected = sd.forecast(tracks, sea, at=forecast_at, scheduler=scheduler, **options) if forecast_at else None
    except SeadriftError as error:
        raise SeadriftError(re.sub(r"--at\b", "--forecast-at", str(error))) from None
    wanted: dict[str, Any] = {
        "model": chosen,
        "causal": causal,
        "forecast": expected,
        "scheduler": scheduler,
        **options,
    }
    if outputs and in_parts(scheduler, outputs) and not timeline:
        parts = sd.screen_in_parts(tracks, sea, output=outputs[0], drop=dropped, events=events, **wanted)
        print_notes(parts.notes + sea.notes)
        print(f"{parts.summary}\nWrote {', '.join(map(str, filter(None, [parts.folder, events])))}.")
        return
    result = sd.screen(tracks, sea, **wanted)
    table = result.table()
    written = result.save(*outputs or (), drop=dropped, events=events, timeline=timeline)
    print_notes(result.tracks.notes + sea.notes)
    print(table)
    if written:
        print(f"Wrote {', '.join(map(str, written))}.")
