"""`Timeline`: finding rows by track and time, many at once."""

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.times import to_seconds
from seadrift.tracks import Tracks


class Timeline:
    def __init__(self, tracks: Tracks) -> None:
        self.seconds: Floats = to_seconds(tracks.time)
        self._keys = tracks.track_of_row + 1j * self.seconds  # complex numbers sort by their real part first
        present, padded = np.diff(tracks.offsets) > 0, np.append(self.seconds, np.nan)
        self.first: Floats = np.where(present, padded[tracks.offsets[:-1]], np.inf)
        self.last: Floats = np.where(present, padded[tracks.offsets[1:] - 1], -np.inf)

    def stop(self, track: Ints, seconds: Floats | float) -> Ints:
        """One past each track's last row at or before these times."""
        return np.searchsorted(self._keys, track + 1j * seconds, "right")


def ranges(first: Ints, counts: Ints) -> Ints:
    """`counts` consecutive numbers from each of `first`, joined."""
    return np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
