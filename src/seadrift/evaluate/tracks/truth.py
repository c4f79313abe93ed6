"""The fixes that forecasts are scored against."""

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.forecasting.hindsight import Hindsight
from seadrift.geo import distance
from seadrift.times import HOUR, to_seconds
from seadrift.tracks import Tracks

_NEAR_THE_LINE = 500.0  # metres


def find_truth(fixes: Tracks) -> Hindsight:
    flags = fixes.columns.get("label_bad_fix")
    if flags is not None:
        bad = flags > 0 if flags.dtype.kind in "fiub" else np.isin(np.char.lower(flags.astype(str)), ["true", "yes"])
        fixes = fixes.where(~bad)
    if not len(fixes.time):
        raise SeadriftError("Every fix is marked in label_bad_fix, so none can be scored; check that column.")
    return _filled_in(Hindsight.of(fixes), fixes)


def _filled_in(truth: Hindsight, fixes: Tracks) -> Hindsight:
    """Hindsight keeps about a fix an hour. Those between count too if they lie near that line, and are no repeats."""
    seconds, track = to_seconds(fixes.time), fixes.track_of_row
    after = np.minimum(np.searchsorted(truth.rows, np.arange(len(track))), len(truth.rows) - 1)
    before = np.maximum(after - 1, 0)
    gap, since = truth.seconds[after] - truth.seconds[before], seconds - truth.seconds[before]
    good = (track[truth.rows[before]] == track[truth.rows[after]]) & (gap <= 2 * HOUR) & (since > 0) & (since < gap)
    good[1:] &= (np.diff(seconds) > 0) & ((np.diff(fixes.lon) != 0) | (np.diff(fixes.lat) != 0))
    before, after, share = before[good], after[good], since[good] / gap[good]
    lon, lat = (each[before] + share * (each[after] - each[before]) for each in (truth.lon, truth.fixes.lat))
    good[good] = distance(lon, lat, fixes.lon[good], fixes.lat[good]) < _NEAR_THE_LINE
    good[truth.rows] = True
    return Hindsight.trusting(fixes, good)
