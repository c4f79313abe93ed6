"""`Findings`: a finished plan, as its tables, files and maps need it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from seadrift.arrays import Floats
from seadrift.engine.particles import Paths
from seadrift.engine.scenario import Scenario
from seadrift.geo import wrap_lon
from seadrift.planning.ranking import AIMS, Members, Ranking
from seadrift.planning.scores import Scores
from seadrift.planning.survey import Survey
from seadrift.times import from_seconds

_MOST_PATHS = 40


@dataclass(frozen=True, eq=False)
class Findings:
    survey: Survey
    ranking: Ranking
    aim: str
    members: Members
    reach_km: float | None
    """Within which a drifter covers the sea, if points were chosen together."""
    provenance: Mapping[str, Any]

    @property
    def column(self) -> str:
        return AIMS[self.aim]

    @property
    def scenario(self) -> Scenario:
        return self.survey.course.scenario

    @property
    def by_arrival(self) -> bool:
        """Whether only reaching the target matters, and not what follows."""
        return self.aim == "chance" and not self.reach_km

    @property
    def unknown(self) -> Floats:
        """The share of each row's members that left the data while they could still have scored."""
        return self.rows["missed_left_data" if self.by_arrival else "left_data"]

    @cached_property
    def rows(self) -> Scores:
        """One for each candidate, the best first."""
        trials, points = self.ranking.trials, self.survey.candidates
        at = self.survey.candidate(trials)
        rows = {"rank": np.arange(1, len(at) + 1), "id": points.ids[at], "lon": points.lon[at], "lat": points.lat[at]}
        rows["time"] = from_seconds(self.survey.released(trials))
        if self.ranking.covered is not None:
            covered, rest = self.ranking.covered.mean(axis=1), np.full(len(at) - self.ranking.leaders, np.nan)
            rows |= {"gain": np.r_[np.diff(covered, prepend=0), rest], "coverage": np.r_[covered, rest]}
        rows |= self.ranking.scores
        if not self.scenario.behaviour:
            del rows["missed_removed"]
        return rows

    def gridded(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """For candidates on a grid: its longitudes, its latitudes, and a value of each row on (latitude, longitude)."""
        cell = self.survey.candidates.cell
        assert cell
        places = wrap_lon(self.rows["lon"], self.survey.candidates.middle), self.rows["lat"]
        column, row = (np.round((at - at.min()) / size).astype(int) for at, size in zip(places, cell, strict=True))
        cells = np.full((row.max() + 1, column.max() + 1), np.nan)
        cells[row, column] = values
        lon, lat = (places[k].min() + cell[k] * np.arange(cells.shape[1 - k]) for k in (0, 1))
        return lon, lat, cells

    @cached_property
    def paths(self) -> list[Paths]:
        """Of some members from the best point, or from each that was chosen."""
        shown = self.ranking.trials[: self.ranking.leaders if self.reach_km else 1]
        count = min(max(_MOST_PATHS // len(shown), 2), self.members.fresh)
        first = self.members.first + self.members.fresh
        return [self.survey.paths(trial, first + k * count, count) for k, trial in enumerate(shown)]
