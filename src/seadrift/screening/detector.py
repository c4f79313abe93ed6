"""What a detector is given, and what it gives back."""

from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

from seadrift.arrays import Floats, Ints
from seadrift.fields import Forcing
from seadrift.learn.contract import Arrays, Settings
from seadrift.tracks import Tracks

__all__ = ["Arrays", "Detector", "Settings", "Verdicts", "score_of"]


@dataclass(frozen=True)
class Verdicts:
    """One for each fix."""

    flag: Ints
    """Its place in `flags.FLAGS`."""
    score: Floats
    """From 0, for ordinary drift, to 1. NaN where the fix could not be judged."""
    reason: Ints | None = None
    """Its place in `flags.REASONS`, if the detector can tell."""


class Detector(Protocol):
    """A model that flags fixes. The first line of its docstring describes it in `seadrift models`.

    Like a forecaster, it may have `PRESETS`, `RANGES` and `NEEDS_TRAINING`. One that can judge a fix by nothing after
    it has the setting `causal`. One whose `track_by_track` is true can be given a fleet in parts.
    """

    DEFAULTS: ClassVar[Settings]

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        """`arrays` are what `arrays()` gave. Without them, the detector is as it comes out of the box."""

    def screen(self, fixes: Tracks, forcing: Forcing) -> Verdicts:
        """Every fix has a position, and a time later than the one before. A track may be empty."""

    def fitted(self, tracks: Tracks, forcing: Forcing, seed: int) -> tuple[Self, list[str]]:
        """A copy that has learned from the tracks, and sentences that say what it learned.

        The tracks are as they were read: `sifting.distinct` gives what `screen` would be given.
        """

    def arrays(self) -> Arrays:
        """All that it has learned."""


def score_of(strain: Floats) -> Floats:
    """From evidence as a multiple of what a verdict takes, so that a verdict scores over a half."""
    return strain / (1 + strain)
