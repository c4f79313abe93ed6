"""Drifters in the synthetic sea off Portugal, with the gaps and bad fixes of real trackers."""

import numpy as np
import pandas as pd

import seadrift as sd
from seadrift.geo import move
from seadrift.io.tables import write_table
from seadrift.synthetic import synthetic_sea

from .fields import SEA
from .kept import kept

_PAST = np.timedelta64(10, "D")
_FEWEST_FIXES = 600  # of a drifter in 30 days, on average
_STEPS = 72


@kept(".csv")
def fleet(path, drifters):
    """Ten days of fixes, which the grids outlast by three."""
    table = SEA.drifters(drifters)[0].to_pandas()
    write_table(table[table.time <= SEA.start + _PAST], path)


@kept(".parquet")
def fixes_parquet(path, count):
    """`id, time, lon, lat`, in tracks of up to 30 days."""
    table = synthetic_sea(days=30).drifters(count // _FEWEST_FIXES + 1)[0].to_pandas()
    assert len(table) >= count
    table[["id", "time", "lon", "lat"]].head(count).to_parquet(path)


@kept(".csv")
def fixes(path, count):
    write_table(pd.read_parquet(fixes_parquet(count)), path)


@kept(".sdpack")
def archive(path, count):
    sd.pack(fixes(count), path)


@kept(".npy")
def path_pairs(path, positions):
    """Observed longitudes and latitudes, then forecast ones, on (4, case, hour). They start together."""
    random, cases = np.random.default_rng(0), positions // _STEPS
    true, error = (random.normal(0, metres, (cases, _STEPS + 1, 2)) @ [1, 1j] for metres in (600, 400))
    true += random.normal(0, 500, (cases, 1, 2)) @ [1, 1j]
    true[:, 0] = error[:, 0] = 0
    start = random.uniform(-60, 60, (2, cases, 1))
    np.save(path, [*move(*start, true.cumsum(axis=1)), *move(*start, (true + error).cumsum(axis=1))])
