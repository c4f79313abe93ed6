"""The steps of a screening, on a whole fleet or on its shards."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from seadrift.arrays import Floats, Ints
from seadrift.cluster import Later
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.files import MAX_ROWS
from seadrift.io.shards import Shard, Shards
from seadrift.io.tabular import cells
from seadrift.prediction import Prediction
from seadrift.registry import Model
from seadrift.screening.auto import Auto
from seadrift.screening.detector import Detector, Verdicts, score_of
from seadrift.screening.flags import FLAG_OF, GOOD, UNUSUAL, because
from seadrift.screening.neighbours import Legs, against_neighbours
from seadrift.screening.sifting import sift
from seadrift.screening.stages import Pending
from seadrift.screening.unusual import against_forecast
from seadrift.tracks import Tracks

_SHARDS_A_BAND = 6  # hourly fixes make a sixth as many legs

Strains = list[tuple[Ints, Floats]]
"""For each shard: those of its legs in a band that are under any strain from their neighbours, and how much."""


@dataclass(frozen=True)
class Screener:
    model: Model
    forcing: Forcing
    forecast: Prediction | None

    def start(self, shards: Shards) -> list[tuple[Later[Shard], Later[Verdicts]]]:
        cluster, parts, detector = shards.cluster, shards.parts, self.model.forecaster
        if isinstance(detector, Auto) and len(parts) > 1:
            return list(zip(parts, self._in_stages(shards), strict=True))
        if len(parts) > 1 and not getattr(detector, "track_by_track", False):
            if shards.rows > MAX_ROWS:
                raise SeadriftError(
                    f"The detector {self.model.name} takes the whole fleet at once, and {shards.rows:,} rows are over "
                    f"the {MAX_ROWS:,} that one worker is given; use auto, or screen fewer files at a time."
                )
            parts = [shards.whole()]
        judge = cluster.starter(self._judge)
        return [(part, judge(part)) for part in parts]

    def _in_stages(self, shards: Shards) -> list[Later[Verdicts]]:
        """Tracks are judged alone; their legs are compared in bands of seasons; and the verdicts are completed."""
        start, bands = shards.cluster.starter, math.ceil(len(shards.parts) / _SHARDS_A_BAND)
        alone, cut, conclude = start(self._alone), start(_legs_in), start(self._conclude)
        compare = start(_compare, spread=True)
        pending = [alone(part) for part in shards.parts]
        strains = [compare(*(cut(each, band, bands) for each in pending)) for band in range(bands)]
        return [conclude(k, part, pending[k], *strains) for k, part in enumerate(shards.parts)]

    def _judge(self, shard: Shard) -> Verdicts:
        return self._of_rows(
            shard.tracks, lambda fixes: cast(Detector, self.model.forecaster).screen(fixes, self.forcing)
        )

    def _alone(self, shard: Shard) -> Pending:
        fixes = replace(shard.tracks, columns={}).where(_unusable(shard.tracks) == 0)
        return cast(Auto, self.model.forecaster).alone(fixes)

    def _conclude(self, number: int, shard: Shard, pending: Pending, *bands: Strains) -> Verdicts:
        near = np.zeros(len(pending.motion.past))
        for legs, strain in (band[number] for band in bands):
            near[legs] = strain
        return self._of_rows(shard.tracks, lambda _: pending.verdicts(near))

    def _of_rows(self, rows: Tracks, judge: Callable[[Tracks], Verdicts]) -> Verdicts:
        """The verdict on every row, of which `judge` gives those on the distinct fixes."""
        reason = _unusable(rows)
        distinct = reason == 0
        found = judge(fixes := rows.where(distinct))
        flag, score = FLAG_OF[reason], np.ones(len(reason))
        flag[distinct], score[distinct] = found.flag, found.score
        reason[distinct] = 0 if found.reason is None else found.reason
        if self.forecast is not None:
            strain = np.zeros(len(flag))
            strain[distinct] = against_forecast(fixes, self.forecast)
            far = (flag == GOOD) & (strain > 1)
            flag[far], score[far], reason[far] = UNUSUAL, score_of(strain[far]), because("unlike the forecast")
        return Verdicts(flag, score, reason)


def _legs_in(pending: Pending, band: int, bands: int) -> tuple[Ints, Legs]:
    chosen = np.flatnonzero(pending.motion.legs.season % bands == band)
    return chosen, pending.motion.legs.where(chosen)


def _compare(*shards: tuple[Ints, Legs]) -> Strains:
    numbers, legs = zip(*shards, strict=True)
    strains = np.split(against_neighbours(Legs.join(legs)), np.cumsum([len(each) for each in numbers])[:-1])
    return [(own[strain > 0], strain[strain > 0]) for own, strain in zip(numbers, strains, strict=True)]


def _unusable(rows: Tracks) -> Ints:
    """As `sift`, for rows that may also lack a time or an id."""
    lost = np.isnat(rows.time) | (rows.ids == "")[rows.track_of_row]
    reason = sift(replace(rows, lon=np.where(lost, np.nan, rows.lon)))
    if {"lon_as_given", "lat_as_given"} <= rows.columns.keys():
        # In a file that was screened before, they may have been read as numbers.
        given = ~np.any([cells.blank(pd.Series(rows.columns[f"{axis}_as_given"])) for axis in ("lon", "lat")], axis=0)
        reason[given & ~rows.located] = because("impossible position")
    reason[lost] = because("no time or id")
    return reason
