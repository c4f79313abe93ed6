"""The option that shares a command's work among several machines."""

from pathlib import Path
from typing import Annotated

import typer

Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler, like HOST:8786."),
]


def in_parts(scheduler: str | None, outputs: list[Path]) -> bool:
    """Whether the workers are to write the rows themselves, which they do if Parquet is all that is wanted."""
    return bool(scheduler) and [path.suffix.lower() for path in outputs] == [".parquet"]
