"""Dividing particles into parties that each have their own windows: by member of an ensemble, and by place."""

from typing import NamedTuple

import numpy as np

from seadrift.arrays import Ints
from seadrift.engine.kernels.block import State
from seadrift.engine.windows import MovingWindow, WindowReader


class Party(NamedTuple):
    particles: Ints
    windows: list[MovingWindow]
    """One for each slot."""


def parties(state: State, members: list[list[WindowReader]]) -> list[Party]:
    """`members` has the reader of each slot, for each member. A particle's key picks its member."""
    everyone = np.arange(len(state.lon))
    keys = state.keys if len(state.keys) else everyone
    found = []
    for member, readers in enumerate(members):
        groups = [everyone[keys % len(members) == member] if len(members) > 1 else everyone]
        for reader in readers:
            groups = [part for group in groups for part in reader.apart(state.lon, state.lat, group)]
        found += [Party(group, list(map(MovingWindow, readers))) for group in groups]
    return found
