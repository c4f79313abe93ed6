"""`seadrift backtest`."""

from pathlib import Path
from typing import Annotated, Any, cast

import typer

from seadrift.cli.cluster import Scheduler
from seadrift.cli.forcing import ForcingOptions
from seadrift.cli.groups import Only
from seadrift.cli.options import (
    ObjectOptions,
    Outputs,
    Preset,
    TrainingDevice,
    model_settings,
    model_source,
)
from seadrift.cli.reading import ReadingOptions, print_notes


def backtest(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="Tracks, or a gridded series of currents.")],
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="NAME|FILE",
            help="A name, a trained file or FILE.py:FUNCTION. Repeatable. [default: auto and the baselines]",
        ),
    ] = None,
    preset: Preset = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="[MODEL.]NAME=VALUE", help="For each model that has it, or one. Repeatable."),
    ] = None,
    split: Annotated[
        str, typer.Option(metavar="NAME", help="time, drifter, leave-one-out, per-drifter or none.")
    ] = "time",
    train_until: Annotated[str | None, typer.Option(metavar="TIME", help="Train before this, score after.")] = None,
    train_share: Annotated[
        float | None, typer.Option(metavar="SHARE", help="How much to train on. [default: 0.7; 0.8 per drifter]")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="ID", help="Score just this drifter. Repeatable.")] = None,
    hours: Annotated[float | None, typer.Option(metavar="H", help="How far ahead. [default: 72; currents 24]")] = None,
    every: Annotated[str, typer.Option(metavar="DURATION", help="Time between issue times.")] = "24h",
    step: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="Time between scored positions. [default: 1h, or as the fixes]"),
    ] = None,
    history: Annotated[str, typer.Option(metavar="DURATION", help="Track that a case needs behind it.")] = "24h",
    along_track: Annotated[bool, typer.Option(help="Give models the forcing columns of later rows.")] = True,
    fed: Annotated[bool, typer.Option("--fed", help="Restart every step from the true track. Flatters.")] = False,
    whole_tracks: Annotated[bool, typer.Option("--whole-tracks", help="Run once along each track.")] = False,
    points: Annotated[Path | None, typer.Option(metavar="FILE", help="Currents: score only at these places.")] = None,
    particles: Annotated[
        int | None, typer.Option(metavar="N", help="Currents: how many to drift from each issue time. [default: 200]")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="GROUP", help="drogue, type, regime or id. Currents, in files: lead, point, issue, model."
        ),
    ] = None,
    weight: Annotated[str, typer.Option(metavar="UNIT", help="What counts equally: case, drifter or rows.")] = "case",
    seed: Annotated[int, typer.Option(metavar="S", help="For training, the drifter split and the intervals.")] = 0,
    outputs: Outputs = None,
    cases: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every case, as .csv or .parquet.")] = None,
    device: TrainingDevice = None,
    scheduler: Scheduler = None,
    *,
    grids: ForcingOptions,
    drifting: Annotated[ObjectOptions, Only("object_name windage")],
    reading: ReadingOptions,
) -> None:
    """Score models on the same past cases.

    Prints a table, and writes the scores (.csv, .parquet), a report (.html) or charts (.png).
    """
    import seadrift as sd
    from seadrift.api.backtest import refuse_track_options
    from seadrift.evaluate.currents.result import check_grouping
    from seadrift.evaluate.reporting.saving import check_saving
    from seadrift.evaluate.tracks.averages import check_averaging
    from seadrift.io.contents import holds_a_grid

    if gridded := holds_a_grid(data):
        check_grouping(by)
        refuse_track_options(
            only=bool(only),
            step=step is not None,
            history=history != "24h",
            object=drifting.object_name is not None,
            windage=drifting.windage is not None,
            no_along_track=not along_track,
            fed=fed,
            whole_tracks=whole_tracks,
            weight=weight != "case",
        )
    elif points or particles is not None:
        raise sd.SeadriftError("These are tracks, not a series of currents; leave out --points and --particles.")
    else:
        check_averaging(by, weight)
    thing = drifting.load()
    sea = (grids.uncut() if gridded else grids).read()
    check_saving(outputs or (), cases, [*data, *sea.sources, *(models or ()), *filter(None, [points])])
    options: dict[str, Any] = {
        "models": [model_source(word) for word in dict.fromkeys(models)] if models else None,
        "preset": preset,
        "settings": model_settings(settings),
        "split": split,
        "train_until": train_until,
        "train_share": train_share,
        "hours": hours,
        "every": every,
        "seed": seed,
        "device": device,
        "scheduler": scheduler,
    }
    if gridded:
        series = grids.read_series(data)
        print_notes(series.notes + sea.notes)
        options |= {} if particles is None else {"particles": particles}
        scored = sd.backtest_currents(series, sea, points=points, **options)
        written = scored.save(*outputs or (), cases=cases, by=by)
        print(scored.table())
    else:
        fleet = sd.read_tracks(data, **reading.keywords())
        print_notes(fleet.notes + sea.notes)
        options |= {"only": only or None, "step": step, "history": history, "object": thing}
        options |= {"along_track": along_track, "fed": fed, "whole_tracks": whole_tracks}
        result = cast(sd.Backtest, sd.backtest(data if scheduler else fleet, sea, **options, **reading.keywords()))
        written = result.save(*outputs or (), cases=cases, by=by, weight=weight)
        print(result.table(by, weight=weight))
    if written:
        print(f"Wrote {', '.join(map(str, written))}.")
