"""`History`: the believable recent past of each case, laid flat for the models."""

from dataclasses import dataclass

import numpy as np

from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.forecasting.batch import Batch
from seadrift.forecasting.compiled import kernel
from seadrift.screening.recent import MEMORY, MOST_KEPT, adrift_from, judge
from seadrift.screening.steps import step_between
from seadrift.times import DAY, HOUR, to_seconds
from seadrift.tracks import Tracks

POLAR = 86.0
"""North of this latitude, paths keep the compass of their last fix, so that a straight one stays straight."""

_POLAR_DEGREE = 111694.0  # metres


@dataclass(frozen=True)
class History(Batch):
    """Row `k` of each 2-D array holds the `count[k]` kept fixes of case `k`, then the last of them repeated."""

    count: Ints
    rows: Ints
    """Where the fixes are in the tracks that they came from."""
    seconds: Floats
    path: Vectors
    """Metres east + 1j × north, summed along the track and zero at its last kept fix."""
    lon: Floats
    """(n,), of the last kept fix."""
    lat: Floats

    @property
    def last(self) -> Floats:
        return self.seconds[:, -1]

    @property
    def span(self) -> Floats:
        return self.last - self.seconds[:, 0]

    @property
    def rich(self) -> Bools:
        """Whether the last three days hold most of a day of fixes, close enough together to follow the motion."""
        gaps = np.diff(self.seconds)
        followed = (gaps > 0) & (gaps <= 13 * HOUR) & (self.seconds[:, :-1] >= self.last[:, None] - 3 * DAY)
        return (gaps.sum(axis=1, where=followed) >= 18 * HOUR) & (followed.sum(axis=1) >= 3)

    @property
    def sparse(self) -> Bools:
        """Whether it is long but not rich, like that of a float."""
        return ~self.rich & (self.span >= 2 * DAY)

    def mean_velocity(self, over: float | Floats) -> tuple[Vectors, Floats]:
        """Since the fix nearest to `over` seconds before the last, and the seconds since it. Zero for a lone fix."""
        ago = self.last[:, None] - self.seconds
        nearest = np.argmin(np.where(ago > 0, np.abs(ago - over), np.inf), axis=1)
        cases = np.arange(len(self))
        return -self.path[cases, nearest] / np.maximum(ago[cases, nearest], 1.0), ago[cases, nearest]


def recall(fixes: Tracks, first: Ints, stop: Ints) -> tuple[History, Ints]:
    """The history in each of the non-empty ranges `first:stop` of located rows, and the verdict on every row.

    Where ranges overlap, the verdict is that of the last.
    """
    seconds, verdicts = to_seconds(fixes.time), np.zeros(len(fixes.time), np.int8)
    count, rows, path = _recall(seconds, fixes.lon, fixes.lat, first, stop, verdicts)
    return History(count, rows, seconds[rows], path, fixes.lon[rows[:, -1]], fixes.lat[rows[:, -1]]), verdicts


@kernel
def _recall(
    seconds: Floats, lon: Floats, lat: Floats, first: Ints, stop: Ints, verdicts: Ints
) -> tuple[Ints, Ints, Vectors]:
    count = np.empty(len(stop), np.int64)
    rows = np.empty((len(stop), MOST_KEPT), np.int64)
    path = np.zeros(rows.shape, np.complex128)
    for case in range(len(stop)):
        a = b = stop[case]
        while a > first[case] and seconds[a - 1] >= seconds[b - 1] - MEMORY:
            a -= 1
        if a > first[case] and seconds[b - 1] - seconds[a] < DAY and seconds[b - 1] - seconds[a - 1] <= 3 * MEMORY:
            a -= 1  # a float's last surfacing but one
        kept = a + judge(seconds[a:b], lon[a:b], lat[a:b], verdicts[a:b])
        kept = kept[adrift_from(seconds[kept], lon[kept], lat[kept]) :]
        count[case] = len(kept)
        for k in range(MOST_KEPT):
            rows[case, k] = kept[min(k, len(kept) - 1)]
        for k in range(len(kept) - 2, -1, -1):
            i, j = kept[k], kept[k + 1]
            path[case, k] = path[case, k + 1] - step_between(lon[i], lat[i], lon[j], lat[j])
        if lat[kept[-1]] > POLAR:
            for k in range(len(kept) - 1):
                i, j = kept[k], kept[-1]
                turn = np.exp(1j * np.radians(lon[i] - lon[j]))
                path[case, k] = 1j * _POLAR_DEGREE * (90 - lat[j] - (90 - lat[i]) * turn)
    return count, rows, path
