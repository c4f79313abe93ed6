"""seadrift's side of the jobs in `handling.py`. Scoring and resampling have no verb: these are the backtest's own."""

import numpy as np
import pandas as pd

import seadrift as sd
from seadrift.geo import distance
from seadrift.times import to_seconds

from .answers import codec, rows_of, thinned, whole_hours

pack, unpack = codec("fixes.sdpack", lambda table, path: sd.pack(table, path), lambda path: sd.unpack(path).to_pandas())


def separation(source, clock):
    pairs = np.load(source)
    with clock:
        metres = distance(*pairs)
    return {"values": metres}


def skill(source, clock):
    from seadrift.evaluate.tracks.scores import liu_weisberg  # here, or Numba would count in every job's memory

    pairs = np.load(source)
    with clock:
        apart, legs = distance(*pairs[..., 1:]), distance(*pairs[:2, :, :-1], *pairs[:2, :, 1:])
        scores = np.maximum(liu_weisberg(apart, legs, np.isfinite(apart)), 0)
    return {"values": scores}


def flag(source, clock):
    tracks = sd.read_tracks(source)
    with clock:
        flags = sd.screen(tracks).flag
    return {"bad": flags == "bad_fix"}


def hourly(source, clock):
    from seadrift.forecasting.hindsight import Hindsight

    tracks, hours = sd.read_tracks(source), to_seconds(whole_hours(pd.read_parquet(source)))
    with clock:
        times = np.broadcast_to(hours, (len(tracks), len(hours)))
        places = Hindsight.trusting(tracks, tracks.located).places(np.arange(len(tracks)), times, np.inf)
    return {"places": np.array(places)}


def read_csv(source, clock):
    with clock:
        tracks = sd.read_tracks(source)
    return rows_of(tracks.to_pandas())


def read_files(source, clock):
    with clock:
        values = sd.read_forcing(source).current.read(slice(None), slice(None), slice(None))
    return thinned(values.view(np.complex64))


def read_grid(folder, clock):
    return read_files(f"{folder}/currents.nc", clock)
