"""The default detector's stages. Each sees only the fixes that those before it left."""

from dataclasses import dataclass

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.progress import progress
from seadrift.screening.detector import Verdicts, score_of
from seadrift.screening.flags import FLAG_OF, GOOD, because
from seadrift.screening.positions import CERTAIN, Limits, judge_positions
from seadrift.screening.rests import find_rests
from seadrift.screening.sifting import misdated
from seadrift.screening.spells import spells_adrift
from seadrift.screening.unusual import Motion
from seadrift.tracks import Tracks


@dataclass(frozen=True)
class Pending:
    """The findings on each fix, from its own track alone."""

    reason: Ints
    strain: Floats
    motion: Motion
    """Of the fixes adrift."""

    def verdicts(self, near: Floats) -> Verdicts:
        """`near` is the strain of each leg against its neighbours."""
        reason, strain, adrift = self.reason.copy(), self.strain.copy(), FLAG_OF[self.reason] == GOOD
        unlike, by = self.motion.unusual(near)
        reason[adrift], strain[adrift] = unlike * (by > 1), np.maximum(strain[adrift], by)
        return Verdicts(FLAG_OF[reason], score_of(strain), reason)


def run_stages(fixes: Tracks, limits: Limits) -> Pending:
    with progress("Screening", 3) as advance:
        reason, strain = judge_positions(fixes, limits)
        advance(1)

        follows = np.diff(fixes.track_of_row, prepend=-1) == 0
        # Causally, any may be the last so far.
        rows = np.flatnonzero(follows if limits.causal else follows & ~np.roll(follows, -1))
        rows = rows[misdated(fixes, rows - 1, rows)]
        reason[rows], strain[rows] = because("wrong date"), CERTAIN

        rest = find_rests(fixes, reason, limits.causal)
        reason[rest > 0], strain[rest > 0] = rest[rest > 0], CERTAIN
        advance(1)

        adrift = FLAG_OF[reason] == GOOD
        spell = spells_adrift(FLAG_OF[reason], reason)
        motion = Motion.of(fixes.where(adrift), spell[adrift], limits.causal)
        advance(1)
    return Pending(reason, strain, motion)
