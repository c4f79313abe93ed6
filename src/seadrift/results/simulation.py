"""`Simulation`: the result of a run."""

import time
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from seadrift.analysis import wording
from seadrift.cluster import Scheduler
from seadrift.engine.particles import Paths, Snapshot
from seadrift.engine.release import Release
from seadrift.engine.scenario import Scenario
from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike, check_outputs, provenance, staged, sweep_drafts
from seadrift.objects import DriftObject
from seadrift.results import simulation_maps
from seadrift.results.density import Density
from seadrift.results.landings import Landings
from seadrift.results.simulation_files import BYTES_A_ROW, Files, check_room, distinct, listed
from seadrift.results.simulation_run import Run
from seadrift.times import TimeLike

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from seadrift.plot.interactive.scene import Scene

_CLOUD_FORMATS = (".csv", ".parquet")


class Simulation:
    """The paths of some particles. `paths` and the conversions hold them all in memory; the rest streams them."""

    FORMATS: ClassVar[tuple[str, ...]] = (*BYTES_A_ROW, *simulation_maps.FORMATS)

    def __init__(self, scenario: Scenario, release: Release, drifter: DriftObject, scheduler: Scheduler = None) -> None:
        shoreline = scenario.coastline.source if scenario.coastline else ""
        behaviour = scenario.behaviour.source if scenario.behaviour else ""
        files = *scenario.forcing.sources, release.source, shoreline if Path(shoreline).is_file() else "", behaviour
        self.inputs = list(dict.fromkeys(filter(None, [*files, *drifter.sources])))
        """The files that it is made from."""
        self.scenario = scenario
        """The run as the engine will make it."""
        self.terms = scenario.terms
        """What moves the particles, in words."""
        self.notes = scenario.notes
        """What its user should know, a sentence each."""
        self.provenance = provenance(self.inputs, object=drifter.name, **scenario.record, **release.record)
        if scheduler is None:
            self._run = Run(scenario, self.inputs, self.provenance)
        else:
            from seadrift.results.simulation_cluster import ClusterRun

            self._run = ClusterRun(scenario, self.inputs, self.provenance, scheduler)

    @property
    def paths(self) -> Paths:
        """Arrays on (particle, time)."""
        return self._run.paths()

    def snapshots(self) -> Iterator[Snapshot]:
        """Every particle at each output time in turn."""
        return self._run.snapshots()

    def save(
        self,
        *paths: PathLike,
        density: Files = None,
        landings: Files = None,
        cloud: Files = None,
        density_at: TimeLike | None = None,
        cell_km: float | None = None,
        stretch_km: float | None = None,
        age: bool = False,
    ) -> list[Path]:
        """Write every file or none, from one run, each in the format that its extension names.

        `paths` get the particles' paths, or their map. `density`, `landings` and `cloud` each name one file or several,
        for what the method of that name gives. No input is ever replaced.
        """
        asked = (paths, self.FORMATS), (density, Density.FORMATS), (landings, Landings.FORMATS), (cloud, _CLOUD_FORMATS)
        groups = [check_outputs(listed(files), formats, self.inputs) for files, formats in asked]
        outputs = distinct([path for group in groups for path in group])
        rows = [path for path in groups[0] if path.suffix.lower() in BYTES_A_ROW]
        pictures = [path for path in groups[0] if path not in rows]
        if not density and (density_at, cell_km) != (None, None):
            raise SeadriftError(
                "--density-at and --cell-km shape a density map; add --density FILE, or leave them out."
            )
        if age and not rows:
            raise SeadriftError("--age adds a column to the paths; add -o FILE.nc, .csv or .parquet, or leave it out.")
        _check_stretch(stretch_km)
        for path in rows:
            check_room(self._run.scenario, path)

        maps = simulation_maps.Maps(self._run, [path.suffix.lower() for path in pictures], stretch_km)
        watchers = maps.watchers.copy()
        later: dict[Path, Callable[[Path], None]] = dict.fromkeys(pictures, maps.write)
        if density:
            found = Density(self._run, density_at or "end", cell_km)
            watchers.append(found.watcher)
            later |= dict.fromkeys(groups[1], found.write)
        later |= dict.fromkeys(groups[2], lambda path: self.landings(stretch_km).write(path))
        if cloud:
            from seadrift.analysis.series import Shapes
            from seadrift.io.tables import write_table

            watchers.append((shapes := Shapes(self._run.scenario)).add)
            later |= dict.fromkeys(groups[3], lambda path: write_table(shapes.frame(), path, self.provenance))
        began = time.time()
        with staged(outputs) as drafts:
            draft = dict(zip(outputs, drafts, strict=True))
            self._run.watch(*watchers, paths=[draft[path] for path in rows], age=age)
            for path, write in later.items():
                write(draft[path])
        sweep_drafts(outputs, began)
        if checkpoint := self._run.scenario.checkpoint:
            checkpoint.clear()
        return outputs

    def scene(self, stretch_km: float | None = None) -> "Scene":
        """The interactive map, which shows itself in a notebook."""
        _check_stretch(stretch_km)
        maps = simulation_maps.Maps(self._run, [".html"], stretch_km)
        self._run.watch(*maps.watchers)
        return maps.scene()

    def to_pandas(self, age: bool = False) -> "pd.DataFrame":
        """Rows `id, time, lon, lat, status` and any measures, in the order of the run. `age` adds `age_hours`."""
        from seadrift.io.writers.simulation_rows import to_frame

        paths = self._run.paths(age)
        return to_frame(self._run.rows().header(range(self._run.count)), paths)

    def to_xarray(self, age: bool = False) -> "xr.Dataset":
        """CF trajectories: `lon, lat, status` and any measures on (trajectory, time), and when each `stopped`."""
        from seadrift.io.writers.simulation_netcdf import to_dataset

        paths = self._run.paths(age)
        return to_dataset(self._run.rows().header(range(self._run.count)), paths)

    def fates(self) -> dict[str, int]:
        """How many particles end in each status."""
        return self._run.watch().tally.fates()

    def landings(self, stretch_km: float | None = None) -> Landings:
        """Share and arrival times by stretch of coast. By default the stretches' length suits the run."""
        _check_stretch(stretch_km)
        return Landings(self._run, stretch_km)

    def density(self, at: TimeLike = "end", cell_km: float | None = None) -> Density:
        """What is afloat at the `end`, at a time, at an offset like `24h`, or on average wherever it `passed`.

        It is smoothed, unless `cell_km` asks for plain counts in cells of that size.
        """
        found = Density(self._run, at, cell_km)
        self._run.watch(found.watcher)
        return found

    def cloud(self) -> "pd.DataFrame":
        """Counts, centroid, spread, skewness and age at each output time."""
        from seadrift.analysis.series import Shapes

        self._run.watch((shapes := Shapes(self._run.scenario)).add)
        return shapes.frame()

    def table(self, stretch_km: float | None = None) -> str:
        """How the particles ended, and the `findings`, as plain text."""
        _check_stretch(stretch_km)
        return wording.summary(self._run.watch(), stretch_km)

    def findings(self, stretch_km: float | None = None) -> str:
        """The worst stretches of coast, and how much of the paths relied on lesser currents. It may be empty."""
        _check_stretch(stretch_km)
        return wording.findings(self._run.watch(), stretch_km)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.table())}</pre>"

    def __repr__(self) -> str:
        return f"<Simulation: {wording.title(self._run.scenario)}>"


def _check_stretch(km: float | None) -> None:
    if km is not None and not 0.1 <= km <= 2000:
        raise SeadriftError(f"Cannot cut the coast into stretches of {km:g} km; give from 0.1 to 2000.")
