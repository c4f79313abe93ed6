"""Two ways to divide windows for a detector's training, its threshold and its score."""

from typing import NamedTuple

import numpy as np

from seadrift.screening.paper.model import Examples
from seadrift.screening.paper.sampling import held_out_drifters

_VALIDATION_SHARE = 0.2  # of the drifters that are not for the test


class Split(NamedTuple):
    train: Examples
    validation: Examples
    """Stops the training and sets the threshold."""
    test: Examples


def shuffled_split(examples: Examples, share: float, seed: int) -> Split:
    """The paper's: that share of each class trains, and the rest both validates and tests.

    It leaks twice. Held-out windows share most of their fixes with training windows, and are scored at a threshold
    that was chosen on them.
    """
    rng, trains = np.random.default_rng(seed), np.zeros(len(examples.windows), bool)
    for members in np.flatnonzero(examples.anomalous), np.flatnonzero(~examples.anomalous):
        trains[rng.permutation(members)[: round(share * len(members))]] = True
    return Split(examples[trains], examples[~trains], examples[~trains])


def drifter_split(examples: Examples, share: float, seed: int) -> Split:
    """That share of the drifters trains and validates, and the rest tests. No drifter has two parts."""
    rng = np.random.default_rng(seed)
    tests = held_out_drifters(examples.windows.track, examples.anomalous, 1 - share, rng)
    rest = examples[~tests]
    validates = held_out_drifters(rest.windows.track, rest.anomalous, _VALIDATION_SHARE, rng)
    return Split(rest[~validates], rest[validates], examples[tests])
