"""What the drivers share, so that every tool is timed and checked alike."""

from pathlib import Path

import numpy as np
import pandas as pd


def rows_of(table):
    times = pd.to_datetime(table.time, utc=True).dt.tz_localize(None).to_numpy("datetime64[s]")
    return {"id": table.id.to_numpy(str), "time": times, "places": table[["lon", "lat"]].to_numpy().T}


def codec(name, write, read):
    """The jobs `pack` and `unpack`, given how a table is written to the file of that name and read from it."""

    def pack(source, clock):
        table = pd.read_parquet(source)
        with clock:
            write(table, name)
        return rows_of(read(name)) | {"bytes": Path(name).stat().st_size}

    def unpack(source, clock):
        write(pd.read_parquet(source), name)
        with clock:
            table = read(name)
        return rows_of(table)

    return pack, unpack


def whole_hours(table):
    return np.arange(*table.time.agg(["min", "max"]).to_numpy("datetime64[h]")).astype("datetime64[us]")


def thinned(current):
    """Enough of a field's east + 1j × north to compare."""
    return {"values": current.ravel()[::97]}
