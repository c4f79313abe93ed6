"""`seadrift features`."""

from typing import Annotated

import typer

from seadrift.cli.forcing import ForcingOptions
from seadrift.cli.options import (
    Outputs,
    TrackFiles,
)
from seadrift.cli.reading import ReadingOptions, print_notes


def features(
    tracks: TrackFiles,
    every: Annotated[str, typer.Option(metavar="DURATION", help="The step over which velocity is measured.")] = "1h",
    outputs: Outputs = None,
    *,
    grids: ForcingOptions,
    reading: ReadingOptions,
) -> None:
    """Rank what a model could learn from by its correlation with the drift."""
    import seadrift as sd
    from seadrift.io.output import check_outputs
    from seadrift.io.tables import TABLE_FORMATS

    sea = grids.read()
    check_outputs(outputs or (), TABLE_FORMATS, (*tracks, *sea.sources))
    fleet = sd.read_tracks(tracks, **reading.keywords())
    found = sd.correlations(fleet, sea, every=every)
    found.save(*outputs or ())
    print_notes(fleet.notes + sea.notes)
    print(f"Wrote {', '.join(map(str, outputs))}" if outputs else found.table())
