"""`seadrift currents`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from seadrift.cli.forcing import ForcingOptions
from seadrift.cli.groups import Only
from seadrift.cli.options import (
    ModelOptions,
    Outputs,
)
from seadrift.cli.reading import print_notes


def currents(
    fields: Annotated[list[Path], typer.Argument(metavar="FIELD...", help="A gridded series, such as a radar's.")],
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Issue time, in UTC. [default: the last]")] = None,
    hours: Annotated[float, typer.Option(metavar="H", help="How far ahead.")] = 24,
    members: Annotated[int, typer.Option(metavar="N", help="Also write this many members of the ensemble.")] = 0,
    past_hours: Annotated[
        float, typer.Option(metavar="H", help="Also write this much of the past, with its gaps filled.")
    ] = 0,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same members.")] = 0,
    outputs: Outputs = None,
    *,
    grids: Annotated[ForcingOptions, Only("wind since until area variables")],
    choice: ModelOptions,
) -> None:
    """Forecast a field of currents from its own past.

    Writes .nc, .csv, .parquet, .png, .gif or .html, or prints a table.
    """
    import seadrift as sd
    from seadrift.io.output import check_outputs

    sea = replace(grids, currents=fields).read(to_forecast=True)
    check_outputs(outputs or (), sd.CurrentForecast.FORMATS, (*sea.sources, choice.model))
    chosen = choice.load("currents")
    result = sd.forecast_currents(
        sea, model=chosen, at=at, hours=hours, members=members, past_hours=past_hours, seed=seed
    )
    print_notes(sea.notes + result.notes)
    if outputs:
        result.save(*outputs)
        print(f"Wrote {', '.join(map(str, outputs))}" + (", a hindcast." if result.hindcast else "."))
    else:
        print(result.table())
