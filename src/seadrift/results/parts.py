"""`Parts`: what is known of a table that was written in parts, and that no one process has held."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd


@dataclass(frozen=True, eq=False)
class Parts:
    """A table that the workers of a cluster wrote, and that no one process has held."""

    folder: Path
    """Of Parquet files, which `pandas.read_parquet` and `dask.dataframe.read_parquet` read as one table."""
    summary: str
    notes: tuple[str, ...] = field(repr=False)
    """What the reader had to leave out."""
    events: pd.DataFrame | None = field(default=None, repr=False)
    """Of a screening, as in `Screening`."""
