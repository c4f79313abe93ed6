"""Drifters' tracks as a layer."""

import numpy as np

from seadrift.arrays import Texts
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.layers import Layer
from seadrift.tracks import Tracks
from seadrift.wording import printable


def fineness(drifters: int) -> float:
    """What scales a mark: more drifters get finer ones."""
    return float(np.clip(max(drifters, 1) ** -0.12, 0.5, 1.0))


def names_of(tracks: Tracks) -> Texts:
    return np.array([printable(name, 60) for name in tracks.ids], object)


def stride_for(tracks: Tracks, most_fixes: int) -> int:
    return len(tracks.time) // most_fixes + 1


def track_lines(
    name: str, tracks: Tracks, colour: str, most_fixes: int, *, dashed: bool = False, opacity: float = 1.0
) -> Layer:
    """Through evenly spaced fixes, and the ends of each track. Every fix must have a position."""
    track, row = tracks.track_of_row, np.arange(len(tracks.time))
    kept = ((row - tracks.offsets[track]) % stride_for(tracks, most_fixes) == 0) | (
        row == tracks.offsets[track + 1] - 1
    )
    tracks = tracks.where(kept)
    paths = ((tracks.lon[rows], tracks.lat[rows]) for rows in map(tracks.rows, range(len(tracks))))
    width, names = 1.6 * fineness(len(tracks)), names_of(tracks)
    return layers.lines(
        name, paths, colour, width=width, opacity=opacity, dashed=dashed, titles=names, times=tracks.time
    )
