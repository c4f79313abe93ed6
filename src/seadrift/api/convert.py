"""`convert`: tracks as they come, to tidy files."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from seadrift.io.output import PathLike, check_outputs, provenance, staged
from seadrift.io.tables import TABLE_FORMATS, write_table
from seadrift.io.tabular.table import TableOptions, counted
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.tracks import Tracks

FORMATS = (*TABLE_FORMATS, ".nc")


def convert(tracks: TrackSource, *outputs: PathLike, **options: Unpack[TableOptions]) -> Tracks:
    """Write `id, time, lon, lat, …`, sorted and without exact duplicates, as CSV, Parquet or CF ragged NetCDF.

    Returns what was written; its `notes` say what was left out. Options are those of `read_tracks`.
    """
    check_outputs(outputs, FORMATS)
    tidy = read_tracks(tracks, **options)
    paths = check_outputs(outputs, FORMATS, tidy.sources)
    if (repeated := tidy.repeated).any():
        note = f"Left out {counted(repeated.sum(), 'exact duplicate')} of other rows."
        tidy = replace(tidy.where(~repeated), notes=(*tidy.notes, note))
    record = provenance(tidy.sources, **{name: value for name, value in options.items() if value is not None})
    write_tracks(tidy, paths, record)
    return tidy


def write_tracks(tracks: Tracks, paths: list[Path], record: dict[str, Any]) -> None:
    with staged(paths) as drafts:
        for draft in drafts:
            if draft.suffix.lower() == ".nc":
                from seadrift.io.writers.trajectories import write_ragged

                write_ragged(tracks, draft, record)
            else:
                write_table(tracks.to_pandas(), draft, record)
