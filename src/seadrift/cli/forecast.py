"""`seadrift forecast`."""

from typing import Annotated

import typer

from seadrift.cli.fetch import Fetch, FetchFrom, fleet_from
from seadrift.cli.forcing import Area, Behind, Extend, Since, Until, WindBehind, forcing_from
from seadrift.cli.options import (
    Currents,
    Every,
    ModelName,
    ObjectName,
    Outputs,
    Preset,
    Settings,
    TrackFiles,
    Waves,
    Wind,
    Windage,
    chosen_object,
    model_settings,
    model_source,
)
from seadrift.cli.reading import Columns, DayFirst, Sheet, TimeZone, Variables, print_notes, table_options


def forecast(
    tracks: TrackFiles,
    currents: Currents = None,
    wind: Wind = None,
    waves: Waves = None,
    fetch: Fetch = False,
    fetch_from: FetchFrom = None,
    model: ModelName = "auto",
    object_name: ObjectName = None,
    windage: Windage = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Issue time, in UTC. [default: each last fix]")] = None,
    hours: Annotated[float, typer.Option(metavar="H", help="How far ahead.")] = 72,
    every: Every = "1h",
    extend: Extend = None,
    track_record: Annotated[
        bool, typer.Option("--track-record", help="Also show how the model did on each drifter's last two weeks.")
    ] = False,
    outputs: Outputs = None,
    preset: Preset = None,
    settings: Settings = None,
    columns: Columns = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = None,
    sheet: Sheet = None,
    behind: Behind = None,
    wind_behind: WindBehind = None,
    since: Since = None,
    until: Until = None,
    area: Area = None,
    variables: Variables = None,
) -> None:
    """Forecast drifters, with 50% and 90% regions.

    Writes .csv, .parquet, .nc, .geojson, .kml, .gpx or .png, or prints a table.
    With --fetch, a buoy's WMO number will do for TRACKS.
    """
    import seadrift as sd
    from seadrift.io.output import check_outputs
    from seadrift.io.writers.forecast_text import extension_lines, set_aside_lines, skipped_lines

    sea = forcing_from(
        currents, wind, waves, behind, wind_behind, since, until, area, variables, to_forecast=bool(extend)
    )
    check_outputs(outputs or (), sd.Forecast.FORMATS, (*tracks, *sea.sources, model))
    thing = chosen_object(object_name, windage)
    fleet = fleet_from(tracks, fetch or bool(fetch_from), at, table_options(columns, day_first, time_zone, sheet))
    chosen = sd.load_model(model_source(model), family="tracks", preset=preset, settings=model_settings(settings))
    if fetch or fetch_from:
        sea = sd.fetch_forcing(fleet, sea, at=at, hours=hours, sources=fetch_from or ())
    result = sd.forecast(fleet, sea, model=chosen, object=thing, at=at, hours=hours, every=every, extend=extend)
    print_notes(fleet.notes + sea.notes)
    if outputs:
        result.save(*outputs)
        print_notes([*set_aside_lines(result), *skipped_lines(result), *extension_lines(result)])
        print(f"Wrote {', '.join(map(str, outputs))}" + (", a hindcast." if result.hindcast else "."))
    else:
        print(result.table())
    if track_record:
        try:
            record = sd.track_record(fleet, sea, model=chosen, object=thing, at=at, hours=hours, extend=extend)
            print("\n" + record.table("id"))
        except sd.SeadriftError as error:  # the forecast stands without it
            print_notes([str(error)])
