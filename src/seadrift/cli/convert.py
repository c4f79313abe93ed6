"""`seadrift convert`."""

from typing import TYPE_CHECKING

from seadrift.cli.options import (
    Outputs,
    TrackFiles,
)
from seadrift.cli.reading import ReadingOptions, print_notes

if TYPE_CHECKING:
    from seadrift.tracks import Tracks


def convert(
    tracks: TrackFiles,
    outputs: Outputs = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Write tracks tidily, as .csv, .parquet or .nc."""
    from seadrift.api.convert import convert
    from seadrift.wording import counted

    tidy = convert(tracks, *outputs or (), **reading.keywords())
    print_notes(tidy.notes)
    size = f"{counted(len(tidy), 'track')}, {counted(len(tidy.time), 'row')}"
    if outputs:
        print(f"Wrote {size} to {', '.join(map(str, outputs))}.")
        return
    print_fixes(tidy)
    print(
        f"{size}; add -o FILE to save them"
        + (f" with {counted(n, 'more column')}." if (n := len(tidy.columns)) else ".")
    )


def print_fixes(tracks: "Tracks", *more: str) -> None:
    """The first and last few."""
    from seadrift.times import iso

    table = tracks.to_pandas()[["id", "time", "lon", "lat", *more]]
    formats = {"time": lambda time: iso(time.to_datetime64())}
    print(table.to_string(index=False, max_rows=20, formatters=formats, float_format="{:.5f}".format, na_rep=""))
