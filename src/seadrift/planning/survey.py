"""`Survey`: every candidate at every time of release. Trial t is candidate t % n, at time t // n."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.engine.particles import Paths
from seadrift.engine.run import collect
from seadrift.planning.candidates import Candidates
from seadrift.planning.scores import Scores, joined, rows_of
from seadrift.planning.trials import Batch, Course, in_batches

Scorer = Callable[[list[Batch]], Iterable[Scores]]
"""Scores batches in order, here or on a cluster."""

_PATH_POINTS = 144


@dataclass(frozen=True, eq=False)
class Survey:
    course: Course
    candidates: Candidates
    waits: Floats
    """Seconds into the window of each time of release."""

    @property
    def trials(self) -> Ints:
        return np.arange(len(self.waits) * len(self.candidates.lon))

    def candidate(self, trials: Ints) -> Ints:
        return trials % len(self.candidates.lon)

    def released(self, trials: Ints) -> Floats:
        """In seconds since 1970."""
        return self.course.scenario.start + self._delays[self.candidate(trials)] + self._wait(trials)

    def score(self, scorer: Scorer, trials: Ints, first: Ints | int, members: int) -> Scores:
        """A row for each trial, from the members numbered from its `first`."""
        waits, first = self._wait(trials), np.broadcast_to(first, len(trials))
        groups = [rows for wait in np.unique(waits) for rows in in_batches(np.flatnonzero(waits == wait), members)]
        batches = [self._batch(trials[rows], first[rows], members) for rows in groups]
        return rows_of(joined(list(scorer(batches))), np.argsort(np.concatenate(groups)))

    def paths(self, trial: int, first: int, members: int) -> Paths:
        """Of some members of a trial, from their release, for a map."""
        every = max(round(self.course.seconds / self.course.scenario.step / _PATH_POINTS), 1)
        scenario = self.course.scenario_of(self._batch(np.array([trial]), np.array([first]), members), every)
        return collect(scenario.run(lambda steps: None), members, scenario.times)

    @cached_property
    def _delays(self) -> Floats:
        own = self.candidates.seconds
        return np.zeros(len(self.candidates.lon)) if own is None else own - self.course.scenario.start

    def _wait(self, trials: Ints) -> Floats:
        return self.waits[trials // len(self.candidates.lon)]

    def _batch(self, trials: Ints, first: Ints, members: int) -> Batch:
        at, points = self.candidate(trials), self.candidates
        return Batch(points.lon[at], points.lat[at], self._delays[at], float(self._wait(trials)[0]), first, members)
