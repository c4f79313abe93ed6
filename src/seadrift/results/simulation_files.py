"""The files that a simulation is asked for, and streaming its paths to them."""

import math
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from os import PathLike as FileName
from pathlib import Path
from typing import Any

from seadrift.analysis.ages import with_age
from seadrift.arrays import Floats
from seadrift.engine.particles import STATUS_NAMES, Snapshot
from seadrift.engine.release import Release
from seadrift.engine.run import collect
from seadrift.engine.scenario import Scenario
from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike
from seadrift.io.writers.simulation_layout import AddBatch, Header

Files = PathLike | Sequence[PathLike] | None
Watcher = Callable[[Snapshot], None]

BYTES_A_ROW = {".nc": 17, ".csv": 50, ".parquet": 10, ".zarr": 8}
"""For each format of the paths, on the low side."""

_BATCH_ROWS = 1 << 17


@dataclass(frozen=True, eq=False)
class Rows:
    """The files that get the paths, and what is to be said in them."""

    paths: Sequence[Path]
    age: bool
    release: Release
    times: int
    terms: str
    provenance: Mapping[str, Any]

    def header(self, part: range, usual: int | None = None) -> Header:
        """For those particles, in batches that suit the `usual` size of a part."""
        times_a_batch = min(math.ceil(_BATCH_ROWS / (usual or len(part))), self.times)
        return Header(self.release.names(part), self.times, times_a_batch, STATUS_NAMES, self.terms, self.provenance)

    def ages(self, scenario: Scenario) -> Floats | None:
        """The times to count ages from, if they are wanted."""
        return scenario.released if self.age else None


@contextmanager
def row_writers(
    header: Header, paths: Sequence[Path], ages: Floats | None, first: int | None = None
) -> Iterator[list[Watcher]]:
    """A watcher that hands the files a batch of times at once, if there are any. `first` places a part in a store."""
    waiting, seen = [], 0
    with ExitStack() as stack:
        writers = [stack.enter_context(_writer(header, path, first)) for path in paths]

        def add(snapshot: Snapshot) -> None:
            nonlocal seen
            waiting.append(snapshot if ages is None else with_age(snapshot, ages))
            seen += 1
            if len(waiting) == header.times_a_batch or seen == header.times:
                batch = collect(iter(waiting), len(header.ids), len(waiting))
                waiting.clear()
                for write in writers:
                    write(batch)

        yield [add] if paths else []


def _writer(header: Header, path: Path, first: int | None) -> AbstractContextManager[AddBatch]:
    kind = {".nc": "netcdf", ".zarr": "zarr"}.get(path.suffix.lower(), "rows")
    writer = import_module(f"seadrift.io.writers.simulation_{kind}").writer
    return writer(header, path, first) if kind == "zarr" else writer(header, path)


def check_room(scenario: Scenario, path: Path) -> None:
    needed = scenario.count * scenario.times * BYTES_A_ROW[path.suffix.lower()]
    if needed > (free := shutil.disk_usage(path.parent).free):
        raise SeadriftError(
            f"{path} would take {needed / 1e9:,.1f} GB, and its disk has {free / 1e9:,.1f} GB free; "
            "use a longer --every or fewer --particles."
        )


def listed(files: Files) -> Sequence[PathLike]:
    return [files] if isinstance(files, str | FileName) else files or []


def distinct(paths: list[Path]) -> list[Path]:
    places = [path.resolve() for path in paths]
    if twice := next((path for k, path in enumerate(paths) if places[k] in places[:k]), None):
        raise SeadriftError(f"{twice} is named for two outputs; give each its own file.")
    return paths
