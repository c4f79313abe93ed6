"""The steps of a forecast: all at once, or an archive's in rounds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from seadrift.api.objects import ObjectSource, load_object
from seadrift.arrays import Floats, Ints, Texts
from seadrift.cluster import Later
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.forecasting import rounds
from seadrift.forecasting.cases import Cases, Outlook
from seadrift.forecasting.issuing import check_coverage, issue, none_usable
from seadrift.forecasting.rounds import Census, Round, Subjects, plan_rounds, unissued
from seadrift.io.shards import Shard, Shards
from seadrift.objects import DriftObject
from seadrift.prediction import Prediction
from seadrift.registry import Model, ModelSource, load_model
from seadrift.times import HOUR, DurationLike, TimeLike, parse_duration, parse_time
from seadrift.tracks import Tracks

if TYPE_CHECKING:
    from seadrift.api.extended_tracks import Service

MOST_HOURS = 720
MOST_ROWS = 20_000_000


class Issued(NamedTuple):
    prediction: Prediction
    service: "Service | None" = None
    """What came of any extension of the currents."""
    refusal: SeadriftError | None = None
    """Why the model would forecast none of a round's tracks."""


@dataclass(frozen=True)
class Issuer:
    model: Model
    forcing: Forcing
    thing: DriftObject
    at: np.datetime64 | None
    hours: float
    interval: float
    """Seconds between rows."""
    extender: Model | None

    @classmethod
    def of(
        cls,
        model: ModelSource,
        forcing: Forcing,
        thing: ObjectSource,
        at: TimeLike | None,
        hours: float,
        every: DurationLike,
        extend: ModelSource | None,
    ) -> Self:
        if not 0 < hours <= MOST_HOURS:
            raise SeadriftError(f"Cannot forecast {hours:g} hours; give more than 0 and at most {MOST_HOURS}.")
        when, interval = None if at is None else parse_time(at), parse_duration(every)
        drifting, chosen = load_object(thing), load_model(model, family="tracks")
        extender = None if extend is None else load_model(extend, family="currents")
        return cls(chosen, forcing, drifting, when, float(hours), interval, extender)

    @property
    def leads(self) -> Floats:
        return np.append(np.arange(self._intervals) * self.interval, self.hours * HOUR)

    @property
    def grids(self) -> Forcing:
        """Those that are used as they are."""
        return self.forcing if self.extender is None else replace(self.forcing, current=None)

    @property
    def inputs(self) -> tuple[str, ...]:
        extender = self.extender.sources if self.extender else ()
        return (*self.forcing.sources, *extender, *self.model.sources, *self.thing.sources)

    def check_size(self, tracks: int) -> None:
        if self.interval < 1 or self._intervals * tracks > MOST_ROWS:
            raise SeadriftError(
                f"Rows every {self.interval:g} s would number {self._intervals * tracks:,}; keep them a second or more "
                f"apart and under {MOST_ROWS:,}, with a longer --every or fewer tracks."
            )

    def start(self, shards: Shards) -> tuple[list[Later[Issued]], Texts | None]:
        """The steps and, if they are rounds, the ids in order."""
        cluster = shards.cluster
        if shards.rows <= rounds.ROWS_A_ROUND:
            self.check_size(shards.tracks)
            return [cluster.starter(self._issue)(shards.fleet())], None
        count = cluster.starter(_census)
        censuses = cluster.collect([count(part, self.at) for part in shards.parts], "Sorting")
        subjects = Subjects.join([census.subjects for census in censuses])
        if not len(subjects):
            raise none_usable(np.concatenate([census.ends for census in censuses]), self.at)
        check_coverage(self.grids, subjects.lon, subjects.lat, subjects.issued, self.hours * HOUR)
        plan = plan_rounds(subjects, self.at, self.hours * HOUR)
        self.check_size(max(len(each.since) for each in plan))
        cut, run = cluster.starter(_cut), cluster.starter(self._round, spread=True)
        known = list(zip(shards.parts, censuses, strict=True))
        steps = [run(each, *(cut(part, each) for part, census in known if each.needs(census))) for each in plan]
        if skipped := {name: why for census in censuses for name, why in census.skipped.items()}:
            steps.append(cluster.starter(Issued)(unissued(self.leads, skipped)))
        return steps, subjects.ids

    @property
    def _intervals(self) -> int:
        return math.ceil(self.hours * HOUR / self.interval - 1e-9)

    def _issue(self, tracks: Tracks, only: Ints | None = None) -> Issued:
        forecast: Callable[[Cases], Outlook] = self.model.forecaster.forecast
        service = None
        if self.extender:
            from seadrift.api.extended_tracks import InExtendedCurrents

            forecast = within = InExtendedCurrents(forecast, self.forcing, self.extender)
            service = within.service
        return Issued(issue(forecast, tracks, self.grids, self.thing, self.at, self.leads, only), service)

    def _round(self, own: Round, *pieces: Tracks) -> Issued:
        tracks = Tracks.join(pieces)
        try:
            return self._issue(tracks, np.flatnonzero([name in own.since for name in tracks.ids]))
        except SeadriftError as error:  # as for want of forcing in these years, which is no reason to lose the others
            return Issued(unissued(self.leads, dict.fromkeys(own.since, str(error))), refusal=error)


def _census(shard: Shard, at: np.datetime64 | None) -> Census:
    return Census.of(shard.tracks, at)


def _cut(shard: Shard, own: Round) -> Tracks:
    return own.cut(shard.tracks)
