"""A table as gzipped CSV, at gzip's usual level and at its quickest. Arrow's CSV is far quicker than that of pandas."""

import gzip
from functools import partial

import pyarrow as pa
import pyarrow.csv

from .answers import codec


def _write(table, path, level):
    rows = pa.Table.from_pandas(table)
    rows = rows.set_column(1, "time", rows["time"].cast(pa.timestamp("s")))
    with gzip.open(path, "wb", level) as file:
        pa.csv.write_csv(rows, file)


def _read(path):
    return pa.csv.read_csv(path).to_pandas()


pack, unpack = codec("fixes.csv.gz", partial(_write, level=6), _read)
pack_quickly, unpack_quickly = codec("fixes.csv.gz", partial(_write, level=1), _read)
