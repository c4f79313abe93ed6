"""`Run`: carries a scenario out as seldom as it can, and shows each snapshot to whatever is watching."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from seadrift.analysis.ages import with_age
from seadrift.analysis.outcome import Outcome
from seadrift.analysis.summary import Summary
from seadrift.analysis.tally import Tally
from seadrift.engine.particles import Paths, Snapshot, Status
from seadrift.engine.run import collect
from seadrift.engine.scenario import Scenario
from seadrift.engine.seeding import Seeding
from seadrift.errors import SeadriftError
from seadrift.progress import progress
from seadrift.results.simulation_files import Rows, Watcher, row_writers

MOST_ROWS_IN_MEMORY = 200_000_000


class Run:
    def __init__(self, scenario: Scenario, inputs: Sequence[str], provenance: Mapping[str, Any]) -> None:
        self.scenario, self.inputs, self.provenance = scenario, inputs, provenance
        self.count = scenario.count
        self.end = scenario.start + scenario.steps * scenario.step
        self._outcome: Outcome | None = None
        self._held: Paths | None = None

    def watch(self, *watchers: Watcher, paths: Sequence[Path] = (), age: bool = False) -> Outcome:
        """`paths` get the rows. With none, and no watchers, a run that has been made before is not made again."""
        if watchers or paths or not self._outcome:
            self._carry_out(watchers, self.rows(paths, age))
        assert self._outcome
        return self._outcome

    def rows(self, paths: Sequence[Path] = (), age: bool = False) -> Rows:
        scenario = self.scenario
        assert isinstance(scenario.seeding, Seeding)
        return Rows(paths, age, scenario.seeding.release, scenario.times, " + ".join(scenario.terms), self.provenance)

    def snapshots(self) -> Iterator[Snapshot]:
        # Paths keep only the last time of stopping, which is not enough once a particle has refloated.
        if self._held and not ((tally := self.watch().tally).refloated or tally.sampled):
            return _replay(self._held)
        return self._simulate()

    def paths(self, age: bool = False) -> Paths:
        if (rows := self.count * self.scenario.times) > MOST_ROWS_IN_MEMORY:
            raise SeadriftError(
                f"The run has {rows:,} rows, too many to hold; save it to a file, or use a longer every."
            )
        self._held = self._held or collect(self._simulate(), self.count, self.scenario.times)
        if not age:
            return self._held
        aged = (with_age(snapshot, self.scenario.released) for snapshot in self.snapshots())
        return collect(aged, self.count, self.scenario.times)

    def _carry_out(self, watchers: Sequence[Watcher], rows: Rows) -> None:
        summaries, everyone = [each for each in watchers if isinstance(each, Summary)], range(self.count)
        for summary in summaries:
            summary.begin(everyone, self.scenario.released)
        with row_writers(rows.header(everyone), rows.paths, rows.ages(self.scenario)) as writers:
            for snapshot in self.snapshots():
                for watcher in (*writers, *watchers):
                    watcher(snapshot)
        for summary in summaries:
            summary.end()

    def _simulate(self) -> Iterator[Snapshot]:
        tally = Tally(self.scenario.start, self.count)
        tally.begin(range(self.count), self.scenario.released)
        with progress("Simulating", math.ceil(self.scenario.steps)) as advance:
            for snapshot in self.scenario.run(advance):
                tally.add(snapshot)
                yield snapshot
        tally.end()
        self._finish(tally)

    def _finish(self, tally: Tally) -> None:
        self._outcome = self._outcome or Outcome(self.scenario, tally, self.provenance)


def _replay(paths: Paths) -> Iterator[Snapshot]:
    for k, seconds in enumerate(paths.seconds):
        status, measures = paths.status[:, k], {name: values[:, k] for name, values in paths.measures.items()}
        stopped = np.where(status >= Status.BEACHED, paths.stopped, np.nan)
        yield Snapshot(float(seconds), paths.lon[:, k], paths.lat[:, k], status, stopped, measures)
