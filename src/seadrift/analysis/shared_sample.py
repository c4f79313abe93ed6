"""`SharedSample`: a `Sample` that the parts of a run can each add to."""

from typing import Self

import numpy as np

from seadrift.analysis.sample import Sample
from seadrift.analysis.summary import Summary
from seadrift.arrays import Floats, Ints
from seadrift.engine.particles import Snapshot


class SharedSample(Sample, Summary):
    _places: Ints
    """Where its particles go in the whole sample."""

    def begin(self, part: range, released: Floats) -> None:
        self._places = np.flatnonzero((self._chosen >= part.start) & (self._chosen < part.stop))
        self._chosen: Ints = self._chosen[self._places] - part.start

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
