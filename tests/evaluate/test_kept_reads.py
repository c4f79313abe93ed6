from dataclasses import replace

import numpy as np
import pytest

import seadrift as sd
from seadrift.evaluate.tracks import kept_reads


@pytest.mark.parametrize(("room", "most_reads"), [(10**6, 12), (12_000, 50), (10, 90)])
def test_a_moving_window_has_the_same_values_from_fewer_reads(monkeypatch, room, most_reads):
    monkeypatch.setattr(kept_reads, "_MOST_CELLS", room)
    u, v = np.random.default_rng(0).normal(size=(2, 100, 30, 40))
    field = sd.Field.from_arrays(np.arange(40.0), np.arange(30.0), np.arange(100).astype("M8[h]"), u, v)
    reads = []
    counted = replace(field, read=lambda *cuts: reads.append(cuts) or field.read(*cuts))
    kept = kept_reads.with_reads_kept(sd.Forcing(wind=counted)).wind
    for hour in range(90):
        cuts = slice(hour, hour + 12), slice(None, 9), slice(hour // 4, hour // 4 + 20)
        np.testing.assert_array_equal(values := kept.read(*cuts), field.read(*cuts))
        values[:] = 0  # a reader may fill gaps in place
    assert len(reads) <= most_reads
