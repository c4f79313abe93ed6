"""Choosing the trials that together cover most of the target.

If trial i sees site s with chance p[i, s], a set of them is expected to cover the mean over s of 1 − Π(1 − p[i, s]).
Each addition gains less than it would have before, so the greedy choice is within 1 − 1/e of the best.
"""

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats, Ints

_MOST_ROUNDS = 10
_AT_ONCE = 64
_SLIGHT = 1e-9


def best_cover(visits: NDArray[np.uint16], members: int, candidate: Ints, count: int) -> Ints:
    """`count` rows of (trial, site) with different candidates: greedily, then swapping while that helps.

    They come in the order in which each adds most to those before.
    """
    chosen = _greedy(visits, members, candidate, count)
    alone = visits.sum(axis=1) / members
    for _ in range(_MOST_ROUNDS):
        before = chosen.copy()
        for place, held in enumerate(before):
            others = np.delete(chosen, place)
            unseen = np.prod(1 - visits[others] / members, axis=0) / members
            bounds = np.where(np.isin(candidate, candidate[others]), -1.0, alone)
            if visits[rival := _best(visits, unseen, bounds)] @ unseen > visits[held] @ unseen + _SLIGHT:
                chosen[place] = rival
        if (chosen == before).all():
            break
    return chosen[_greedy(visits[chosen], members, candidate[chosen], count)]


def fleets_cover(seen: NDArray[np.uint8]) -> Floats:
    """From bits on (trial, member, site / 8), the share that each member's fleet has covered with each trial added."""
    return np.bitwise_count(np.bitwise_or.accumulate(seen, axis=0)).sum(axis=2) / (8 * seen.shape[2])


def _greedy(visits: NDArray[np.uint16], members: int, candidate: Ints, count: int) -> Ints:
    chosen, unseen, bounds = [], np.full(visits.shape[1], 1 / members), visits.sum(axis=1) / members
    for _ in range(count):
        chosen.append(best := _best(visits, unseen, bounds))
        unseen *= 1 - visits[best] / members
        bounds[candidate == candidate[best]] = -1.0
    return np.array(chosen)


def _best(visits: NDArray[np.uint16], unseen: Floats, bounds: Floats) -> int:
    """The row that gains most. Lazily: only rows whose bounds could win are worked out, which tightens them.

    A negative bound bars a row.
    """
    order, best, most = np.argsort(-bounds, kind="stable"), 0, -1.0
    for first in range(0, np.count_nonzero(bounds >= 0), _AT_ONCE):
        rows = order[first : first + _AT_ONCE]
        if bounds[rows[0]] <= most:
            break
        rows = rows[bounds[rows] >= 0]
        bounds[rows] = gains = np.einsum("ts,s->t", visits[rows], unseen)
        if gains.max() > most:
            best, most = int(rows[gains.argmax()]), gains.max()
    return best
