from dataclasses import replace

import numpy as np

import seadrift as sd
from seadrift.io.grids.zero_land import with_zeros_as_land


def test_a_place_is_glimpsed_once_however_many_windows_hold_its_zero():
    u, reads = np.ones((9, 4, 4)), []
    u[1:, 1, 1] = 0
    time = np.datetime64("2024-01-01") + np.arange(9)
    field = sd.Field.from_arrays(np.arange(4.0) - 120, np.arange(4.0), time, u, 0 * u)
    checked = with_zeros_as_land(replace(field, read=lambda *window: reads.append(window) or field.read(*window)))
    for k in range(1, 9):
        assert checked.read(slice(k, k + 1), slice(0, 3), slice(0, 3))[0, 1, 1, 0] == 0
    assert len(reads) == 8 + 3
