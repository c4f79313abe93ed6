"""`Survey`: every candidate at every time of release. Trial t is candidate t % n, at time t // n."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.engine.particles import Paths
from seadrift.engine.run import collect
from seadrift.planning.candidates import Candidates
from seadrift.planning.trials import BATCH_PARTICLES, Batch, Course

_PATH_POINTS = 100


@dataclass(frozen=True, eq=False)
class Survey:
    course: Course
    candidates: Candidates
    waits: Floats
    """Seconds into the window of each time of release."""

    @property
    def trials(self) -> Ints:
        return np.arange(len(self.waits) * len(self.candidates.lon))

    @property
    def timed(self) -> bool:
        """Whether its releases differ in time."""
        return len(self.waits) > 1 or bool(np.ptp(self._delays))

    def candidate(self, trials: Ints) -> Ints:
        return trials % len(self.candidates.lon)

    def released(self, trials: Ints) -> Floats:
        """In seconds since 1970."""
        return self.course.scenario.start + self._delays[self.candidate(trials)] + self._wait(trials)

    def batches(self, trials: Ints, first: Ints | int, members: int) -> list[Batch]:
        """The members numbered from each trial's `first`. The batches hold the trials in ascending order."""
        order, points, found = np.argsort(trials), self.candidates, []
        trials, first = trials[order], np.broadcast_to(first, len(trials))[order]
        at = self.candidate(trials)
        # Points whose own times are far apart go in different runs, so that none waits longer than it drifts.
        laps, delays = np.divmod(self._delays[at], self.course.seconds)
        starts = self._wait(trials) + laps * self.course.seconds
        for run in np.split(np.arange(len(trials)), np.flatnonzero(np.diff(starts)) + 1):
            for rows in np.array_split(run, math.ceil(len(run) / max(BATCH_PARTICLES // members, 1))):
                lon, lat = points.lon[at[rows]], points.lat[at[rows]]
                found.append(Batch(lon, lat, delays[rows], float(starts[rows[0]]), first[rows], members))
        return found

    def paths(self, trial: int, first: int, members: int) -> Paths:
        """Of some members of a trial, from their release, for a map."""
        (batch,) = self.batches(np.array([trial]), first, members)
        batch = batch._replace(wait=batch.wait + float(batch.delays[0]), delays=np.zeros(1))
        every = max(round(self.course.seconds / self.course.scenario.step / _PATH_POINTS), 1)
        scenario = self.course.scenario_of(batch, every)
        return collect(scenario.run(lambda steps: None), members, scenario.times)

    @cached_property
    def _delays(self) -> Floats:
        own = self.candidates.seconds
        return np.zeros(len(self.candidates.lon)) if own is None else own - self.course.scenario.start

    def _wait(self, trials: Ints) -> Floats:
        return self.waits[trials // len(self.candidates.lon)]
