"""What a forecaster is given, and what it gives back."""

from dataclasses import dataclass, replace
from typing import ClassVar, Protocol, Self

from seadrift.arrays import Bools, Floats, Ints, Texts, Vectors
from seadrift.fields import Forcing
from seadrift.forecasting.batch import Batch
from seadrift.forecasting.exposure import Exposure
from seadrift.forecasting.history import History
from seadrift.learn.contract import Arrays, Ranges, Settings, untrained
from seadrift.objects import DriftObject
from seadrift.tracks import Tracks

__all__ = ["Arrays", "Cases", "Forecaster", "Outlook", "Ranges", "Settings", "untrained"]


@dataclass(frozen=True)
class Cases:
    """`n` drifters that are afloat. No fix here is later than its track's issue time."""

    fixes: Tracks
    """Of the whole fleet, all with positions. With several issue times, a case may use only what precedes its own."""
    exposure: Exposure
    object: DriftObject
    leads: Floats
    """(leads,) seconds"""
    track: Ints
    """(n,): which of `fixes` each case is."""
    issued: Floats
    """(n,) seconds since 1970"""
    history: History

    @property
    def since_last_fix(self) -> Floats:
        """(n, leads) seconds"""
        return (self.issued - self.history.last)[:, None] + self.leads

    def only(self, chosen: Bools | Ints) -> Self:
        return replace(self, track=self.track[chosen], issued=self.issued[chosen], history=self.history[chosen])


@dataclass(frozen=True)
class Outlook(Batch):
    lon: Floats
    """(n, leads)"""
    lat: Floats
    radii: Floats
    """(n, leads, 2), like `stretch` as in `Motion`."""
    stretch: Vectors
    status: Texts
    """(n, leads), as in `Prediction`."""
    forced: Bools
    """(n,): whether forcing from after the issue time was used."""


class Forecaster(Protocol):
    """A track model. The first line of its docstring describes it in `seadrift models`.

    It may also have `PRESETS` (changes to the settings, by name), `RANGES` (by default 0 to a million) and
    `NEEDS_TRAINING`.
    """

    DEFAULTS: ClassVar[Settings]
    """A setting keeps the type of its default: bool, int or float."""

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        """`arrays` are what `arrays()` gave. Without them, the model is as it comes out of the box."""

    def forecast(self, cases: Cases) -> Outlook: ...

    def fitted(self, tracks: Tracks, forcing: Forcing, seed: int) -> tuple[Self, list[str]]:
        """A copy that has learned from the tracks, and sentences that say what it learned."""

    def arrays(self) -> Arrays:
        """All that it has learned."""
