"""Reading a saved simulation back, a time at a time."""

from collections.abc import Iterator
from itertools import groupby, zip_longest
from pathlib import Path

import numpy as np

from seadrift.arrays import Floats
from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.files import damaged, kind_of, sniff
from seadrift.io.storage.containers import open_container
from seadrift.times import to_seconds

_NEVER_ADRIFT_OR_GONE = ["waiting", "on_land", "removed"]
_CELLS_AT_ONCE = 1 << 20


def read_clouds(path: Path) -> Iterator[tuple[float, Floats, Floats]]:
    """Seconds since 1970, and the positions of the particles that have entered the water and still exist."""
    if sniff(path) == "zarr":
        return _from_arrays(path)
    if parts := sorted(path.glob("part-*.parquet")):
        return _from_parts(path, parts)
    kind = kind_of(path, "give a .nc, .zarr, .csv or .parquet file from `simulate`")
    return _from_arrays(path) if kind == "netcdf" else _from_rows(path, "csv" if kind == "text" else kind)


def _not_a_run(path: Path) -> SeadriftError:
    return SeadriftError(f"{path} is not laid out as a simulation; give a file just as `simulate -o` wrote it.")


def _from_arrays(path: Path) -> Iterator[tuple[float, Floats, Floats]]:
    with open_container(path) as raw:
        run = cf.unpacked(raw)
        if not all(name in run and run[name].dims == ("trajectory", "time") for name in ("lon", "lat", "status")):
            raise _not_a_run(path)
        seconds = to_seconds(cf.read_times(run.variables["time"], str(path)))
        flags = zip(
            np.ravel(run.status.attrs.get("flag_values", [])),
            cf.attribute(run.status, "flag_meanings").split(),
            strict=False,
        )
        absent = [code for code, name in flags if name in _NEVER_ADRIFT_OR_GONE]
        size = -(-_CELLS_AT_ONCE // run.sizes["trajectory"])
        for times in (slice(first, first + size) for first in range(0, len(seconds), size)):
            try:
                lon, lat, status = (run[name][:, times].values.T for name in ("lon", "lat", "status"))
            except (OSError, RuntimeError):
                raise damaged(path) from None
            for k, present in enumerate(~np.isin(status, absent)):
                yield seconds[times][k], lon[k, present], lat[k, present]


def _from_parts(folder: Path, parts: list[Path]) -> Iterator[tuple[float, Floats, Floats]]:
    for clouds in zip_longest(*(_from_rows(part, "parquet") for part in parts)):
        if None in clouds or len({cloud[0] for cloud in clouds}) > 1:
            raise _not_a_run(folder)
        lon, lat = np.concatenate([cloud[1:] for cloud in clouds], axis=1)
        yield clouds[0][0], lon, lat


def _from_rows(path: Path, kind: str) -> Iterator[tuple[float, Floats, Floats]]:
    steps: set[bool] = set()
    before = None
    for seconds, parts in groupby(_pieces(path, kind), key=lambda piece: piece[0]):
        steps |= set() if before is None else {seconds > before}
        if len(steps) > 1:  # sorted by particle, perhaps
            raise _not_a_run(path)
        before = seconds
        lon, lat = np.concatenate([part[1] for part in parts], axis=1)
        yield seconds, lon, lat


def _pieces(path: Path, kind: str) -> Iterator[tuple[float, Floats]]:
    """Each run of rows that share a time, with its positions on (2, row)."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv
    import pyarrow.parquet

    types = {"time": pa.timestamp("us", "UTC"), "lon": pa.float64(), "lat": pa.float64(), "status": pa.string()}
    try:
        if kind == "csv":
            options = pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types))
            batches = pyarrow.csv.open_csv(path, convert_options=options)
        else:
            batches = pyarrow.parquet.ParquetFile(path).iter_batches(columns=list(types))
        for batch in batches:
            time, lon, lat, status = (batch[name].cast(kind) for name, kind in types.items())
            seconds = to_seconds(time.to_numpy(zero_copy_only=False))
            places = np.stack([degrees.to_numpy(zero_copy_only=False) for degrees in (lon, lat)])
            places[:, pc.is_in(status, pa.array(_NEVER_ADRIFT_OR_GONE)).to_numpy(zero_copy_only=False)] = np.nan
            starts = np.flatnonzero(np.diff(seconds, prepend=np.nan))
            yield from zip(seconds[starts], np.split(places, starts[1:], axis=1), strict=False)
    except (pa.ArrowException, KeyError):
        raise _not_a_run(path) from None
