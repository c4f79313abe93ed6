"""The files that a simulation is asked for, and streaming its paths to them."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from os import PathLike as FileName
from pathlib import Path

from seadrift.engine.particles import Snapshot
from seadrift.engine.run import collect
from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike
from seadrift.io.writers.simulation_layout import Header
from seadrift.results.simulation_run import Run, Watcher

Files = PathLike | Sequence[PathLike] | None

BYTES_A_ROW = {".nc": 17, ".csv": 50, ".parquet": 10}
"""For each format of the paths, on the low side."""


@contextmanager
def row_writers(run: Run, header: Header, paths: list[Path], age: bool) -> Iterator[list[Watcher]]:
    """A watcher that hands the files a batch of times at once, if there are any files."""
    waiting, seen = [], 0
    modules = ["simulation_netcdf" if path.suffix.lower() == ".nc" else "simulation_rows" for path in paths]
    with ExitStack() as stack:
        writers = [
            stack.enter_context(import_module(f"seadrift.io.writers.{module}").writer(header, path))
            for module, path in zip(modules, paths, strict=True)
        ]

        def add(snapshot: Snapshot) -> None:
            nonlocal seen
            waiting.append(run.aged(snapshot) if age else snapshot)
            seen += 1
            if len(waiting) == header.times_a_batch or seen == header.times:
                batch = collect(iter(waiting), run.count, len(waiting))
                waiting.clear()
                for write in writers:
                    write(batch)

        yield [add] if paths else []


def check_room(run: Run, path: Path) -> None:
    needed = run.count * run.scenario.times * BYTES_A_ROW[path.suffix.lower()]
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
