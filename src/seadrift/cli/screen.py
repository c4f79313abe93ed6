"""`seadrift screen`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from seadrift.cli.options import Currents, ModelName, Outputs, Preset, Settings, TrackFiles, Wind, model_settings
from seadrift.cli.reading import (
    Columns,
    DayFirst,
    Sheet,
    TimeZone,
    Variables,
    print_notes,
    table_options,
    variable_names,
)
from seadrift.errors import SeadriftError


def screen(
    tracks: TrackFiles,
    wind: Wind = None,
    currents: Currents = None,
    model: ModelName = "auto",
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
    preset: Preset = None,
    settings: Settings = None,
    columns: Columns = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = None,
    sheet: Sheet = None,
    variables: Variables = None,
) -> None:
    """Flag bad fixes; find groundings and other events.

    Prints the events, and writes every row with its flag (.csv, .parquet, .nc, .geojson) or a map (.png).
    """
    import seadrift as sd
    from seadrift.results.screening import check_screening_outputs

    dropped = [name.strip().lower() for word in drop or () for name in word.split(",")]
    if dropped and all(path.suffix.lower() == ".png" for path in outputs or ()):
        raise SeadriftError("--drop leaves rows out of a table; name one with -o, such as clean.csv.")
    sea = sd.read_forcing(currents or None, wind or None, variables=variable_names(variables))
    check_screening_outputs(outputs or (), events, timeline, dropped, (*tracks, *sea.sources, model))
    options = table_options(columns, day_first, time_zone, sheet)
    chosen = sd.load_model(model, family="screen", preset=preset, settings=model_settings(settings))
    try:
        expected = sd.forecast(sd.read_tracks(tracks, **options), sea, at=forecast_at) if forecast_at else None
    except SeadriftError as error:
        raise SeadriftError(re.sub(r"--at\b", "--forecast-at", str(error))) from None
    result = sd.screen(tracks, sea, model=chosen, causal=causal, forecast=expected, **options)
    table = result.table()
    written = result.save(*outputs or (), drop=dropped, events=events, timeline=timeline)
    print_notes(result.tracks.notes + sea.notes)
    print(table)
    if written:
        print(f"Wrote {', '.join(map(str, written))}.")
