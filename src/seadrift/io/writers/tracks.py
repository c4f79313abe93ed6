"""Tracks as rows `id, time, lon, lat, …`, or as CF trajectories."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seadrift.io.output import staged
from seadrift.io.tables import TABLE_FORMATS, write_table
from seadrift.tracks import Tracks

TRACK_FORMATS = (*TABLE_FORMATS, ".nc")


def save_tracks(tracks: Tracks, paths: list[Path], provenance: Mapping[str, Any]) -> None:
    """Every file or none."""
    with staged(paths) as drafts:
        for draft in drafts:
            write_tracks(tracks, draft, provenance)


def write_tracks(tracks: Tracks, path: Path, provenance: Mapping[str, Any]) -> None:
    if path.suffix.lower() == ".nc":
        from seadrift.io.writers.trajectories import write_ragged

        write_ragged(tracks, path, provenance)
    else:
        write_table(tracks.to_pandas(), path, provenance)
