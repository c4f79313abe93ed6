"""A table as Parquet: as pandas writes it, and tuned for tracks, with whole seconds and 1e-5° in delta encoding."""

import numpy as np
import pandas as pd

from .answers import codec

_NUMBERS = "time", "lon", "lat"


def write_deltas(table, path):
    wholes = {name: np.rint(table[name] * 1e5).astype(np.int32) for name in ("lon", "lat")}
    table.assign(time=table.time.to_numpy("datetime64[s]").view(np.int64), **wholes).to_parquet(
        path, compression="zstd", use_dictionary=["id"], column_encoding=dict.fromkeys(_NUMBERS, "DELTA_BINARY_PACKED")
    )


def _read_deltas(path):
    table = pd.read_parquet(path)
    return table.assign(time=table.time.to_numpy().view("datetime64[s]"), lon=table.lon / 1e5, lat=table.lat / 1e5)


pack, unpack = codec("fixes.parquet", pd.DataFrame.to_parquet, pd.read_parquet)
pack_deltas, unpack_deltas = codec("fixes.parquet", write_deltas, _read_deltas)
