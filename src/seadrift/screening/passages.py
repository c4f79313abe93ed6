"""Passages aboard a ship or a lorry: steady runs that no current could make."""

import numpy as np

from seadrift.arrays import Bools, Floats
from seadrift.screening.compiled import routine
from seadrift.screening.scatter import USUAL, lay_flat, measure_scatter, off_line, size
from seadrift.screening.steps import outruns
from seadrift.times import HOUR

_UNDER_WAY = 4 / 7  # of the fastest current: the least speed of a step aboard
_FASTEST_VEHICLE = 60.0  # m/s
_LONG_ENOUGH = HOUR / 2
_SHORT_RUN = 5  # steps


@routine
def find_passages(seconds: Floats, lon: Floats, lat: Floats, fastest: float, causal: bool) -> Bools:
    """The fixes that were reached aboard. `fastest` is the speed of the fastest current, in m/s."""
    path, quick, aboard = lay_flat(lon, lat), np.zeros(len(lon), np.bool_), np.zeros(len(lon), np.bool_)
    twice = False
    for i in range(1, len(path)):
        quick[i] = size(path[i] - path[i - 1]) > _UNDER_WAY * fastest * (seconds[i] - seconds[i - 1])
        twice |= quick[i] and quick[i - 1]
    if not twice:
        return aboard
    scatter, _, poor = measure_scatter(seconds, path, True)
    start, run, proofs, outran, travelled = 0, 1, 0, False, 0.0
    for i in range(1, len(path)):
        if not quick[i]:
            start, run, proofs, outran, travelled = i, i + 1, 0, False, 0.0
            continue
        while start < i - 2 and seconds[i] - seconds[start + 1] >= _LONG_ENOUGH:
            start += 1
        metres, taken = size(path[i] - path[start]), seconds[i] - seconds[start]
        travelled += size(path[i] - path[i - 1])
        too_fast = outruns(metres - USUAL * scatter[i] * poor[i], taken, fastest) and metres < _FASTEST_VEHICLE * taken
        if i - start >= 2 and too_fast:
            # Bad fixes are fast too, but they do not keep a course and a speed.
            proofs += size(off_line(seconds, path, (start + i) // 2, start, i)) < 0.12 * metres
            outran = True
        short = i - run <= _SHORT_RUN
        aboard[i] = proofs > (0 if short else 2)  # one proof may be a bad fix in a fast current
        if not causal and (i + 1 == len(path) or not quick[i + 1]):
            # Nor do they end up far away.
            gone = outran and short and run > 1 and i + 1 < len(path) and not poor[i]
            aboard[run : i + 1] = aboard[i] or (gone and size(path[i] - path[run - 1]) > 0.8 * travelled)
    return aboard
