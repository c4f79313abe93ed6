"""`Landings`: how much comes ashore on each stretch of coast, and when."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from seadrift.analysis import wording
from seadrift.results.product import Product
from seadrift.results.simulation_run import Run
from seadrift.times import iso

if TYPE_CHECKING:
    import pandas as pd

    from seadrift.io.writers.geojson import Feature

_DECIMALS = {"lon": 6, "lat": 6, "share": 9, "landed_share": 9}


class Landings(Product):
    """For a backward run, they are the likely sources on the shore."""

    FORMATS = (".csv", ".parquet", ".geojson")

    def __init__(self, run: Run, stretch_km: float | None) -> None:
        super().__init__(run.inputs)
        self._outcome = run.watch()
        self._shore = self._outcome.shore(stretch_km)
        self.stretch_km = self._shore.km
        """The length that the stretches are near to, or 0 if none was chosen and nothing landed."""

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each stretch that anything reached, the worst first."""
        return self._shore.rows.copy()

    def table(self, most: int = 30) -> str:
        return "\n".join(wording.shore_lines(self._shore, self._outcome.tally, most))

    def features(self) -> "Iterator[Feature]":
        """Each stretch as a Shapely line, with its row."""
        from seadrift.io.writers.antimeridian import cut_line

        rows = self._rounded()
        rows = rows.assign(**{name: iso(rows[name].to_numpy()) for name in rows.select_dtypes("datetime")})
        kind = "source" if self._outcome.tally.backward else "landing"
        for stretch, facts in zip(self._shore.stretches, rows.to_dict("records"), strict=True):
            yield cut_line(stretch.lon, stretch.lat), {"kind": kind, **facts}

    def write(self, path: Path) -> None:
        from seadrift.io.tables import write_table
        from seadrift.io.writers.geojson import write_features

        record = {**self._outcome.provenance, "stretch_km": self.stretch_km}
        if (tally := self._outcome.tally).sampled:
            record["sampled_particles"] = len(tally.released)
        if path.suffix.lower() == ".geojson":
            write_features(self.features(), path, wording.shore_heading(self._outcome.tally), record)
        else:
            write_table(self._rounded() if path.suffix.lower() == ".csv" else self._shore.rows, path, record)

    def _rounded(self) -> "pd.DataFrame":
        rows = self._shore.rows
        return rows.round(dict.fromkeys(rows.select_dtypes("float"), 3) | _DECIMALS)
