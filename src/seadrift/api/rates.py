"""`anomaly_rates`: how much a detector flagged, by region and period."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from seadrift.arrays import Bools
from seadrift.errors import SeadriftError, unknown_name
from seadrift.screening.flags import FLAGS
from seadrift.screening.paper.dbscan import Dbscan
from seadrift.screening.paper.windows import Windows
from seadrift.tracks import Tracks

if TYPE_CHECKING:
    from seadrift.results.screening import Screening

_PERIODS = {"year": "Y", "quarter": "Q", "month": "M", "day": "D"}


def anomaly_rates(
    screening: "Screening",
    regions: Mapping[str, Sequence[float]] | None = None,
    *,
    period: str | None = "year",
    flags: str | Iterable[str] | None = None,
    window: int = 1,
) -> pd.DataFrame:
    """Rows `region,period,drifters,judged,anomalous,rate,rate_error`, from what `screen` gave with any detector.

    A region is `(west, east, south, north)`. `flags` are those that count: by default, all but `good`. Duplicates,
    blank positions and fixes that were not judged are left out. With a `window`, runs of so many fixes are counted,
    each where it starts, and are anomalous if any fix is. The standard error takes drifters as independent, not fixes.
    """
    counted = FLAGS[1:] if flags is None else [flags] if isinstance(flags, str) else list(flags)
    if unknown := set(counted).difference(FLAGS):
        raise unknown_name("flag", min(unknown), FLAGS)
    if period is not None and period not in _PERIODS:
        raise unknown_name("period", period, _PERIODS)
    if not (isinstance(window, int | np.integer) and window >= 1):
        raise SeadriftError(f"The window is {window!r}; give a whole number of fixes from 1 up.")
    tracks, flag = screening.tracks, screening.flag
    judged = tracks.located & (flag != "duplicate") & (np.isfinite(screening.score) | (flag != "good"))
    fixes = tracks.where(judged)
    windows = Windows.of(fixes, window, Dbscan.DEFAULTS["gap_hours"])
    times = pd.DatetimeIndex(fixes.time[windows.first])
    cases = pd.DataFrame(
        {
            "period": times.to_period(_PERIODS[period]) if period else "all",
            "drifter": windows.track,
            "anomalous": windows.holding(np.isin(flag[judged], counted)),
        }
    )
    tables = {
        name: _rates(cases[inside(fixes, box)[windows.first]])
        for name, box in (regions or {"all": (-180, 180, -90, 90)}).items()
    }
    return pd.concat(tables, names=["region"]).reset_index().astype({"period": str})


def inside(tracks: Tracks, box: Sequence[float]) -> Bools:
    """The rows in `(west, east, south, north)`, which may cross the dateline and may use longitudes of 0..360."""
    try:
        west, east, south, north = map(float, box)
    except (TypeError, ValueError):
        west = east = south = north = np.nan
    if not (-90 <= south < north <= 90 and 0 < abs(east - west) <= 360):
        raise SeadriftError(f"Cannot read the region {box!r}; give (west, east, south, north) in degrees.")
    return ((tracks.lon - west) % 360 <= ((east - west) % 360 or 360)) & (tracks.lat >= south) & (tracks.lat <= north)


def _rates(cases: pd.DataFrame) -> pd.DataFrame:
    each = cases.groupby(["period", "drifter"]).anomalous.agg(judged="size", anomalous="sum")
    table = each.groupby("period").agg(
        drifters=("judged", "size"), judged=("judged", "sum"), anomalous=("anomalous", "sum")
    )
    table["rate"] = table.anomalous / table.judged
    scatter = ((each.anomalous - each.judged.mul(table.rate, level="period")) ** 2).groupby("period").sum()
    freedom = (table.drifters - 1).where(table.drifters > 1)
    return table.assign(rate_error=np.sqrt(scatter * table.drifters / freedom) / table.judged)
