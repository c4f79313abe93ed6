"""What is asked of a source of tracks."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Bools
from seadrift.errors import SeadriftError
from seadrift.geo import Box, wrap_lon
from seadrift.io.tracks import Rows, columns_of, gather
from seadrift.sources.source import Source
from seadrift.times import to_seconds
from seadrift.tracks import Tracks

if TYPE_CHECKING:
    from seadrift.sources.connection import Connection

MOST_IDS = 1000


@dataclass(frozen=True)
class TrackOrder:
    """Times are in seconds since 1970, and both ends count."""

    first: float
    last: float
    box: Box | None
    ids: Sequence[str]
    wmo: Sequence[str]
    refresh: bool = False

    def __post_init__(self) -> None:
        if not (self.box or self.names_buoys):
            raise SeadriftError("Say which tracks to fetch; give --area WEST,SOUTH,EAST,NORTH, --id or --wmo.")
        if (count := len(self.ids) + len(self.wmo)) > MOST_IDS:
            raise SeadriftError(f"There are {count:,} ids, over the limit of {MOST_IDS:,}; fetch by --area instead.")
        for names, pattern, what in (self.ids, r"[\w.-]{1,40}", "an id"), (self.wmo, r"\d{5,8}", "a WMO number"):
            if bad := [name for name in names if not re.fullmatch(pattern, name, re.ASCII)]:
                raise SeadriftError(f"{bad[0][:60]!r} is not {what}; write it like 4101552, with no spaces or signs.")

    @property
    def names_buoys(self) -> bool:
        return bool(self.ids or self.wmo)

    def includes(self, tracks: Tracks) -> Bools:
        seconds, box = to_seconds(tracks.time), self.box
        during = (seconds >= self.first) & (seconds <= self.last)
        if box is None:
            return during
        between = wrap_lon(tracks.lon, box.west + 180) <= box.east
        return during & between & (tracks.lat >= box.south) & (tracks.lat <= box.north)


@dataclass(frozen=True, kw_only=True)
class FixSource(Source, ABC):
    begins: str
    """No fix is older than this date."""
    usual_span: float | None = None
    """Seconds that are fetched if no start is given. None is all of a buoy's life."""

    @abstractmethod
    def fetch(self, connection: "Connection", order: TrackOrder) -> Tracks: ...


def joined(parts: Sequence[Tracks], notes: Sequence[str] = ()) -> Tracks:
    """Without the tracks that are empty, or rows that came twice."""
    rows = [Rows(columns_of(part)) for part in parts if len(part.time)]
    nothing = Tracks.from_rows(np.empty(0, object), np.empty(0, "datetime64[us]"), np.empty(0), np.empty(0))
    whole = gather(rows) if rows else nothing
    whole = whole.where(~whole.repeated) if rows else whole
    return replace(whole, notes=tuple(dict.fromkeys(notes)))
