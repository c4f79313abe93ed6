"""What a model of currents is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

from seadrift.arrays import Floats, Vectors
from seadrift.currents.series import Series
from seadrift.fields import Field
from seadrift.learn.contract import Arrays, Settings

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Outlook:
    mean: Vectors
    """m/s on (step, row, column), for the steps after the issue time. NaN where there is no forecast."""
    spread: Floats | None = None
    """Like `mean`: the standard deviation of its error in each component, against what the radar will measure."""
    draw: Callable[[np.random.Generator], Vectors] | None = None
    """Makes one member of the ensemble, like `mean`."""
    fill: Callable[[int], Vectors] | None = None
    """Given a number of times: what the model would put in the gaps of that many at the end of the past."""
    hindcast: bool = False
    """Whether wind from after the issue time was used."""
    notes: tuple[str, ...] = ()
    """What the user should know of it, a sentence each."""


class CurrentModel(Protocol):
    """A model of currents. The first line of its docstring describes it in `seadrift models`.

    Like a track model, it may also have `PRESETS`, `RANGES` and `NEEDS_TRAINING`. One that learns about places keeps a
    `Site` among its arrays.
    """

    DEFAULTS: ClassVar[Settings]

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        """`arrays` are what `arrays()` gave. Without them, the model is as it comes out of the box."""

    @property
    def memory(self) -> float:
        """The seconds of past that it can use."""

    def forecast(self, past: Series, steps: int, wind: Field | None) -> Outlook:
        """`past` ends at the issue time. It has a day of observations at least, but may end in days of gaps."""

    def fitted(self, series: Series, wind: Field | None, seed: int) -> tuple[Self, list[str]]:
        """A copy that has learned from the series, and sentences that say what it learned."""

    def arrays(self) -> Arrays:
        """All that it has learned."""
