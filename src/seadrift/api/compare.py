"""`compare`: how far apart two runs' clouds are."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from seadrift.analysis.series import Cloud, cloud_of, distances
from seadrift.io.output import PathLike, provenance
from seadrift.io.simulation_reader import read_clouds
from seadrift.io.tables import TABLE_FORMATS, write_table
from seadrift.results.product import Product
from seadrift.results.simulation import Simulation
from seadrift.times import iso

_SHOWN = {
    "centroid_km": "centroids km",
    "transport_km": "transport km",
    "spread_km_a": "spread a km",
    "spread_km_b": "spread b km",
}


class Comparison(Product):
    """Two runs, `a` and `b`, at each time that they share."""

    FORMATS = TABLE_FORMATS

    def __init__(self, rows: pd.DataFrame, inputs: Sequence[str]) -> None:
        super().__init__(inputs)
        self._rows, self._provenance = rows, provenance(inputs)

    def to_pandas(self) -> pd.DataFrame:
        return self._rows.copy()

    def table(self) -> str:
        rows = self._rows
        some = rows.iloc[np.unique(np.linspace(0, len(rows) - 1, 7).round().astype(int))]
        shown = some[list(_SHOWN)].set_axis(iso(some.time.to_numpy()))
        overall = rows[list(_SHOWN)].agg(["mean", "median", "std"]).dropna()
        lines = [
            f"{name:<20}" + "".join(f"{km:>14,.2f}" for km in row)
            for name, *row in pd.concat([shown, overall]).itertuples()
        ]
        return "\n".join([f"{'time':<20}" + "".join(f"{name:>14}" for name in _SHOWN.values()), *lines])

    def write(self, path: Path) -> None:
        write_table(self._rows, path, self._provenance)


def compare(a: Simulation | PathLike, b: Simulation | PathLike) -> Comparison:
    """Each run is a `Simulation`, or the `.nc`, `.zarr`, `.csv` or `.parquet` that one saved. Both are streamed."""
    inputs = [name for run in (a, b) for name in (run.inputs if isinstance(run, Simulation) else [str(run)])]
    return Comparison(distances(_clouds(a), _clouds(b)), list(dict.fromkeys(inputs)))


def _clouds(run: Simulation | PathLike) -> Iterator[Cloud]:
    return map(cloud_of, run.snapshots()) if isinstance(run, Simulation) else read_clouds(Path(run))
