"""`Density`: how thickly the floating particles lie."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seadrift.analysis import wording
from seadrift.analysis.clouds import centroid
from seadrift.analysis.counting import Counts
from seadrift.errors import SeadriftError
from seadrift.results.product import Product
from seadrift.results.simulation_run import Run
from seadrift.times import TimeLike, from_seconds, iso, parse_duration, parse_time, to_seconds

if TYPE_CHECKING:
    import shapely
    import xarray as xr

    from seadrift.analysis.density import DensityGrid
    from seadrift.io.writers.geojson import Feature


class Density(Product):
    """For a backward run, it shows the likely sources at sea. `Simulation.density` makes one."""

    FORMATS = (".nc", ".geojson", ".png")

    def __init__(self, run: Run, at: TimeLike, cell_km: float | None) -> None:
        """It is ready once the run has shown `watcher` its snapshots."""
        from seadrift.analysis.density import Presence

        super().__init__(run.inputs)
        self._run, self._seconds = run, _moment(run, at)
        self._span = (run.scenario.start, run.end) if self._seconds is None else (self._seconds, self._seconds)
        counts = Counts(*centroid(run.scenario.preview.lon, run.scenario.preview.lat), cell_km)
        self.watcher = Presence(counts, self._seconds, run.count)

    @cached_property
    def grid(self) -> "DensityGrid":
        return self._run.watch().density(self.watcher)

    @property
    def title(self) -> str:
        backward = self._run.scenario.step < 0
        if self._seconds is None:
            return "Likely sources at sea, at any time" if backward else "Where the particles passed"
        when = iso(from_seconds(self._seconds))[:16].replace("T", " ")
        return f"{'Likely sources at sea' if backward else 'Density afloat'} at {when} UTC"

    def region(self, percent: float) -> "shapely.Geometry":
        """The smallest area that holds `percent` of what is afloat, cut at the antimeridian."""
        import shapely

        from seadrift.io.writers.antimeridian import GRID, cut_area

        if not 0 < percent < 100:
            raise SeadriftError(f"No region holds {percent:g}%; give between 0 and 100.")
        return shapely.orient_polygons(shapely.set_precision(cut_area(self.grid.region(percent)), GRID))

    def features(self) -> "Iterator[Feature]":
        """The regions that hold 99, 90, 75 and 50%, with their properties."""
        from seadrift.analysis.density import PERCENTS

        start, end = iso(from_seconds(np.sort(self._span))).tolist()
        when = (
            {"kind": "passed", "start": start, "end": end} if self._seconds is None else {"kind": "afloat", "time": end}
        )
        for percent in PERCENTS:
            if level := self.grid.level(percent):
                facts = {"percent": percent, "area_km2": round(self.grid.area_km2(percent), 3), "least_density": level}
                yield self.region(percent), when | facts

    def to_xarray(self) -> "xr.Dataset":
        """What opening the NetCDF file would give."""
        import xarray as xr

        return xr.decode_cf(self._encoded())

    def table(self) -> str:
        afloat = f"{wording.percent(self.grid.shares.sum())} of the release is afloat"
        areas = [f"{p}% of that lies in {self.grid.area_km2(p):,.1f} km2" for p in (50, 90) if self.grid.level(p)]
        return "\n".join([self.title, "; ".join([afloat + " on average" * (self._seconds is None), *areas])])

    def write(self, path: Path) -> None:
        if path.suffix.lower() == ".nc":
            from seadrift.io.writers.simulation_density import write

            write(self._encoded(), path)
        elif path.suffix.lower() == ".geojson":
            from seadrift.io.writers.geojson import write_features

            write_features(self.features(), path, self.title, self._run.provenance)
        else:
            from seadrift.plot.density import draw_density

            draw_density(self._run.watch(), self.grid, self.title, self._seconds is None, path)

    def _encoded(self) -> "xr.Dataset":
        from seadrift.io.writers.simulation_density import encoded
        from seadrift.io.writers.simulation_netcdf import file_attributes

        tally = self._run.watch().tally
        about = file_attributes(self.title, " + ".join(self._run.scenario.terms), self._run.provenance)
        return encoded(self.grid, self._span, tally.total, "mass" if tally.by_mass else "particles", about)


def _moment(run: Run, at: TimeLike) -> float | None:
    """The output time that `at` names, in seconds since 1970, or None for the whole run."""
    scenario, word = run.scenario, at.strip().lower() if isinstance(at, str) else ""
    if word in ("end", "passed"):
        return run.end if word == "end" else None
    try:
        if word[-1:].isalpha() and ":" not in word:
            seconds = scenario.start + math.copysign(parse_duration(word.lstrip("-")), scenario.step)
        else:
            seconds = float(to_seconds(parse_time(at)))
    except SeadriftError:
        raise SeadriftError(
            f"Cannot map the density at {at!r}; give end, passed, a time like 2024-03-01T12:00, or an offset like 24h."
        ) from None
    times = np.append(scenario.start + scenario.every * scenario.step * np.arange(scenario.times - 1), run.end)
    if abs((nearest := float(times[np.abs(times - seconds).argmin()])) - seconds) >= 1:
        raise SeadriftError(
            f"The run has no output at {iso(from_seconds(seconds))} to map the density of; "
            f"use the nearest, {iso(from_seconds(nearest))}, or change --every or --hours."
        )
    return nearest
