"""`convert`: tracks as they come, to tidy files."""

from dataclasses import replace
from typing import Unpack

from seadrift.io.output import PathLike, check_outputs, provenance
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.io.writers.tracks import TRACK_FORMATS, save_tracks
from seadrift.tracks import Tracks
from seadrift.wording import counted


def convert(tracks: TrackSource, *outputs: PathLike, **options: Unpack[TableOptions]) -> Tracks:
    """Write `id, time, lon, lat, …`, sorted and without exact duplicates, as CSV, Parquet or CF ragged NetCDF.

    Returns what was written; its `notes` say what was left out. Options are those of `read_tracks`.
    """
    check_outputs(outputs, TRACK_FORMATS)
    tidy = read_tracks(tracks, **options)
    paths = check_outputs(outputs, TRACK_FORMATS, tidy.sources)
    if (repeated := tidy.repeated).any():
        note = f"Left out {counted(repeated.sum(), 'exact duplicate')} of other rows."
        tidy = replace(tidy.where(~repeated), notes=(*tidy.notes, note))
    record = provenance(tidy.sources, **{name: value for name, value in options.items() if value is not None})
    save_tracks(tidy, paths, record)
    return tidy
