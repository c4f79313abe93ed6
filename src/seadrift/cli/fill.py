"""`seadrift fill`."""

from typing import Annotated

import typer

from seadrift.cli.options import (
    Outputs,
    TrackFiles,
)
from seadrift.cli.reading import ReadingOptions, print_notes


def fill(
    tracks: TrackFiles,
    outputs: Outputs = None,
    longest: Annotated[str, typer.Option(metavar="DURATION", help="Longer holes are left unfilled.")] = "24h",
    *,
    reading: ReadingOptions,
) -> None:
    """Estimate missing fixes inside short gaps, with their errors, as .csv or .parquet."""
    from seadrift.api.fill import fill_gaps
    from seadrift.cli.convert import print_fixes

    filled = fill_gaps(tracks, *outputs or (), longest=longest, **reading.keywords())
    print_notes(filled.notes)
    if outputs:
        print(f"Wrote {', '.join(map(str, outputs))}.")
    elif filled.columns["estimated"].any():
        print_fixes(filled.where(filled.columns["estimated"]), "radius50_km", "radius90_km")
