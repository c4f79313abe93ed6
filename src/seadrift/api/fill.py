"""`fill_gaps`: estimates for the fixes that never arrived."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike, check_outputs, provenance
from seadrift.io.tables import TABLE_FORMATS
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import Rows, TrackSource, columns_of, gather, read_tracks
from seadrift.io.writers.tracks import save_tracks
from seadrift.packing import DECIMALS
from seadrift.packing.gaps import Fixes, estimate, missed_times
from seadrift.times import DAY, HOUR, DurationLike, from_seconds, parse_duration, to_seconds
from seadrift.tracks import Tracks
from seadrift.wording import counted

_LONGEST_ALLOWED = 3 * DAY
_ADDED = ("estimated", "radius50_km", "radius90_km")


def fill_gaps(
    tracks: TrackSource, *outputs: PathLike, longest: DurationLike = "24h", **options: Unpack[TableOptions]
) -> Tracks:
    """The tracks with blank positions and missed fixes estimated, where real fixes at most `longest` apart flank them.

    Adds the columns `estimated`, `radius50_km` and `radius90_km`, and writes any `.csv` or `.parquet` outputs.
    """
    if (limit := parse_duration(longest)) > _LONGEST_ALLOWED:
        raise SeadriftError(f"A gap of {limit / HOUR:g} hours is too long to interpolate; give at most 72h.")
    check_outputs(outputs, TABLE_FORMATS)
    tracks = read_tracks(tracks, **options)
    paths = check_outputs(outputs, TABLE_FORMATS, tracks.sources)
    if taken := [name for name in _ADDED if name in tracks.columns]:
        raise SeadriftError(f"The tracks already have a column {taken[0]!r}; fill the original ones, or rename it.")
    filled = _filled(tracks, limit)
    save_tracks(filled, paths, provenance(tracks.sources, longest_hours=limit / HOUR))
    return filled


def _filled(tracks: Tracks, limit: float) -> Tracks:
    track, seconds = tracks.track_of_row, to_seconds(tracks.time)
    real = np.flatnonzero(tracks.located)
    real = real[(np.diff(track[real], prepend=-1) != 0) | (np.diff(seconds[real], prepend=np.nan) != 0)]
    fixes = Fixes(track[real], seconds[real], tracks.lon[real], tracks.lat[real])
    gap = np.where(np.diff(fixes.track, append=-1) == 0, np.diff(fixes.seconds, append=0), np.nan)

    blank = np.flatnonzero(~tracks.located)
    before = np.searchsorted(real, blank) - 1
    flanked = np.append(gap, np.nan)[before] <= limit
    blank, before = blank[flanked], before[flanked]
    rows_before, times = missed_times(track, seconds, limit)
    fix_before = np.searchsorted(real, rows_before, "right") - 1
    flanked = np.append(gap, np.nan)[fix_before] <= limit
    fix_before, times = fix_before[flanked], np.round(times[flanked])

    lon, lat, metres = estimate(fixes, np.append(before, fix_before), np.append(seconds[blank], times))
    found = {"lon": lon.round(DECIMALS), "lat": lat.round(DECIMALS), "estimated": np.ones(len(lon), bool)}
    found |= dict(zip(_ADDED[1:], (metres.T / 1000).round(3), strict=True))
    old = columns_of(tracks) | {"lon": tracks.lon.copy(), "lat": tracks.lat.copy()}
    old |= {"estimated": np.zeros(len(track), bool)} | {name: np.full(len(track), np.nan) for name in _ADDED[1:]}
    new = {"id": tracks.ids[fixes.track[fix_before]], "time": from_seconds(times)}
    for name, values in found.items():
        old[name][blank], new[name] = values[: len(blank)], values[len(blank) :]

    notes = [f"Estimated {counted(len(blank), 'blank position')}, and added {len(times):,} for fixes that were missed."]
    if holes := int(np.sum(gap > limit)):
        notes.append(f"Left {counted(holes, 'hole')} of over {limit / HOUR:g} hours unfilled.")
    if untested := int(np.isnan(metres[:, 0]).sum()):
        notes.append(f"There are too few fixes to measure the error of {counted(untested, 'estimate')}.")
    filled = gather([Rows(part) for part in (old, new) if part is old or len(times)])
    return replace(filled, sources=tracks.sources, notes=(*tracks.notes, *notes))
