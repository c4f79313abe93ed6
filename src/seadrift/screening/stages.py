"""The default detector's stages. Each sees only the fixes that those before it left."""

import numpy as np

from seadrift.progress import progress
from seadrift.screening.detector import Verdicts, score_of
from seadrift.screening.flags import FLAG_OF, GOOD, because
from seadrift.screening.positions import CERTAIN, Limits, judge_positions
from seadrift.screening.rests import find_rests
from seadrift.screening.sifting import misdated
from seadrift.screening.spells import spells_adrift
from seadrift.screening.unusual import find_unusual
from seadrift.tracks import Tracks


def run_stages(fixes: Tracks, limits: Limits) -> Verdicts:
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
        unlike, by = find_unusual(fixes.where(adrift), spell[adrift], limits.causal)
        reason[adrift], strain[adrift] = unlike * (by > 1), np.maximum(strain[adrift], by)
        advance(1)
    return Verdicts(FLAG_OF[reason], score_of(strain), reason)
