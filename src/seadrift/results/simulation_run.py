"""`Run`: carries a scenario out as seldom as it can, and shows each snapshot to whatever is watching."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from seadrift.analysis.ages import age_hours
from seadrift.analysis.outcome import Outcome
from seadrift.analysis.tally import Tally
from seadrift.engine.particles import Paths, Snapshot, Status
from seadrift.engine.run import collect
from seadrift.engine.scenario import Scenario
from seadrift.errors import SeadriftError
from seadrift.progress import progress

MOST_ROWS_IN_MEMORY = 200_000_000

Watcher = Callable[[Snapshot], None]


class Run:
    def __init__(self, scenario: Scenario, inputs: Sequence[str], provenance: Mapping[str, Any]) -> None:
        self.scenario, self.inputs, self.provenance = scenario, inputs, provenance
        self.count = int(np.size(scenario.particles.lon))
        given = scenario.particles.released
        self.released = np.broadcast_to(np.asarray(scenario.start if given is None else given, float), self.count)
        self.end = scenario.start + scenario.steps * scenario.step
        self._outcome: Outcome | None = None
        self._held: Paths | None = None

    def watch(self, *watchers: Watcher) -> Outcome:
        """With no watchers, a run that has been made before is not made again."""
        for snapshot in self.snapshots() if watchers or not self._outcome else ():
            for watcher in watchers:
                watcher(snapshot)
        assert self._outcome
        return self._outcome

    def snapshots(self) -> Iterator[Snapshot]:
        # Paths keep only the last time of stopping, which is not enough once a particle has refloated.
        if self._held and not self.watch().tally.refloated:
            return _replay(self._held)
        return self._simulate()

    def paths(self, age: bool = False) -> Paths:
        if (rows := self.count * self.scenario.times) > MOST_ROWS_IN_MEMORY:
            raise SeadriftError(
                f"The run has {rows:,} rows, too many to hold; save it to a file, or use a longer every."
            )
        self._held = self._held or collect(self._simulate(), self.count, self.scenario.times)
        return collect(map(self.aged, self.snapshots()), self.count, self.scenario.times) if age else self._held

    def aged(self, snapshot: Snapshot) -> Snapshot:
        return snapshot._replace(measures={"age_hours": age_hours(snapshot, self.released), **snapshot.measures})

    def _simulate(self) -> Iterator[Snapshot]:
        tally = Tally(self.scenario.start, self.released)
        with progress("Simulating", math.ceil(self.scenario.steps)) as advance:
            for snapshot in self.scenario.run(advance):
                tally.add(snapshot)
                yield snapshot
        self._outcome = self._outcome or Outcome(self.scenario, tally, self.provenance)


def _replay(paths: Paths) -> Iterator[Snapshot]:
    for k, seconds in enumerate(paths.seconds):
        status, measures = paths.status[:, k], {name: values[:, k] for name, values in paths.measures.items()}
        stopped = np.where(status >= Status.BEACHED, paths.stopped, np.nan)
        yield Snapshot(float(seconds), paths.lon[:, k], paths.lat[:, k], status, stopped, measures)
