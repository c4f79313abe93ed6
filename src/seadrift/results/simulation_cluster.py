"""`ClusterRun`: a run whose particles are shared among a cluster's workers."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from seadrift.analysis.summary import Summary
from seadrift.analysis.tally import Tally
from seadrift.arrays import PARTICLE_BLOCK
from seadrift.cluster import Scheduler, connect
from seadrift.engine.behaviours import Behaviour
from seadrift.engine.particles import Particles, Snapshot
from seadrift.engine.scenario import Scenario
from seadrift.errors import SeadriftError
from seadrift.results.simulation_files import Rows, Watcher, row_writers
from seadrift.results.simulation_parts import PartRunner
from seadrift.results.simulation_run import Run

MOST_ROWS_GATHERED = 4_000_000
"""What may come back to the client whole, at about 25 bytes a row."""

_FOLDERS = (".zarr", ".parquet")
_PARTS_A_WORKER, _LEAST_PARTICLES = 4, 256


class ClusterRun(Run):
    def __init__(
        self, scenario: Scenario, inputs: Sequence[str], provenance: Mapping[str, Any], scheduler: Scheduler
    ) -> None:
        super().__init__(scenario, inputs, provenance)
        self._scheduler = scheduler

    def _carry_out(self, watchers: Sequence[Watcher], rows: Rows) -> None:
        summaries = [each for each in watchers if isinstance(each, Summary)]
        others = [each for each in watchers if not isinstance(each, Summary)]
        folders = [path for path in rows.paths if path.suffix.lower() in _FOLDERS]
        files = [path for path in rows.paths if path not in folders]
        if not (files or others):
            self._share(summaries, replace(rows, paths=folders), gather=False)
            return
        self._check_small(files[0].name if files else "--cloud or an .html map")
        snapshots = self._share(summaries, replace(rows, paths=folders), gather=True)
        with row_writers(rows.header(range(self.count)), files, rows.ages(self.scenario)) as writers:
            for snapshot in snapshots:
                for watcher in (*writers, *others):
                    watcher(snapshot)

    def _simulate(self) -> Iterator[Snapshot]:
        self._check_small("a result in memory")
        return self._share([], self.rows(), gather=True)

    def _check_small(self, wanted: str) -> None:
        if (rows := self.count * self.scenario.times) > MOST_ROWS_GATHERED:
            raise SeadriftError(
                f"On a cluster, {wanted} is limited to {MOST_ROWS_GATHERED:,} rows, and the run has {rows:,}; "
                "save it as .zarr, .parquet, .png or .gif, or use a longer --every."
            )

    def _share(self, summaries: list[Summary], rows: Rows, gather: bool) -> Iterator[Snapshot]:
        """Carry out the run. There are snapshots only if they were gathered."""
        summaries, gathered = [tally := Tally(self.scenario.start, self.count), *summaries], []
        with connect(self._scheduler, self.scenario.forcing.sources) as cluster:
            divisible = all(summary.divisible for summary in summaries)
            size = min(_part_size(self.count, cluster.workers) if divisible else self.count, self.count)
            parts = [range(first, min(first + size, self.count)) for first in range(0, self.count, size)]
            for folder in rows.paths:
                self._create(folder, rows, size)
            cluster.check_sees(rows.paths)
            runner = PartRunner(_to_send(self.scenario), deepcopy(summaries), rows, size, gather)
            for found, snapshots in cluster.map(runner, parts, "Simulating"):
                for whole, part in zip(summaries, found, strict=True):
                    whole.merge(part)
                gathered.append(snapshots)
        for folder in rows.paths:
            if folder.suffix.lower() == ".zarr":
                from seadrift.io.writers.simulation_zarr import tidy

                tidy(folder)
        self._finish(tally)
        return map(Snapshot.joined, zip(*gathered, strict=True))

    def _create(self, folder: Path, rows: Rows, size: int) -> None:
        if folder.suffix.lower() != ".zarr":
            folder.mkdir()
            return
        from seadrift.io.writers.simulation_zarr import create

        lon, lat, gains = self.scenario.preview.lon, self.scenario.preview.lat, self.scenario.preview.gains
        one = Particles(np.ravel(lon)[:1], np.ravel(lat)[:1], gains=np.abs(np.atleast_2d(gains)).max(axis=0))
        first = replace(self.scenario, seeding=one, device="cpu")
        measures = ["age_hours"] * rows.age + list(next(first.run(lambda steps: None)).measures)
        create(rows.header(range(1), size), folder, measures, self.count, size)


def _part_size(particles: int, workers: int) -> int:
    """A power of two, so that no part straddles a block."""
    even = 1 << (particles // (_PARTS_A_WORKER * workers)).bit_length() >> 1
    return min(max(even, _LEAST_PARTICLES), PARTICLE_BLOCK)


def _to_send(scenario: Scenario) -> Scenario:
    """Without the particles that have been made, or compiled code."""
    acting = scenario.behaviour and Behaviour(scenario.behaviour.function, **scenario.behaviour.variables)
    return replace(scenario, seeding=replace(scenario.seeding), behaviour=acting)
