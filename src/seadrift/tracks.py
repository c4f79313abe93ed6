"""`Tracks`: the fixes of many drifters, as flat columns with offsets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Bools, Floats, Ints, Texts, Times
from seadrift.times import to_seconds

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Tracks:
    """Rows grouped by track and in time order within each. Track `k` is rows `offsets[k]:offsets[k + 1]`.

    Every row has a time. Its position may be blank (NaN), repeated or wrong: judging fixes is left to the models,
    which must do so without looking ahead. Longitudes are in -180..180.

    `columns` holds the rest of each row. Those that seadrift knows are `type` (text) and, in m/s,
    `current_u`, `current_v`, `wind_u`, `wind_v`, `stokes_u` and `stokes_v`. Any other number may be a feature.
    """

    ids: Texts
    offsets: Ints
    time: Times
    lon: Floats
    lat: Floats
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    sources: tuple[str, ...] = ()
    """The files that were read."""
    notes: tuple[str, ...] = ()
    """What the reader had to leave out, a sentence each."""

    @classmethod
    def from_rows(
        cls, ids: NDArray[Any], time: Times, lon: Floats, lat: Floats, columns: Mapping[str, NDArray[Any]] | None = None
    ) -> Self:
        """Group and sort rows that each carry their id. Rows with the same id and time keep their order."""
        track, names = _numbered(np.asarray(ids))
        order = _in_order(track, time)
        return cls(
            ids=np.array([str(name) for name in names], object),
            offsets=np.append(0, np.cumsum(np.bincount(track, minlength=len(names)))),
            time=time[order].astype("datetime64[us]", copy=False),
            lon=np.asarray(lon, float)[order],
            lat=np.asarray(lat, float)[order],
            columns={name: values[order] for name, values in (columns or {}).items()},
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """One after another. They have the same columns, and no id in common."""
        if len(parts) == 1:
            return parts[0]
        ids, time, lon, lat = (
            np.concatenate([getattr(part, k) for part in parts]) for k in ("ids", "time", "lon", "lat")
        )
        offsets = np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)]))
        columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns}
        return cls(ids, offsets, time, lon, lat, columns)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def track_of_row(self) -> Ints:
        return np.arange(len(self)).repeat(self.offsets[1:] - self.offsets[:-1])

    @property
    def located(self) -> Bools:
        """The rows that have a position."""
        return np.isfinite(self.lon) & np.isfinite(self.lat)

    @property
    def repeated(self) -> Bools:
        """The rows that equal an earlier one in every column."""
        import pandas as pd

        track = self.track_of_row
        follows = (np.diff(track) == 0) & (self.time[1:] == self.time[:-1])
        suspect = np.zeros(len(track), bool)
        suspect[1:] |= follows
        suspect[:-1] |= follows
        columns = (track, self.time, self.lon, self.lat, *self.columns.values())
        suspect[suspect] = pd.DataFrame({k: values[suspect] for k, values in enumerate(columns)}).duplicated()
        return suspect

    def first_in_each(self, seconds: float) -> Bools:
        """The first row of each track in each period of that length, on a clock that all tracks share."""
        period, first = np.floor(to_seconds(self.time) / seconds), np.empty(len(self.time) + 1, bool)
        first[1:-1] = period[1:] != period[:-1]
        first[self.offsets] = True
        return first[:-1]

    def rows(self, track: int) -> slice:
        return slice(int(self.offsets[track]), int(self.offsets[track + 1]))

    def where(self, keep: Bools) -> Self:
        """Only the chosen rows. Every track keeps its place, even if it is left empty."""
        return replace(
            self,
            offsets=np.flatnonzero(keep).searchsorted(self.offsets),
            time=self.time[keep],
            lon=self.lon[keep],
            lat=self.lat[keep],
            columns={name: values[keep] for name, values in self.columns.items()},
        )

    def take(self, tracks: Ints) -> Self:
        """Only those tracks, in that order."""
        counts = np.diff(self.offsets)[tracks]
        offsets = np.append(0, np.cumsum(counts))
        rows = np.arange(offsets[-1]) + np.repeat(self.offsets[tracks] - offsets[:-1], counts)
        fixes: dict[str, Any] = {name: getattr(self, name)[rows] for name in ("time", "lon", "lat")}
        columns = {name: values[rows] for name, values in self.columns.items()}
        return replace(self, ids=self.ids[tracks], offsets=offsets, columns=columns, **fixes)

    def to_pandas(self) -> "pd.DataFrame":
        """A table `id, time, lon, lat, …` with times in UTC."""
        import pandas as pd

        ids = pd.Series(self.ids).array.take(self.track_of_row)  # so that pandas converts each id once
        fixes = {"id": ids, "time": self.time, "lon": self.lon, "lat": self.lat}
        return pd.DataFrame(fixes | dict(self.columns))

    def __repr__(self) -> str:
        return f"<Tracks: {len(self):,} tracks, {len(self.time):,} rows>"


def _numbered(ids: NDArray[Any]) -> tuple[Ints, NDArray[Any]]:
    """Each row's place among the sorted ids, and those ids. If rows come in runs, only the first of each is hashed."""
    import pandas as pd

    sample = ids[:1000]
    if 2 * np.sum(sample[1:] != sample[:-1]) >= len(sample):
        return pd.factorize(ids, sort=True)
    starts = np.flatnonzero(np.append(True, ids[1:] != ids[:-1]))
    track, names = pd.factorize(ids[starts], sort=True)
    return track.repeat(np.diff(starts, append=len(ids))), names


def _in_order(track: Ints, time: Times) -> Ints:
    """By track, then time. Most sources have each track in time order already, which spares the slower sort."""
    order = np.argsort(track, kind="stable")
    grouped, times = track[order], time[order]
    return order if ((times[1:] >= times[:-1]) | (grouped[1:] != grouped[:-1])).all() else np.lexsort((time, track))
