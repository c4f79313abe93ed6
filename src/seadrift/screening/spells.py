"""Runs of rows within tracks."""

import numpy as np

from seadrift.arrays import Bools, Ints
from seadrift.screening.flags import ABOARD, AGROUND, ASHORE, because


def spells(kind: Ints | Bools, track: Ints) -> tuple[Ints, Ints]:
    """The start and stop of each run of one non-zero `kind` in one track."""
    edges = np.flatnonzero((kind[1:] != kind[:-1]) | (track[1:] != track[:-1])) + 1
    starts, stops = np.append(0, edges)[: len(kind)], np.append(edges, len(kind))[: len(kind)]
    return starts[kind[starts] != 0], stops[kind[starts] != 0]


def latest(chosen: Bools) -> Ints:
    """For each row, the last chosen one up to it, or -1."""
    return np.maximum.accumulate(np.where(chosen, np.arange(len(chosen)), -1))


def spells_adrift(flag: Ints, reason: Ints) -> Ints:
    """A number for each row that changes wherever the drift is broken off."""
    return np.cumsum((flag == ASHORE) | (flag == AGROUND) | (flag == ABOARD) | (reason == because("moved")))
