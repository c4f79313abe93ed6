"""What a worker does with its part of a simulation."""

from collections.abc import Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from seadrift.analysis.summary import Summary
from seadrift.engine.particles import Snapshot
from seadrift.engine.scenario import Scenario
from seadrift.io.output import staged_part
from seadrift.results.simulation_files import Rows, Watcher, row_writers


@dataclass(frozen=True, eq=False)
class PartRunner:
    scenario: Scenario
    """Without its particles."""
    summaries: Sequence[Summary]
    rows: Rows
    """Its paths are folders."""
    size: int
    """Of every part but the last."""
    sends_snapshots: bool

    def __call__(self, part: range) -> tuple[list[Summary], list[Snapshot]]:
        scenario, summaries = self.scenario.part(part), deepcopy(list(self.summaries))
        snapshots: list[Snapshot] = []
        for summary in summaries:
            summary.begin(part, scenario.released)
        with ExitStack() as stack:
            paths = [self._place(stack, folder, part) for folder in self.rows.paths]
            header = self.rows.header(part, self.size)
            writers = stack.enter_context(row_writers(header, paths, self.rows.ages(scenario), part.start))
            watchers: list[Watcher] = [*writers, *summaries, *[snapshots.append] * self.sends_snapshots]
            for snapshot in scenario.run(lambda steps: None):
                for watcher in watchers:
                    watcher(snapshot)
        for summary in summaries:
            summary.end()
        return summaries, snapshots

    def _place(self, stack: ExitStack, folder: Path, part: range) -> Path:
        if folder.suffix.lower() == ".zarr":
            return folder
        return stack.enter_context(staged_part(folder, part.start // self.size, ".parquet"))
