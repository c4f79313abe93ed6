"""`Sample`: as much of a run as a picture can show."""

from typing import Self

import numpy as np

from seadrift.analysis.summary import Summary
from seadrift.arrays import Floats, Ints
from seadrift.engine.particles import STATUS_NAMES, Paths, Snapshot


def fair_choice(count: int, most: int) -> Ints:
    """Up to `most` of the numbers below `count`, always the same, in random order."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


class Sample(Summary):
    """Give `add` each of a run's `times` snapshots. It keeps some particles at evenly spaced times, and the end."""

    def __init__(self, particles: int, times: int, most_particles: int, most_times: int) -> None:
        self._chosen: Ints = fair_choice(particles, most_particles)
        self._stride, self._last, self._seen = -(-(times - 1) // (most_times - 1)), times - 1, 0
        self._kept: list[Snapshot] = []
        self.counts: list[Ints] = []
        """For each time kept, how many of all the particles have each status."""

    def begin(self, part: range, released: Floats) -> None:
        self._places = np.flatnonzero((self._chosen >= part.start) & (self._chosen < part.stop))  # in the whole sample
        self._chosen = self._chosen[self._places] - part.start

    def merge(self, later: Self) -> None:
        if not self._kept:
            size = len(self._chosen)
            self._kept = [
                Snapshot(each.seconds, np.empty(size), np.empty(size), np.empty(size, np.int8), np.empty(size), {})
                for each in later._kept
            ]
            self.counts = [np.zeros_like(each) for each in later.counts]
        for whole, part in zip(self._kept, later._kept, strict=True):
            for name in "lon", "lat", "status", "stopped":
                getattr(whole, name)[later._places] = getattr(part, name)
        self.counts = [mine + theirs for mine, theirs in zip(self.counts, later.counts, strict=True)]

    def add(self, snapshot: Snapshot) -> None:
        if self._seen % self._stride == 0 or self._seen == self._last:
            self._keep(snapshot)
        self._seen += 1

    def _keep(self, snapshot: Snapshot) -> None:
        lon, lat, stopped = (values[self._chosen] for values in (snapshot.lon, snapshot.lat, snapshot.stopped))
        self._kept.append(Snapshot(snapshot.seconds, lon, lat, snapshot.status[self._chosen], stopped, {}))
        self.counts.append(np.bincount(snapshot.status, minlength=len(STATUS_NAMES)))

    def paths(self) -> Paths:
        seconds, lon, lat, status = (np.array([each[k] for each in self._kept]).T for k in range(4))
        return Paths(seconds, lon, lat, status, self._kept[-1].stopped, {})
