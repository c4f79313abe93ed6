"""`Tally`: what is kept of every run, in memory that does not depend on its length."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.analysis.summary import Summary
from seadrift.arrays import Bools, Floats, Ints
from seadrift.engine.particles import STATUS_NAMES, Snapshot, Status

MOST_TALLIED = 1 << 20

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # as a share of 2⁶⁴


class Strandings(NamedTuple):
    """Some particles, each where it came ashore."""

    particle: Ints
    lon: Floats
    lat: Floats
    seconds: Floats
    amount: Floats


def afloat(snapshot: Snapshot) -> Bools:
    return (snapshot.status == Status.DRIFTING) | (snapshot.status == Status.AT_COAST)


def in_cloud(snapshot: Snapshot) -> Bools:
    """Those that have entered the water and still exist, afloat or where they stopped."""
    return (snapshot.status > Status.WAITING) & (snapshot.status < Status.ON_LAND)


def amounts(snapshot: Snapshot) -> Floats:
    """What each particle counts for: its `mass` if it has one, or else 1."""
    return snapshot.measures.get("mass", np.broadcast_to(1.0, len(snapshot.lon)))


class Tally(Summary):
    """`statuses` and `soonest` are of all `count` particles. Beyond `MOST_TALLIED`, the rest is of a fixed sample."""

    def __init__(self, start: float, count: int) -> None:
        self.start, self.count, self.refloated = start, count, False
        self.sampled = count > MOST_TALLIED
        self.statuses = np.zeros(len(STATUS_NAMES), np.int64)
        """How many of all the particles last had each."""
        self.soonest = np.full(len(STATUS_NAMES), np.inf)
        """Seconds into the run at which the first of them all stopped with each."""
        self._ends: list[Snapshot] = []
        self._released: list[Floats] = []
        self._first_amounts: list[NDArray[np.float32]] = []
        self._first_strandings: list[Strandings] = []

    def begin(self, part: range, released: Floats) -> None:
        self._chosen = np.flatnonzero(_in_sample(part, self.count)) if self.sampled else None
        self._released = [released if self._chosen is None else released[self._chosen]]
        self._first_amounts = [np.full(len(self._released[0]), np.nan, np.float32)]
        self._unseen, self._landed = True, np.zeros(len(self._released[0]), bool)

    def add(self, snapshot: Snapshot) -> None:
        self._latest = snapshot
        if np.isinf(self.soonest[Status.BEACHED]):  # it may float off again
            self._note_soonest(Status.BEACHED)
        self._ends = [snapshot := snapshot if self._chosen is None else snapshot.of(self._chosen)]
        if self._unseen:
            np.copyto(self._first_amounts[0], amounts(snapshot), where=(blank := np.isnan(self._first_amounts[0])))
            self._unseen = bool(blank.any())
        beached = snapshot.status == int(Status.BEACHED)
        self.refloated |= bool((self._landed > beached).any())
        if len(new := np.flatnonzero(beached > self._landed)):
            self._landed[new] = True
            self._first_strandings.append(_strandings(snapshot, new))

    def end(self) -> None:
        self.statuses = np.bincount(self._latest.status, minlength=len(STATUS_NAMES))
        for status in Status:
            if status > Status.BEACHED and self.statuses[status]:
                self._note_soonest(status)
        del self._latest, self._landed, self._chosen

    def _note_soonest(self, status: Status) -> None:
        stopped = self._latest.stopped[self._latest.status == int(status)]
        self.soonest[status] = np.fmin.reduce(np.abs(stopped - self.start), initial=np.inf)

    def merge(self, later: Self) -> None:
        before = sum(map(len, self._released))
        self._first_strandings += [each._replace(particle=each.particle + before) for each in later._first_strandings]
        self._ends += later._ends
        self._released += later._released
        self._first_amounts += later._first_amounts
        self.statuses += later.statuses
        self.soonest = np.minimum(self.soonest, later.soonest)
        self.refloated |= later.refloated

    @cached_property
    def last(self) -> Snapshot:
        self._ends = [Snapshot.joined(self._ends)] if len(self._ends) > 1 else self._ends
        return self._ends[0]

    @cached_property
    def released(self) -> Floats:
        """In seconds since 1970."""
        return np.concatenate(self._released)

    @property
    def any_landed(self) -> bool:
        return bool(np.isfinite(self.soonest[Status.BEACHED]))

    @property
    def scale(self) -> float:
        """How many particles each in the sample stands for."""
        return self.count / len(self.released)

    @property
    def backward(self) -> bool:
        return self.last.seconds < self.start

    @property
    def by_mass(self) -> bool:
        return "mass" in self.last.measures

    @cached_property
    def total(self) -> float:
        """The amount that every share is a share of: that of all the particles as they set out."""
        return float(np.nansum(np.concatenate(self._first_amounts), dtype=float)) * self.scale or 1.0

    def fates(self) -> dict[str, int]:
        return {name: count for name, count in zip(STATUS_NAMES, self.statuses.tolist(), strict=True) if count}

    def first_strandings(self) -> Strandings:
        """In the order of the particles."""
        parts = self._first_strandings or [self.last_strandings()]
        whole = Strandings(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.argsort(whole.particle)
        return Strandings._make(column[order] for column in whole)

    def last_strandings(self) -> Strandings:
        """Of those that are ashore at the end."""
        return _strandings(self.last, np.flatnonzero(self.last.status == Status.BEACHED))


def _in_sample(part: range, count: int) -> Bools:
    """By a hash of each number, which keeps to no rhythm of the release's."""
    mixed = np.arange(part.start, part.stop, dtype=np.uint64)
    for shift in 32, 29, 32:
        mixed *= _GOLDEN
        mixed ^= mixed >> np.uint64(shift)
    return mixed < np.uint64(2**64 * MOST_TALLIED // count)


def _strandings(snapshot: Snapshot, chosen: Ints) -> Strandings:
    columns = snapshot.lon, snapshot.lat, snapshot.stopped, amounts(snapshot)
    return Strandings(chosen, *(column[chosen] for column in columns))
