"""The default detector."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Self

from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.learn.contract import Ranges
from seadrift.screening.detector import Arrays, Settings, Verdicts
from seadrift.tracks import Tracks

if TYPE_CHECKING:
    from seadrift.screening.stages import Pending


class Auto:
    """Tells faults of the instrument from events in the sea, with no training.

    Speeds are in m/s, and `least_error` is in metres. With `causal`, a fix is judged by nothing after it.
    """

    DEFAULTS: ClassVar[Settings] = {"causal": False, "fastest_current": 3.5, "jump_speed": 1.543, "least_error": 250.0}
    RANGES: ClassVar[Ranges] = {
        "fastest_current": (0.5, 50),
        "jump_speed": (0.1, 50),
        "least_error": (1, 1e5),
    }

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        self.settings = settings

    def screen(self, fixes: Tracks, forcing: Forcing) -> Verdicts:
        from seadrift.screening.neighbours import against_neighbours

        pending = self.alone(fixes)
        return pending.verdicts(against_neighbours(pending.motion.legs))

    def alone(self, fixes: Tracks) -> "Pending":
        from seadrift.screening.positions import Limits
        from seadrift.screening.stages import run_stages

        causal, *limits = (self.settings[name] for name in Limits._fields)
        return run_stages(replace(fixes, columns={}), Limits(bool(causal), *map(float, limits)))

    def fitted(self, tracks: Tracks, forcing: Forcing, seed: int) -> tuple[Self, list[str]]:
        raise SeadriftError("The detector auto needs no training; run `seadrift screen`, and tune it with --set.")

    def arrays(self) -> Arrays:
        return {}
